// `input` is all that a verdict depends on, and must be built exactly as in sweep.cypher.
UNWIND $edges AS edge
// The coalesce keeps the plan a seek: see ../../__init__.py.
MATCH (s)-[r]->(o) WHERE id(r) = coalesce(edge, startNode(null).seek, startNode(null).by, startNode(null).id) AND type(r) = $type
WITH edge, s, r, o, keys(r) AS present
WITH edge, s, r, o, present,
  [n IN [s, o] | head([k IN $names WHERE n[k] IS NOT NULL AND n[k] <> '' | [k, n[k]]])]
    + [k IN $fields WHERE k IN present | [k, r[k]]]
    + [b IN $bounds WHERE coalesce(r[b[0]] > datetime(), left(toStringOrNull(r[b[0]]), 10) > toString(date())) = b[1] | [b[0], r[b[0]]]] AS pairs
RETURN edge, id(s) AS start, id(o) AS end, pairs, s:EdgeproofEntity AS from_entity,
  [k IN $ours WHERE k IN present | [k, r[k]]] AS written, r.claim_id AS claim_id,
  [id(s) + '>' + id(o)] + [p IN pairs | coalesce(p[0] + '=' + coalesce(toStringOrNull(p[1]), reduce(t = '', v IN p[1] | t + '\n' + toString(v))), '')] + $read_as AS input
