"""Writing triples, and reading their edges back with the plain driver."""

FIXED = (
    "claim_id verdict_state verdict verdict_probability verdict_reason verdict_method verdict_models verdict_at "
    "evidence_passages evidence_sources evidence_stances evidence_studies evidence_score evidence_grade "
    "evidence_basis evidence_model negated"
).split()


def triple(subject, predicate, object_, **more):
    return {"subject": subject, "predicate": predicate, "object": object_, **more}


def edges(stack, subject):
    found = stack.cypher(
        "MATCH (:Entity {name: $name})-[r]->(o) RETURN type(r) AS type, o.name AS object, properties(r) AS r ORDER BY type, object",
        name=subject,
    )
    return [row["r"] | {"type": row["type"], "object": row["object"]} for row in found]
