UNWIND $documents AS document
RETURN document.key AS key, COLLECT {
  UNWIND document.sources AS source
  MATCH (s:EdgeproofSource {key: source}) USING INDEX SEEK s:EdgeproofSource(key) WHERE s.retracted
  RETURN source
} AS retracted, COLLECT {
  UNWIND document.sources AS source
  MATCH (a:EdgeproofAttestation {source_key: source}) USING INDEX SEEK a:EdgeproofAttestation(source_key)
  WHERE a.origin = 'row' AND any(name IN $facts WHERE a[name] IS NOT NULL)
  RETURN a.id ORDER BY a.id
} AS rows
