// Every version of a paper has the same origin, so a decision on one reaches them all.
UNWIND $keys AS key
MATCH (d:EdgeproofDocument {key: key}) USING INDEX SEEK d:EdgeproofDocument(key) WHERE d.current
RETURN key, d.reader AS reader, d.names AS names, COLLECT {
  MATCH (version:EdgeproofDocument {origin: d.origin})
  MATCH (x:EdgeproofDecision {target: 'annotation/study/' + version.key}) USING INDEX SEEK x:EdgeproofDecision(target) WHERE x.undone_by IS NULL
  RETURN x.id ORDER BY x.id
} AS corrections, COLLECT {
  MATCH (version:EdgeproofDocument {origin: d.origin})
  MATCH (x:EdgeproofDecision) WHERE x.target STARTS WITH $prefix + version.key AND x.undone_by IS NULL
  RETURN x.id ORDER BY x.id
} AS decisions
