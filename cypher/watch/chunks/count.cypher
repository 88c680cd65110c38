MATCH (c:LABEL) RETURN count(c) AS chunks
