MATCH (w:EdgeproofWork) WHERE w.lane = $lane AND w.due IS NOT NULL AND ($job IS NULL OR w.job = $job)
RETURN w {.id, .kind, .lane, .job, .file, .line, .error, .resume, .edge_type, .subject, .predicate, .object} AS work
LIMIT $limit
