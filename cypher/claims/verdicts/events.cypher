MATCH (v:EdgeproofVerdict) WHERE v.event > $after
RETURN v {.*, record: null, answers: null} AS verdict ORDER BY v.event LIMIT $limit
