"""Watched edges.

Start with `registry` for what is watched. `user_edges` reads and marks the edges, and `chunks` reads the graph's text.
`tallies` and `repairs` serve the report.
"""
