// The edges of these types whose ends are both linked to one of the chunks.
UNWIND $nodes AS wanted
MATCH (c:LABEL) WHERE id(c) = wanted
WITH COLLECT { MATCH (c)--(tip) RETURN DISTINCT tip LIMIT $limit } AS tips
UNWIND tips AS s
UNWIND tips AS o
WITH DISTINCT s, o
MATCH (s)-[r]->(o) WHERE s = s AND type(r) IN $types
RETURN type(r) AS type, collect(id(r)) AS edges
