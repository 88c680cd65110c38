UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id}) USING INDEX SEEK c:EdgeproofWork(id)
WHERE c.fingerprint IS NULL OR coalesce(c.lease, c.drafts) IS NOT NULL
RETURN collect(id) AS ids
