UNWIND $keys AS key
MATCH (s:EdgeproofSource {key: key})
UNWIND s.documents AS document
RETURN collect(DISTINCT document) AS keys
