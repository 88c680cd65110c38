// The older version stays, so that the quotes in old verdicts still slice back.
UNWIND $documents AS document
MATCH (old:EdgeproofDocument) USING INDEX SEEK old:EdgeproofDocument(origin) WHERE old.origin IN document.origins AND old.key <> document.key
WITH document, old, old.current AS was_current
SET old.current = false, old.origin = document.origin
WITH old WHERE was_current
CALL (old) { MATCH (p:EdgeproofPassage {document: old.key}) DETACH DELETE p }
RETURN old.names AS names
