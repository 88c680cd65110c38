// A batch that extracts from stored results is named after its pass and its document.
MATCH (j:EdgeproofJob) WHERE j.kind = 'extract'
CALL (j) {
  MATCH (b:EdgeproofWork {id: j.id + '/batch/' + $name}) USING INDEX SEEK b:EdgeproofWork(id) WHERE b.lane IS NULL
  RETURN b
}
RETURN j.id AS id ORDER BY j.created_at
