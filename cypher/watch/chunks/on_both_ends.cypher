// For each edge, the chunks that are linked to both of its ends, by any type and in either direction. The first that
// the edge names as its own comes first, since it is the one that states it. Then come the newest, which may end it.
UNWIND $edges AS edge
// The coalesce keeps the plan a seek: see ../../__init__.py.
MATCH (s)-[r]->(o) WHERE id(r) = coalesce(edge, startNode(null).seek, startNode(null).by, startNode(null).id)
WITH edge, s, o, head([] + coalesce(r.episodes, r.text_unit_ids, [])) AS own
RETURN edge, COLLECT {
  MATCH (s)--(c:LABEL) WHERE EXISTS { (c)--(o) WHERE c = c }
  WITH DISTINCT c
  RETURN id(c) AS chunk
  ORDER BY coalesce(coalesce(c.uuid, c.id) = own, false) DESC,
    coalesce(head([name IN $dates WHERE c[name] IS NOT NULL | toStringOrNull(c[name])]), '') DESC, chunk DESC
  LIMIT $limit
} AS nodes
