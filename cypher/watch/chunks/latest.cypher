// Of each list of documents, the copies of chunks that were written last, or else stored last.
UNWIND range(0, size($lists) - 1) AS at
CALL (at) {
  UNWIND $lists[at] AS key
  MATCH (d:EdgeproofDocument {key: key}) USING INDEX SEEK d:EdgeproofDocument(key)
  WHERE left(d.id, size($start)) = $start
  WITH key, d ORDER BY coalesce(d.written, '') DESC, d.added_at DESC, key LIMIT $limit
  RETURN collect([key, d.id]) AS copies
}
RETURN copies ORDER BY at
