// Returns what all.cypher does.
UNWIND $nodes AS wanted
MATCH (c:LABEL) WHERE id(c) = wanted
WITH c, head([(c)-[:FROM_DOCUMENT|PART_OF]->(whole) | whole]) AS whole
RETURN id(c) AS node, toStringOrNull(coalesce(c.uuid, c.id)) AS key, c[$property] AS text,
  id(whole) AS whole, toStringOrNull(whole.path) AS path, COUNT { (whole)<--() } AS parts,
  CASE WHEN c.source_description IS NULL THEN toStringOrNull(c.source) END AS source,
  [name IN $dates | toStringOrNull(c[name])] + [name IN $dates | toStringOrNull(whole[name])] AS dates
