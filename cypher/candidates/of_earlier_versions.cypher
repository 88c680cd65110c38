UNWIND $keys AS key
MATCH (d:EdgeproofDocument {key: key}) USING INDEX SEEK d:EdgeproofDocument(key) WHERE d.current
MATCH (old:EdgeproofDocument {origin: d.origin}) USING INDEX SEEK old:EdgeproofDocument(origin) WHERE NOT old.current
MATCH (c:EdgeproofCandidate) WHERE c.mention STARTS WITH old.key + '-'
WITH key, c ORDER BY c.start, c.id
RETURN key, collect({candidate: properties(c)}) AS candidates
