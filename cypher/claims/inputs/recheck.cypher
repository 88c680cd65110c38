// Every lock is taken before any state is read. A check that is under way loses its lease, and starts again.
UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id})
SET c.locked = true REMOVE c.locked
WITH collect(c) AS locked
UNWIND locked AS c
WITH c, coalesce(c.verdict_state = 'done' AND c.fingerprint IS NOT NULL AND c.drafts IS NULL
  AND (c.lane IS NULL OR c.recheck), false) AS can_check
CALL (c, can_check) {
  WITH c WHERE can_check
  SET c.recheck = true, c.lane = CASE WHEN c.lane = 'soon' THEN c.lane ELSE $lane END, c.due = timestamp(),
      c.attempts = 0, c.lease = null, c.job = $job
}
RETURN collect(CASE WHEN NOT can_check THEN c.id END) AS others
