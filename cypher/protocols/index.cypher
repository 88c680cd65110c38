MATCH (v:EdgeproofValue) WHERE v.name STARTS WITH $prefix
RETURN collect([v.name, v.stamp, v.content]) AS reports
