UNWIND $values AS given
MERGE (v:EdgeproofValue {name: given[0]}) SET v.value = given[1], v.at = timestamp()
