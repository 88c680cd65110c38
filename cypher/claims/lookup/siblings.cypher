UNWIND $topics AS topic
MATCH (c:EdgeproofClaim {topic: topic}) USING INDEX SEEK c:EdgeproofClaim(topic) WHERE $write IS NULL OR c.created_by <> $write
RETURN c.id AS id
