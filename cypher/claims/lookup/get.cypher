UNWIND $ids AS id
MATCH (c:EdgeproofWork {id: id}) USING INDEX SEEK c:EdgeproofWork(id) WHERE c:EdgeproofClaim
RETURN collect(c {.*, drafts: null, created_at: null}) AS claims
