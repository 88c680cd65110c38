MATCH (j:EdgeproofJob) RETURN j.id AS id ORDER BY j.created_at DESC SKIP $offset LIMIT $limit
