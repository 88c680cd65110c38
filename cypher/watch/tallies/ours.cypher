// Returns what watched.cypher does, for the edges that we made from rows.
MATCH (c:EdgeproofClaim)
WITH c.edge_type AS type, c WHERE type IS NOT NULL AND c.gate IS NULL AND (size($types) = 0 OR type IN $types)
WITH type, c.predicate AS predicate, c.source_says AS says, c.verdict AS verdict, c.negated AS negated, count(*) AS edges,
  collect(DISTINCT CASE WHEN c.source_says <> 'states' THEN [c.verdict_probability, c.id] END) AS doubted
RETURN type, predicate, says, verdict, negated, edges,
  COLLECT { UNWIND doubted AS one RETURN one ORDER BY one LIMIT $examples } AS least_likely
