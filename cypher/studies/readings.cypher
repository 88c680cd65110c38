UNWIND $keys AS key
MATCH (d:EdgeproofDocument {key: key}) USING INDEX SEEK d:EdgeproofDocument(key) WHERE d.reader IS NOT NULL
RETURN key, d.reading AS reading
