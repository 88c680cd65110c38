"""Changing how claims are judged: the schema, the calibration, and which chat models the cascade asks."""

from dataclasses import asdict

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.schema import Schema, parse_schema
from edgeproof.core.evaluation.calibrate import refit
from edgeproof.core.formats.decoding import suffix
from edgeproof.core.formats.ontology import read_ontology
from edgeproof.core.judges.conclusion import negated
from edgeproof.core.judges.methods import track_record
from edgeproof.graph import decisions, values
from edgeproof.graph.claims import lookup, verdicts, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs
from edgeproof.services.runtime.jobs.revalidating import revalidate
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import base_rates

_CHANGES = "changes by chat models"


def add_schema(project: Project, text: bytes, name: str) -> Schema:
    """Add a file's predicates to the project's schema, and keep the file under its name to extract with."""
    added = read_ontology(text, name) if suffix(name) in (".ttl", ".owl", ".rdf") else parse_schema(text, name)
    values.put(project.graph, f"schema/{name}", added.model_dump(exclude_defaults=True))
    return _extend(project, added)


def learn_phrases(project: Project, schema: Schema) -> None:
    """Add a shipped schema's phrases to the project's schema.

    Its types and aliases are left out, since they must not change how the user's own rows are read.
    """
    known, bare = project.schema(), {"aliases": (), "subject_types": ()}
    new = {
        name: predicate.model_copy(update=bare | ({} if predicate.takes_literal else {"object_types": ()}))
        for name, predicate in schema.predicates.items()
        if predicate.phrase and not known.own_name(name)
    }
    _extend(project, Schema(predicates=new))


def _extend(project: Project, added: Schema) -> Schema:
    """Add predicates to the project's schema, and requeue the claims whose predicate now reads differently."""
    before = project.schema()

    def merge(stored: str) -> str:
        merged = Schema.model_validate_json(stored).predicates | added.predicates
        return Schema(predicates=merged).model_dump_json(exclude_defaults=True)

    project.graph.transact(lambda transaction: values.change(transaction, "schema", merge, "{}"))
    after = project.schema()
    if after.predicates != before.predicates:
        changed = [p for p in lookup.predicates(project.graph) if after.predicate(p) != before.predicate(p)]
        for predicate in changed:
            writes.set_relation(project.graph, predicate, after.relation(predicate))
        if changed:
            revalidate(project, "schema", lookup.all_ids(project.graph, changed))
    return after


def calibrate(project: Project, job_id: str, labels: dict[str, bool]) -> models.Calibration:
    """Refit the job's method on its results, and keep the fit if it does better on held-out rows."""
    method = jobs.get(project.graph, job_id).method or project.settings.method
    examples, present = [], []
    calibration, rates = project.calibrations().get(method), base_rates.of_bench(project, job_id)
    for check in jobs.checks(project.graph, job_id, "", 1_000_000):
        if check.id in labels and (verdict := check.verdict):
            row, label, verdict = check.triple, labels[check.id], rates.applied(verdict)
            if row.negated:
                verdict, label = negated(verdict), not label
            if verdict.judgements:
                examples.append((verdict.judgements, label, row.claim.subject_key))
                present.append(calibration.probability(verdict.judgements) if calibration else verdict.probability)
    if min(sum(label == kind for _, label, _ in examples) for kind in (True, False)) < 10:
        raise InputError("Calibrating needs at least 10 true and 10 false claims that a judge could read.")
    fit, before, after = refit(examples, present)
    if applied := after < before:
        project.graph.transact(
            lambda tx: values.change(tx, "calibrations", lambda old: old | {method: asdict(fit)}, {})
        )
        if method == project.settings.method:
            revalidate(project, "calibrate", lookup.all_ids(project.graph))
    return models.Calibration(
        **asdict(fit),
        method=method,
        applied=applied,
        labels=len(examples),
        log_loss_before=before,
        log_loss_after=after,
    )


def learn_from_review(transaction: Transaction, claim_id: str) -> None:
    """Note whether a chat model mended or spoilt this claim's verdict, by the review that now stands on it."""
    review, changes = decisions.reviews(transaction, [claim_id]).get(claim_id), {}
    if review and review.verdict in ("supported", "refuted"):
        # Once a claim has been reviewed no chat model is asked about it, so the cascade's verdict is an earlier one.
        past = (entry.verdict for entry in verdicts.history(transaction, claim_id))
        if judged := next((verdict for verdict in past if verdict.method != "review"), None):
            changes = track_record.changes_made(judged, review.verdict == "supported")

    def noted(known: dict[str, object]) -> dict[str, object]:
        return {id_: one for id_, one in (known | {claim_id: changes}).items() if one}

    values.change(transaction, _CHANGES, noted, {})


def unhelpful_models(project: Project) -> dict[str, str]:
    """Return the chat models that the cascade no longer asks, each with the reason."""
    return track_record.unhelpful(values.get(project.graph, _CHANGES, {}).values())
