MATCH (x:EdgeproofDecision) WHERE x.target STARTS WITH 'annotation/study/' AND x.undone_by IS NULL
WITH x, x.value AS value
UNWIND range(0, size($asked) - 1) AS at
WITH x, at WHERE any(name IN $asked[at] WHERE all(term IN name WHERE value CONTAINS ' ' + term + ' '))
MATCH (version:EdgeproofDocument {key: split(x.target, '/')[2]})
MATCH (d:EdgeproofDocument {origin: version.origin}) USING INDEX SEEK d:EdgeproofDocument(origin) WHERE d.current
RETURN at, collect(DISTINCT d.key) AS keys
