// Verdicts now come from a synthesis of the studies. If any claim is stored, queue the job that judges them again.
MATCH (c:EdgeproofClaim) WITH c LIMIT 1
MERGE (j:EdgeproofJob {id: 'upgrade-2'})
ON CREATE SET j.kind = 'upgrade', j.state = 'running', j.created_at = datetime(), j.touched = timestamp(), j.calls = 0,
  j.cached_calls = 0, j.input_tokens = 0, j.output_tokens = 0, j.cost = 0.0, j.seconds = 0.0
MERGE (b:EdgeproofWork {id: 'upgrade-2/batch/0000001'})
ON CREATE SET b:EdgeproofBatch, b.job = 'upgrade-2', b.kind = 'upgrade', b.lane = 'task', b.due = timestamp(),
  b.attempts = 0, b.rows = 1, b.rejected = 0, b.payload = '{}';
