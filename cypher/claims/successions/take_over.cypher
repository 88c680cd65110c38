// A claim with no verdict yet gets the history of one that is gone, and shows its last verdict. Their ids may be equal.
UNWIND $pairs AS pair
MATCH (later:EdgeproofWork {id: pair.later}) USING INDEX SEEK later:EdgeproofWork(id)
WHERE later.verdict IS NULL
  AND (pair.earlier = pair.later OR NOT EXISTS { MATCH (:EdgeproofWork {id: pair.earlier}) })
SET later.earlier_ids = pair.earlier_ids
WITH pair, later
CALL (pair, later) {
  MATCH (v:EdgeproofVerdict) WHERE v.id STARTS WITH pair.earlier + '/'
  SET v.id = later.id + substring(v.id, size(pair.earlier)), v.claim_id = later.id
  WITH v ORDER BY v.id DESC LIMIT 1
  SET later.verdict_id = v.id, later.verdict_at = v.at
  FOREACH (name IN $shown | SET later[name] = v[name])
}
RETURN pair.earlier AS earlier, pair.later AS later
