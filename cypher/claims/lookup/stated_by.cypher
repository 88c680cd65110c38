UNWIND $sources AS source
MATCH (a:EdgeproofAttestation {source_key: source}) USING INDEX SEEK a:EdgeproofAttestation(source_key) WHERE a.origin IN ['row', 'extraction']
RETURN a.id AS id
