MATCH (d:EdgeproofDecision {id: $id})
CALL (d) {
  MATCH (same:EdgeproofDecision) WHERE same.id STARTS WITH d.id
  SET same.undone_by = coalesce(same.undone_by, $who), same.undone_at = coalesce(same.undone_at, datetime())
}
RETURN properties(d) AS decision
