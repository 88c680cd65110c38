// The watched edges, counted by what their own text says of them.
MATCH (a:EdgeproofAttestation) USING INDEX a:EdgeproofAttestation(edge_type, edge)
WHERE a.edge_type IS NOT NULL AND a.edge IS NOT NULL
WITH a.edge_type AS type, a.claim_id AS id WHERE size($types) = 0 OR type IN $types
CALL (id) { MATCH (c:EdgeproofWork {id: id}) RETURN c }
WITH type, c.predicate AS predicate, c.source_says AS says, c.verdict AS verdict, c.negated AS negated, count(*) AS edges,
  collect(DISTINCT CASE WHEN c.source_says <> 'states' THEN [c.verdict_probability, c.id] END) AS doubted
RETURN type, predicate, says, verdict, negated, edges,
  COLLECT { UNWIND doubted AS one RETURN one ORDER BY one LIMIT $examples } AS least_likely
