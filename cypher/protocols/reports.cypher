UNWIND $names AS name
MATCH (v:EdgeproofValue {name: name}) RETURN name, v.content AS content, v.value AS value
