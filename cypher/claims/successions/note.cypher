UNWIND $pairs AS pair
MATCH (earlier:EdgeproofWork {id: pair[0]})
MATCH (later:EdgeproofWork {id: pair[1]})
UNWIND coalesce(later.earlier_ids, []) + coalesce(earlier.earlier_ids, []) + earlier.id AS id
WITH later, id WHERE id <> later.id
WITH later, collect(DISTINCT id) AS ids
SET later.earlier_ids = ids
