UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id}) WHERE c.fingerprint IS NULL OR coalesce(c.lease, c.drafts) IS NOT NULL
RETURN collect(id) AS ids
