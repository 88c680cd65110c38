// The documents that each claim's verdict read. A verdict that is stored already gets its record when it is next judged.
CREATE FULLTEXT INDEX EdgeproofClaimInputs IF NOT EXISTS FOR (n:EdgeproofClaim) ON EACH [n.read_terms]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
