MATCH (c:LABEL) RETURN collect(id(c)) AS nodes
