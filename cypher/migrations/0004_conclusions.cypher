// An inconclusive result no longer supports "no effect". Queue the job that judges the stored claims again, unless the
// one that an earlier migration queued is still to be run.
MATCH (c:EdgeproofClaim) WITH c LIMIT 1
WHERE NOT EXISTS { MATCH (w:EdgeproofWork {id: 'upgrade-2/batch/0000001'}) WHERE w.lane IS NOT NULL }
MERGE (j:EdgeproofJob {id: 'upgrade-4'})
ON CREATE SET j.kind = 'upgrade', j.state = 'running', j.created_at = datetime(), j.touched = timestamp(), j.calls = 0,
  j.cached_calls = 0, j.input_tokens = 0, j.output_tokens = 0, j.cost = 0.0, j.seconds = 0.0
MERGE (b:EdgeproofWork {id: 'upgrade-4/batch/0000001'})
ON CREATE SET b:EdgeproofBatch, b.job = 'upgrade-4', b.kind = 'upgrade', b.lane = 'task', b.due = timestamp(),
  b.attempts = 0, b.rows = 1, b.rejected = 0, b.payload = '{}';
