"""Whole Cypher statements, in folders named as the modules of `graph`.

`migrations/` holds the stored format, and `queries/` the named queries that users can run.

Neo4j plans a statement from the counts at that moment, and keeps the plan while the graph grows. Where there are only a
few relationships, a scan of them all for each row looks cheapest. `tests/graph/test_plans.py` fails for a statement
whose plan depends on the counts. These hold a plan in place:

- `USING INDEX SEEK` and `USING SCAN`, wherever a hint can say it. A look-up by key needs one if it has a `WHERE`: until
  an index is first sampled, a scan of all of it looks as cheap as a seek.
- `id(r) = coalesce(edge, startNode(null).seek, startNode(null).by, startNode(null).id)`, which is `id(r) = edge`. No
  hint asks for a seek by id. The planner charges a filter for each property that it names, and a seek for none, so
  with three of them a scan of even one relationship costs more than the seek.
- `(s)-[r]->(o) WHERE s = s`, between two nodes that are known. The planner expects few rows to pass that test, so it
  goes from the nodes and does not scan. `WITH s, o SKIP 0` before it has both found first, so that Neo4j can start from
  the one with fewer relationships.

A statement that is meant to read everything of a kind is listed in `graph/time_limits.py`.
"""
