UNWIND $answers AS pair
MATCH (v:EdgeproofVerdict {id: pair[0]}) SET v.answers = pair[1]
