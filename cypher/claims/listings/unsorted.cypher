// All claims, or those with these verdicts, as the store and the index have them. No claim is read but the page's.
CALL () {
  MATCH (c:EdgeproofClaim) WHERE size($verdicts) = 0
  RETURN c
  UNION ALL
  MATCH (c:EdgeproofClaim) USING INDEX SEEK c:EdgeproofClaim(verdict) WHERE c.verdict IN $verdicts
  RETURN c
}
WITH c SKIP $offset LIMIT $limit
RETURN collect(c.id) AS ids
