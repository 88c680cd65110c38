MATCH (c:EdgeproofClaim)
WITH c.object AS outcome, count(*) AS claims ORDER BY claims DESC, outcome LIMIT $limit
RETURN collect(outcome) AS outcomes
