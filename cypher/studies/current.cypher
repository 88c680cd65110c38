MATCH (version:EdgeproofDocument {key: $key})
MATCH (d:EdgeproofDocument {origin: version.origin}) USING INDEX SEEK d:EdgeproofDocument(origin) WHERE d.current
RETURN d.key AS key
