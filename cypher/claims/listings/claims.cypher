// With $job, only the claims that the job stated or had judged again.
CALL () {
  MATCH (c:EdgeproofClaim) WHERE $job IS NULL
  RETURN c
  UNION ALL
  MATCH (b:EdgeproofWork) WHERE b.id STARTS WITH $job + '/batch/'
  UNWIND b.claim_ids AS id
  MATCH (c:EdgeproofWork {id: id})
  RETURN DISTINCT c
}
WITH c WHERE (size($verdicts) = 0 OR c.verdict IN $verdicts)
  AND ($state IS NULL OR c.verdict_state = $state)
  AND ($gate IS NULL OR c.gate = $gate)
  AND ($relation IS NULL OR c.relation = $relation)
  AND ($subject IS NULL OR toLower(c.subject) CONTAINS $subject.text
    OR (size($subject.terms) > 0 AND all(term IN $subject.terms WHERE term IN split(c.subject_terms, ' '))))
  AND ($object IS NULL OR toLower(c.object) CONTAINS $object.text
    OR (size($object.terms) > 0 AND all(term IN $object.terms WHERE term IN split(c.object_terms, ' '))))
// `shown` has every word that a list shows of the claim.
WITH c, split(c.subject_terms + ' ' + c.object_terms, ' ') AS terms,
  toLower(c.subject + CASE WHEN c.negated THEN ' not ' ELSE ' ' END + c.predicate + ' ' + c.object
    + coalesce(' against ' + c.comparator, '') + coalesce(' ' + c.qualifiers, '')) AS shown
WHERE all(word IN $words WHERE shown CONTAINS word.text OR (size(word.terms) > 0 AND all(term IN word.terms WHERE term IN terms)))
  OR (size($terms) > 0 AND all(term IN $terms WHERE term IN terms))
WITH c.id AS id
ORDER BY CASE $sort WHEN 'certainty' THEN -coalesce(c.evidence_score, -1) END,
  CASE $sort WHEN 'newest' THEN c.created_at END DESC, toLower(c.subject), toLower(c.object), id
WITH collect(id) AS ids
RETURN size(ids) AS total, ids[$offset..][..$limit] AS ids
