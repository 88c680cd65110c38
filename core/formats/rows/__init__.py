"""Reading tables, JSON and RDF into rows.

Start with `triples`. `files` lists the formats, `dialects` the layouts of other tools, and `fields` a row's fields.
`arms` and `revman` read trials that take several rows.
"""
