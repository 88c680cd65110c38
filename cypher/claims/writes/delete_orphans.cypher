UNWIND $keys AS key
MATCH (e:EdgeproofEntity {key: key}) USING INDEX SEEK e:EdgeproofEntity(key)
WHERE NOT EXISTS { (e)--() } AND size(labels(e)) = 2
  AND all(name IN keys(e) WHERE name IN ['key', 'name', 'names', 'identifier', 'identifiers'])
DELETE e
