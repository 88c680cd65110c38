UNWIND $names AS name
MATCH (v:EdgeproofValue {name: name}) DELETE v
