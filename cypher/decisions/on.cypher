UNWIND $targets AS target
MATCH (d:EdgeproofDecision {target: target}) USING INDEX SEEK d:EdgeproofDecision(target) WHERE d.undone_by IS NULL
RETURN properties(d) AS decision ORDER BY d.at
