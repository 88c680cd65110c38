MATCH (b:EdgeproofWork) WHERE b.id STARTS WITH $id + '/batch/'
RETURN b {.id, .kind, .lane, .rows, .loaded, .rejected, .claims, .pending, .failed, .new_documents} AS batch
ORDER BY b.id
