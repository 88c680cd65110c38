MATCH (d:EdgeproofDocument) WHERE d.current AND d.id STARTS WITH $start
RETURN d.id AS id, d.key AS key, d.content_hash AS content_hash, d.study AS study, d.written AS written
