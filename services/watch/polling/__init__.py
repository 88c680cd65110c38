"""Noticing changes to watched edges, by polling: Neo4j Community has no change feed.

Start with `watcher`, which has three threads. `NewEdges` finds new edges quickly at any size of graph, `NewChunks`
finds new text, and `Sweeps` finds all other changes. Each owns its state, and they share only a `Board`. None reads an
edge while nothing has been written to the databases.
"""
