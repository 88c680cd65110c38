// A copy's id starts with its original's, so that undoing the original undoes it too.
UNWIND $pairs AS pair
MATCH (d:EdgeproofDecision {target: pair.old})
MERGE (copy:EdgeproofDecision {id: d.id + '-' + right(pair.new, 8)})
ON CREATE SET copy += d {.kind, .who, .value, .at, .undone_by, .undone_at, target: pair.new}
