UNWIND $keys AS key
MATCH (:EdgeproofEntity {key: key})-[r]-(:EdgeproofEntity) WHERE r.claim_id IS NOT NULL
RETURN r.claim_id AS id
UNION
// A watched node is no entity of ours, so its claims are found by the words of its name.
UNWIND $keys AS key
MATCH (n:EdgeproofName {key: key}) USING INDEX SEEK n:EdgeproofName(key) WHERE n.node_terms <> ''
WITH key, '(+' + replace(n.node_terms, ' ', ' +') + ')' AS terms
CALL db.index.fulltext.queryNodes('EdgeproofClaimTerms', 'subject_terms:' + terms + ' object_terms:' + terms)
YIELD node AS c WHERE key IN [c.subject_key, c.object_key]
RETURN c.id AS id
