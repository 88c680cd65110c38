"""Storing verdicts, and reading their history. A claim's history, node and edge change in one transaction."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import cast

from edgeproof.core.domain.verdict import EffectConclusion, Label, Verdict
from edgeproof.graph import provenance, values
from edgeproof.graph._rows import Row, from_row
from edgeproof.graph.claims import inputs, writes
from edgeproof.graph.claims.inputs import Inputs
from edgeproof.graph.database import Database, Runner, Transaction, statement
from edgeproof.graph.queue import life, work
from edgeproof.graph.records.attestations import AttestationRecord, attestation_row
from edgeproof.graph.records.claims import Assessment, ClaimRecord, Gate
from edgeproof.graph.records.work import VERDICT_JSON, CheckRecord, QueuedClaim, WorkFields

LAST_EVENT = "last event"
"""The name of the value that counts the changes of label."""


@dataclass(frozen=True)
class NewVerdict:
    """A verdict that differs from the claim's last one."""

    verdict: Verdict
    assessment: Assessment
    content: str
    found: Sequence[AttestationRecord]
    """What the judges found. It replaces what they found before."""
    cause: str | None = None


@dataclass(frozen=True)
class Publication:
    """All that changes when a claim has been judged."""

    claim: ClaimRecord
    """As it is stored now, read under its lock."""
    scope: str
    gate: Gate | None
    """The gate afterwards. None gives a held claim its edge."""
    new: NewVerdict | None
    """None if the last verdict stands."""
    read: Inputs | None = None
    """None if that is not known. A verdict that was only scored again keeps the record that it had."""
    is_rescored: bool = False


@dataclass(frozen=True, kw_only=True)
class PastVerdict:
    """One entry of a claim's history."""

    at: datetime
    assessment: Assessment
    verdict: Verdict
    cause: str | None = None
    job: str | None = None


@dataclass(frozen=True, kw_only=True)
class VerdictChange:
    """A change of a claim's label, or of a protocol's conclusion. Changes are numbered from 1, without gaps."""

    event: int
    at: datetime
    claim_id: str
    subject: str
    predicate: str
    object: str
    previous: Label | None = None
    assessment: Assessment
    cause: str | None = None
    protocol: str | None = None
    previous_conclusion: EffectConclusion | None = None


def dump(verdict: Verdict) -> str:
    """Return a verdict as the JSON that is stored."""
    return VERDICT_JSON.dump_json(verdict, exclude_defaults=True).decode()


def save_checks(transaction: Transaction, judged: Sequence[tuple[CheckRecord, Verdict]]) -> None:
    """Store each check's verdict, and take the check out of the queue."""
    moves = [(life.published(check), dump(verdict)) for check, verdict in judged]
    work.move(transaction, [replace(move, fields=move.fields | {"record": record}) for move, record in moves])


def save(transaction: Transaction, publications: Sequence[Publication]) -> list[str]:
    """Store the verdicts on the claims, their edges and their histories, and move the claims on in the queue.

    Returns the ids of the verdicts that are news, which `announce` must be given in the same transaction.
    """
    now, items, shown, history = datetime.now(UTC), [], [], []
    found: list[Row] = []
    answers: dict[str, str | None] = {}
    kept = inputs.answers(transaction, [one.claim for one in publications if one.is_rescored and one.new])
    for one in publications:
        claim, move = one.claim, life.published(one.claim)
        changes: Row = {**move.fields, "judged_scope": one.scope} | ({"gate": one.gate} if one.gate else {})
        changes |= {} if one.is_rescored else inputs.properties(one.read)
        after = replace(claim, verdict_state=move.fields["verdict_state"])
        answered = one.read.answers if one.read else kept.get(claim.id)
        if new := one.new:
            verdict_id = f"{claim.id}/{now:%Y%m%dT%H%M%S.%f}"
            changes |= vars(new.assessment) | {"content": new.content, "verdict_id": verdict_id}
            after = replace(after, assessment=new.assessment, verdict_at=now)
            history.append(_entry(verdict_id, claim, new) | {"answers": answered})
            found += map(attestation_row, new.found)
        if claim.verdict_id and (new or answered):
            answers[claim.verdict_id] = None if new else answered
        shown.append(after)
        items.append(vars(move) | {"fields": changes, "delay": 0})
    if items:
        transaction.write("queue/work/move", items=items)
    writes.copy_records_to_edges(transaction, shown)
    inputs.save_answers(transaction, answers)
    if history:
        judged_before = [one.claim.id for one in publications if one.new and one.claim.assessment]
        transaction.write("claims/verdicts/replace_found", claims=judged_before, found=found)
        transaction.write("claims/verdicts/append", verdicts=history, now=now)
    # A new edge is copied from its claim, which has its `verdict_at` only now.
    writes.open_gate(transaction, [one.claim for one in publications if one.claim.gate and not one.gate])
    provenance.add_claims(transaction, [one.claim.id for one in publications])
    return [str(entry["id"]) for entry in history if _is_event(entry)]


def announce(transaction: Transaction, verdict_ids: Sequence[str]) -> None:
    """Give each verdict the next event number. Every publisher takes this one lock, so it must come last."""
    if verdict_ids:
        transaction.write("claims/verdicts/number", counter=LAST_EVENT, ids=list(verdict_ids))


def save_unchanged(database: Database, token: str, checked: Sequence[tuple[QueuedClaim, Inputs]]) -> None:
    """Take leased claims whose verdicts stand out of the queue, and record what they would read now."""

    def commit(transaction: Transaction) -> None:
        held = work.still_held(transaction, token, (claim.id for claim, _ in checked))
        kept = [(claim, read) for claim, read in checked if claim.id in held and isinstance(claim, ClaimRecord)]
        moves = [(life.unchanged(claim), cast(WorkFields, inputs.properties(read))) for claim, read in kept]
        work.move(transaction, [replace(move, fields=move.fields | more) for move, more in moves])
        answered = {claim.verdict_id: read.answers for claim, read in kept if claim.verdict_id and read.answers}
        inputs.save_answers(transaction, answered)

    if checked:
        database.transact(commit)


def _entry(verdict_id: str, record: ClaimRecord, new: NewVerdict) -> Row:
    return vars(new.assessment) | {
        "id": verdict_id,
        "claim_id": record.id,
        "subject": record.claim.subject,
        "predicate": record.claim.predicate,
        "object": record.claim.object,
        "revision": record.revision,
        "job": record.job,
        "cause": new.cause,
        "previous": record.label,
        "previous_conclusion": record.assessment and record.assessment.effect_conclusion,
        "protocol": None if record.watched else dict(record.claim.qualifiers).get("protocol"),
        "record": dump(new.verdict),
    }


def _is_event(entry: Row) -> bool:
    """Return whether a new verdict is news. A protocol's claim has one label for an increase and for a decrease."""
    is_new_conclusion = entry["protocol"] and entry["previous_conclusion"] != entry["effect_conclusion"]
    return bool(is_new_conclusion or entry["previous"] != entry["verdict"])


def current(graph: Runner, records: Iterable[ClaimRecord]) -> dict[str, Verdict]:
    """Return each claim's current verdict, by the claim's id. A claim that has none yet is left out."""
    ids = [one.verdict_id for one in records if one.verdict_id]
    rows = graph.read("claims/verdicts/get", ids=ids) if ids else []
    return {row["id"]: VERDICT_JSON.validate_json(row["record"]) for row in rows}


def sample(graph: Runner, limit: int) -> list[Verdict]:
    """Return the current verdicts of a fair sample of the claims."""
    return [VERDICT_JSON.validate_json(row["record"]) for row in graph.read("claims/verdicts/sample", limit=limit)]


def at_other_base_rates(
    database: Database, rates: Mapping[str, float], methods: Sequence[str]
) -> Iterator[tuple[str, str | None]]:
    """Stream the id and job of each claim whose verdict, by one of these methods, is not at its judge's base rate."""
    rows = database.stream(statement("claims/verdicts/at_other_base_rates"), {"rates": rates, "methods": methods})
    return ((row["id"], row["job"]) for row in rows)


def history(graph: Runner, claim_id: str) -> list[PastVerdict]:
    """Return every verdict that a claim has had, the newest first."""
    return [
        PastVerdict(
            at=entry["at"].to_native(),
            assessment=from_row(Assessment, entry),
            verdict=VERDICT_JSON.validate_json(entry["record"]),
            cause=entry.get("cause"),
            job=entry.get("job"),
        )
        for entry in (row["verdict"] for row in graph.read("claims/verdicts/history", id=claim_id))
    ]


def events(graph: Runner, after: int, limit: int) -> list[VerdictChange]:
    """Return the changes of label that are numbered above `after`, in order."""
    return [
        from_row(VerdictChange, entry, at=entry["at"].to_native(), assessment=from_row(Assessment, entry))
        for entry in (row["verdict"] for row in graph.read("claims/verdicts/events", after=after, limit=limit))
    ]


def last_event(graph: Runner) -> int:
    """Return the number of the latest change of label, or 0."""
    return int(values.get(graph, LAST_EVENT, 0))
