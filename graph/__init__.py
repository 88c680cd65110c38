"""All access to Neo4j."""
