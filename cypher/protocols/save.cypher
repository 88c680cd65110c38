MERGE (v:EdgeproofValue {name: $name}) SET v.value = $value, v.stamp = $stamp, v.content = $content, v.at = timestamp()
