// The treatments of $outcome, ranked as a network towards $predicate, each beside the verdict of its direct claim.
// Edgeproof fits the network when the query runs, and passes its rows as $network.
UNWIND $network AS row
OPTIONAL MATCH (c:EdgeproofWork {id: row.claim_id})
RETURN row.part AS part, row.rank AS rank, row.subject AS subject, row.comparator AS comparator,
  row.evidence AS evidence, row.effect.measure AS effect_measure, row.effect.estimate AS effect_estimate,
  row.effect.ci_low AS effect_ci_low, row.effect.ci_high AS effect_ci_high, row.p_score AS p_score,
  row.evidence_grade AS evidence_grade, row.evidence_score AS evidence_score, c.id AS claim_id,
  c.predicate AS direct_predicate, c.verdict AS direct_verdict, c.effect_conclusion AS direct_conclusion,
  row.notes AS notes
ORDER BY part, rank
