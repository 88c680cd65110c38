MATCH (v:EdgeproofValue {name: $name}) USING INDEX SEEK v:EdgeproofValue(name)
WHERE v.value IS NULL OR v.value = $holder OR v.expires < timestamp()
SET v.value = $holder, v.expires = timestamp() + $milliseconds
RETURN v.name AS name
