UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id})-[has:EDGEPROOF_HAS_VERDICT]->(v) USING INDEX SEEK c:EdgeproofWork(id)
SET has.current = coalesce(v.id = c.verdict_id, false)
