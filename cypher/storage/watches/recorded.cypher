MATCH (a:EdgeproofAttestation) WHERE a.edge_type = $type AND a.edge > $after
RETURN a {.id, .edge, .claim_id} AS link ORDER BY a.edge_type, a.edge LIMIT $limit
