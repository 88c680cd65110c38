CALL db.index.fulltext.queryNodes('EdgeproofClaimTerms', $query) YIELD node AS c
RETURN c.id AS id, c.subject_terms AS subject, c.object_terms AS object,
  coalesce(c.has_room, false) OR coalesce(c.lease, c.drafts) IS NOT NULL AS has_room
