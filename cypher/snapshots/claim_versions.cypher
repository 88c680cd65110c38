// One of these changes whenever a claim, its verdict or its attestations do.
MATCH (c:EdgeproofClaim)
RETURN c.id AS key, [c.created_by, c.revision, c.verdict_id, c.verdict_state, c.lane, c.drafts IS NULL, c.gate, c.relation,
  c.read_terms] AS version
