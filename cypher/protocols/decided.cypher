MATCH (d:EdgeproofDocument {key: $key})
MATCH (version:EdgeproofDocument {origin: d.origin})
MATCH (x:EdgeproofDecision) WHERE x.target STARTS WITH $prefix + version.key AND x.undone_by IS NULL
RETURN properties(x) AS decision ORDER BY x.at
