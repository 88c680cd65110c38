UNWIND $ids AS id
MATCH (v:EdgeproofVerdict {id: id}) USING INDEX SEEK v:EdgeproofVerdict(id) WHERE v.answers IS NOT NULL
RETURN v.claim_id AS id, v.answers AS answers
