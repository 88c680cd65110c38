// Taking the lease away is what discards a result for an older revision.
UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id})
WITH c ORDER BY id
SET c.revision = c.revision + 1
SET c.lane = CASE WHEN c.lane = 'live' OR (c.lane = 'soon' AND $lane = 'bulk') THEN c.lane ELSE $lane END,
    c.due = timestamp(), c.attempts = 0, c.recheck = null,
    c.lease = null, c.drafts = null, c.error = null, c.resume = null, c.verdict_state = $state, c.job = $job
