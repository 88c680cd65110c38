MATCH (b:EdgeproofWork {id: $id}) RETURN b {.claim_ids, .document_keys, .replaced} AS batch
