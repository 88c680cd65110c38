// Whether each chunk is linked to an end of the edge, and whether to another node of that name instead.
UNWIND $asked AS one
// The coalesce keeps the plan a seek: see ../../__init__.py.
MATCH (s)-[r]->(o) WHERE id(r) = coalesce(one.edge, startNode(null).seek, startNode(null).by, startNode(null).id)
UNWIND one.nodes AS node
MATCH (c:LABEL) WHERE id(c) = node
UNWIND [s, o] AS tip
WITH one.at AS at, node, c, tip, head([k IN one.names WHERE tip[k] IS NOT NULL AND tip[k] <> '']) AS name, EXISTS { (c)--(tip) WHERE c = c } AS here
WITH at, node, here,
  NOT here AND EXISTS { (tip)--(:LABEL) } AND EXISTS { (c)--(other) WHERE other[name] = tip[name] } AS elsewhere
WITH at, node, true IN collect(here) AS linked, true IN collect(elsewhere) AS namesake
RETURN at, collect(CASE WHEN linked THEN node END) AS linked, collect(CASE WHEN namesake THEN node END) AS namesakes
