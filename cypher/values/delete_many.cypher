MATCH (v:EdgeproofValue) WHERE v.name IN $names DELETE v
