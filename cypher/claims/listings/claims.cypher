// With $job, only the claims that the job stated or had judged again. With $query, only those that the index of words
// finds. Each term comes between two spaces.
CALL () {
  MATCH (c:EdgeproofClaim) WHERE $job IS NULL AND $query IS NULL
  RETURN c
  UNION ALL
  UNWIND [one IN [$query] WHERE one IS NOT NULL] AS query
  CALL db.index.fulltext.queryNodes('EdgeproofClaimTerms', query) YIELD node AS c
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
    OR (size($subject.terms) > 0 AND all(term IN $subject.terms WHERE ' ' + c.subject_terms + ' ' CONTAINS term)))
  AND ($object IS NULL OR toLower(c.object) CONTAINS $object.text
    OR (size($object.terms) > 0 AND all(term IN $object.terms WHERE ' ' + c.object_terms + ' ' CONTAINS term)))
  // `shown` has every word that a list shows of the claim. It is put together only if words are sought.
  AND CASE WHEN size($words) = 0 THEN true ELSE any(
    shown IN [toLower(c.subject + CASE WHEN c.negated THEN ' not ' ELSE ' ' END + c.predicate + ' ' + c.object
      + coalesce(' against ' + c.comparator, '') + coalesce(' ' + c.qualifiers, ''))]
    WHERE any(terms IN [' ' + c.subject_terms + ' ' + c.object_terms + ' ']
      WHERE all(word IN $words WHERE shown CONTAINS word.text
          OR (size(word.terms) > 0 AND all(term IN word.terms WHERE terms CONTAINS term)))
        OR (size($terms) > 0 AND all(term IN $terms WHERE terms CONTAINS term)))
  ) END
WITH collect(c) AS found
UNWIND found AS c
// Grouping drops the list. Otherwise every sorted row is charged for it, and a large project runs out of memory.
WITH c, max(size(found)) AS total
ORDER BY CASE $sort WHEN 'certainty' THEN -coalesce(c.evidence_score, -1) END,
  CASE $sort WHEN 'newest' THEN c.created_at END DESC, toLower(c.subject), toLower(c.object), c.id
SKIP $offset LIMIT $limit
RETURN total, collect(c.id) AS ids
