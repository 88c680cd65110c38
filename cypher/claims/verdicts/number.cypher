// The counter stays locked until commit, so events appear in order. Its value is a number as JSON.
MERGE (counter:EdgeproofValue {name: $counter}) SET counter.at = timestamp()
WITH collect(counter)[0] AS counter
WITH counter, toInteger(coalesce(counter.value, '0')) AS last
SET counter.value = toString(last + size($ids))
WITH last
UNWIND range(1, size($ids)) AS number
MATCH (v:EdgeproofVerdict {id: $ids[number - 1]}) SET v.event = last + number
