UNWIND $edges AS edge
MATCH (a:EdgeproofAttestation {edge_type: $type, edge: edge})
RETURN a {.id, .claim_id, .edge_type, .edge, .input} AS link
