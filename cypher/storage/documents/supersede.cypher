// The older version stays, so that the quotes in old verdicts still slice back.
UNWIND $documents AS document
MATCH (old:EdgeproofDocument {origin: document.origin}) WHERE old.current AND old.key <> document.key
SET old.current = false
WITH old
CALL (old) { MATCH (p:EdgeproofPassage {document: old.key}) DELETE p }
RETURN old.names AS names
