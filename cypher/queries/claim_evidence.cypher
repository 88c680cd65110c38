// Every attestation of the claim $claim_id: what stated it, what the judges found, and the study facts.
MATCH (a:EdgeproofAttestation) WHERE a.id STARTS WITH $claim_id + '/'
OPTIONAL MATCH (s:EdgeproofSource {key: a.source_key})
RETURN a.origin AS origin, a.source AS source, a.file AS file, a.line AS line, a.stance AS stance,
  a.finding AS finding, a.design AS design, a.participants AS participants, a.passage AS passage,
  coalesce(s.retracted, false) AS retracted
ORDER BY a.id
