"""Cypher files: migrations, storage statements and named queries."""
