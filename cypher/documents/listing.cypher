// $holding has the keys of the documents whose text matches. The others may match by their title or names.
MATCH (d:EdgeproofDocument) WHERE d.current AND ($keys IS NULL OR d.key IN $keys)
WITH d, toLower(coalesce(d.title, d.id)) AS title
WHERE d.key IN $holding
  OR all(word IN $words WHERE title CONTAINS word OR any(name IN d.names WHERE toLower(name) CONTAINS word))
WITH d.key AS key, d.added_at AS added
ORDER BY CASE $sort WHEN 'year' THEN -d.year WHEN 'size' THEN -d.participants END,
  CASE $sort WHEN 'newest' THEN added END DESC, title, key
WITH collect(key) AS keys
RETURN size(keys) AS total, keys[$offset..][..$limit] AS keys
