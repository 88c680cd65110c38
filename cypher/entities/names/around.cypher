UNWIND $keys AS key
CALL (key) {
  MATCH (e:EdgeproofEntity {key: key})-[r]-(:EdgeproofEntity) USING INDEX SEEK e:EdgeproofEntity(key)
  WHERE r.claim_id IS NOT NULL
  RETURN r.claim_id AS id LIMIT $limit
}
RETURN DISTINCT id
