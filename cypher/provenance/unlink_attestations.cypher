UNWIND $ids AS id
MATCH (a:EdgeproofAttestation {id: id})-[link:EDGEPROOF_CITES|EDGEPROOF_QUOTES]->(n) USING INDEX SEEK a:EdgeproofAttestation(id)
DELETE link
RETURN DISTINCT elementId(n) AS node
