UNWIND $edges AS edge
MATCH (a:EdgeproofAttestation {edge_type: $type, edge: edge})
RETURN a.id AS id, a.claim_id AS claim_id
