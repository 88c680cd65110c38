MATCH (v:EdgeproofVerdict) WHERE v.id STARTS WITH $id + '/'
RETURN v {.*, answers: null} AS verdict ORDER BY v.at DESC, v.id DESC
