// Every version of a paper has the same origin, so a correction of one reaches them all.
UNWIND $documents AS document
MATCH (d:EdgeproofDocument {key: document.key})
RETURN d.key AS key, d.reader AS reader, COLLECT {
  MATCH (version:EdgeproofDocument {origin: d.origin})
  MATCH (x:EdgeproofDecision {target: 'annotation/study/' + version.key})
  RETURN properties(x) ORDER BY x.at
} AS corrections, COLLECT {
  UNWIND document.sources AS source
  MATCH (a:EdgeproofAttestation {source_key: source}) USING INDEX SEEK a:EdgeproofAttestation(source_key)
  WHERE a.origin = 'row' AND any(name IN $facts WHERE a[name] IS NOT NULL)
  MATCH (c:EdgeproofWork {id: a.claim_id}) USING INDEX SEEK c:EdgeproofWork(id) WHERE c.gate IS NULL
  RETURN a {.*, passage: null, attributes: null} ORDER BY a.created_at, a.line
} AS rows
