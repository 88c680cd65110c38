MATCH (d:EdgeproofDocument) WHERE d.current RETURN d.key AS key ORDER BY d.id, d.key
