// For each predicate, how its claims fared.
MATCH (c:EdgeproofClaim) WHERE NOT c.negated OR coalesce($negated, false)
RETURN c.predicate AS predicate, coalesce(c.verdict, c.verdict_state) AS verdict, count(c) AS claims,
  round(avg(c.evidence_score), 3) AS mean_evidence_score
ORDER BY predicate, verdict
