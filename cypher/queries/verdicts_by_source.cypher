// For each source (or file) that states claims, how those claims fared.
MATCH (a:EdgeproofAttestation) WHERE a.origin <> 'judge'
MATCH (c:EdgeproofWork {id: a.claim_id}) WHERE NOT c.negated OR coalesce($negated, false)
RETURN coalesce(a.source, a.file, a.edge_type) AS source, coalesce(c.verdict, c.verdict_state) AS verdict,
  count(DISTINCT c) AS claims
ORDER BY source, verdict
