MATCH (c:EdgeproofClaim) WHERE $predicates IS NULL OR c.predicate IN $predicates RETURN c.id AS id
