UNWIND $sources AS source
MATCH (a:EdgeproofAttestation {source_key: source}) WHERE a.origin = 'row'
RETURN a.id AS id
