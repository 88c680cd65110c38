// Whether every edge of this type is one that we made from a row. The counts are stored, so they cost no scan.
CALL () { MATCH ()-[r:WATCHED]->() RETURN count(r) AS edges }
CALL () { MATCH (:EdgeproofEntity)-[r:WATCHED]->() RETURN count(r) AS from_entities }
RETURN CASE WHEN edges = 0 OR edges > from_entities THEN false
  ELSE NOT EXISTS { MATCH ()-[r:WATCHED]->() WHERE r.claim_id IS NULL OR r[$input] IS NOT NULL } END AS ours
