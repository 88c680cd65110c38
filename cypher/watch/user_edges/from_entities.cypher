MATCH (:EdgeproofEntity)-[r:WATCHED]->() RETURN count(r) AS edges
