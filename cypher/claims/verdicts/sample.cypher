// A claim's id is a hash, so the first by id are a fair sample, and the same one every time.
MATCH (v:EdgeproofVerdict) WHERE v.id > ''
WITH v ORDER BY v.id LIMIT 5 * $limit
MATCH (c:EdgeproofWork {id: v.claim_id}) USING INDEX SEEK c:EdgeproofWork(id) WHERE c.verdict_id = v.id
RETURN v.record AS record LIMIT $limit
