"""Validating the edges that other programs write.

Start with `polling`, which notices changes and hands them to `edge_claims` and `graph_text`. `registration`,
`previews` and `states` serve the `watch` command, and `report` the command of its name.
"""
