// For each claim that the job gave a new verdict, the last one that it gave and the one before its first.
MATCH (b:EdgeproofWork) WHERE b.id STARTS WITH $job + '/batch/'
UNWIND b.claim_ids AS id
WITH DISTINCT id
WITH id, COLLECT { MATCH (v:EdgeproofVerdict) WHERE v.id STARTS WITH id + '/' RETURN v ORDER BY v.at, v.id } AS history
WITH id, history, [n IN range(0, size(history) - 1) WHERE history[n].job = $job] AS own
WHERE size(own) > 0 AND own[0] > 0
WITH id, history[own[0] - 1] AS before, history[own[-1]] AS after
WHERE any(name IN $compared WHERE coalesce(before[name], '') <> coalesce(after[name], ''))
WITH id, before, after ORDER BY before.verdict = after.verdict, toLower(after.subject), toLower(after.object), id
WITH collect({id: id, before: before, after: after}) AS changes
RETURN size(changes) AS total, [one IN changes[$offset..][..$limit] | {id: one.id, before: properties(one.before), after: properties(one.after)}] AS changes
