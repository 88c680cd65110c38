UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id}) USING INDEX SEEK c:EdgeproofWork(id) WHERE c.gate IS NULL AND c.edge_type IS NOT NULL
MATCH (s:EdgeproofEntity {key: c.subject_key})
MATCH (o:EdgeproofEntity {key: c.object_key}) USING INDEX SEEK o:EdgeproofEntity(key)
WHERE NOT EXISTS { (s)-[r]->(o) WHERE s = s AND r.claim_id = id }
CREATE (s)-[:$(c.edge_type) {claim_id: id, negated: c.negated, comparator: c.comparator, verdict_state: c.verdict_state}]->(o)
