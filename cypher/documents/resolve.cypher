UNWIND $keys AS key
MATCH (s:EdgeproofSource {key: key})
RETURN key, coalesce(s.retracted, false) AS retracted, COLLECT {
  UNWIND s.documents AS document
  MATCH (d:EdgeproofDocument {key: document}) USING INDEX SEEK d:EdgeproofDocument(key) WHERE d.current
  RETURN d {.key, .id, .names, .study} ORDER BY d.key
} AS documents
