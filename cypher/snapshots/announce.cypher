// In a statement that may write, finding a node by a unique value locks that value, shared, until the transaction ends.
MATCH (v:EdgeproofValue {name: 'snapshot'}) USING INDEX SEEK v:EdgeproofValue(name) WHERE v.locked
REMOVE v.locked
