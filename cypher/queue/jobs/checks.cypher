MATCH (k:EdgeproofWork) USING INDEX SEEK k:EdgeproofWork(id) WHERE k.id STARTS WITH $id + '/check/' AND k.id > $after
WITH k ORDER BY k.id LIMIT $limit
OPTIONAL MATCH (v:EdgeproofVerdict {id: k.verdict_id})
RETURN k {.*, drafts: null, record: coalesce(k.record, v.record)} AS check ORDER BY k.id
