// Edges whose verdict is missing, partly wiped, or about something that has since changed.
// What follows from an edge's property names alone is worked out once for all the edges that have those names.
MATCH ()-[r:WATCHED]->()
WITH keys(r) AS present, collect(r) AS edges
WITH edges,
  NOT $input IN present AND 'claim_id' IN present AS maybe_ingested,
  $claim_id IN present AS stamped,
  [k IN $fields WHERE k IN present] AS fields,
  [b IN $bounds WHERE b[0] IN present] AS bounds,
  [k IN $optional WHERE k IN present] AS optional,
  [k IN $needed WHERE k IN present] AS needed,
  NOT ($input IN present AND $state IN present) OR ($without_effects AND $wrote IN present) AS outdated,
  NOT all(k IN $always WHERE k IN present) AS partial
UNWIND edges AS r
WITH r, startNode(r) AS s, endNode(r) AS o, maybe_ingested, stamped, fields, bounds, optional, needed, outdated, partial
WHERE NOT (maybe_ingested AND s:EdgeproofEntity)
WITH r, s, o, stamped, optional, needed, outdated, partial,
  [n IN [s, o] | reduce(p = null, k IN $names | coalesce(p, CASE WHEN n[k] <> '' THEN [k, n[k]] END))]
    + [k IN fields | [k, r[k]]]
    + [b IN bounds WHERE coalesce(r[b[0]] > datetime(), left(toStringOrNull(r[b[0]]), 10) > toString(date())) = b[1] | [b[0], r[b[0]]]] AS pairs
WITH r, stamped,
  [k IN optional WHERE none(w IN coalesce(r[$wrote], []) WHERE $prefix + w STARTS WITH k + '=')] AS own,
  outdated
  OR r[$input] <> [id(s) + '>' + id(o)] + [p IN pairs | coalesce(p[0] + '=' + coalesce(toStringOrNull(p[1]), reduce(t = '', v IN p[1] | t + '\n' + toString(v))), '')] + $read_as
  OR (NOT stamped AND pairs[0] IS NOT NULL AND pairs[1] IS NOT NULL AND (size($needed) = 0 OR any(k IN needed WHERE r[k] <> '')))
  OR (partial AND r[$state] = 'done') AS stale
RETURN count(CASE WHEN stamped THEN 1 END) AS stamped, collect(CASE WHEN stale THEN id(r) END) AS stale,
  collect(DISTINCT own) AS own
