MATCH (w:EdgeproofWork) USING INDEX SEEK w:EdgeproofWork(lane, due)
WHERE w.lane = 'failed' AND w.due IS NOT NULL AND w:EdgeproofBatch AND ($job IS NULL OR w.job = $job)
WITH w ORDER BY w.id LIMIT $limit
SET w.locked = true REMOVE w.locked
WITH w WHERE w.lane + '' = 'failed'
RETURN w {.*, payload: null} AS work
