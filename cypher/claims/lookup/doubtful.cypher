// A conflict is the most doubtful verdict, and a claim that nothing addresses gives a reviewer little to read.
CALL () {
  MATCH (c:EdgeproofClaim) USING SCAN c:EdgeproofClaim WHERE $ids IS NULL
  RETURN c
  UNION ALL
  UNWIND $ids AS id
  MATCH (c:EdgeproofWork {id: id})
  RETURN c
}
WITH c WHERE c.verdict_method <> 'review'
WITH c, CASE
  WHEN c.verdict = 'conflicting' THEN 1.0
  WHEN size(c.evidence_passages) = 0 THEN 0.25
  ELSE 1 - 2 * abs(c.verdict_probability - 0.5) END AS doubt
WHERE doubt IS NOT NULL
WITH c, doubt ORDER BY doubt DESC, c.id LIMIT $limit
// A review that has not been published yet.
WHERE NOT EXISTS { MATCH (d:EdgeproofDecision {target: 'review/' + c.id}) USING INDEX SEEK d:EdgeproofDecision(target) WHERE d.undone_by IS NULL }
RETURN collect([c.id, c.subject_key, c.object_key, doubt]) AS claims
