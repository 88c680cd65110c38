"""Validating the edges that other programs write.

Start with `polling`, whose threads notice changes and hand them to `edge_claims` and `graph_text`. `registration`,
`previews`, `states` and `imported` serve the `watch` command, and `report` the command of its name.
"""
