// A claim that is waiting anyway will get its new score when it is judged. One that waits only for a check is
// scored now that it has a draft, and is judged too if what it read has changed.
UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id})
WITH c ORDER BY id
SET c.locked = true REMOVE c.locked
WITH c WHERE (c.lane IS NULL OR c.lane = 'copy' OR c.recheck) AND c.verdict_state = 'done'
SET c.lane = 'bulk', c.due = timestamp(), c.attempts = 0, c.lease = null, c.drafts = $draft, c.job = $job
