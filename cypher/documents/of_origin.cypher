MATCH (d:EdgeproofDocument {origin: $origin}) USING INDEX SEEK d:EdgeproofDocument(origin) WHERE d.current RETURN d.key AS key
