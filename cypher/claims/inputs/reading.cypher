UNWIND $queries AS query
CALL db.index.fulltext.queryNodes('EdgeproofClaimInputs', query) YIELD node
RETURN collect(node.id) AS ids
