// Of these documents, the copies of chunks that were written last, or else stored last.
UNWIND $keys AS key
MATCH (d:EdgeproofDocument {key: key}) USING INDEX d:EdgeproofDocument(key)
WHERE left(d.id, size($start)) = $start
RETURN key, d.id AS id ORDER BY coalesce(d.written, '') DESC, d.added_at DESC, key LIMIT $limit
