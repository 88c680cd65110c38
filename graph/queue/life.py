"""A claim's life, as a table of transitions. docs/claim-life.md draws it.

Callers say what happened, and the table says where the claim goes. Checks and batches use the same transitions to
fail, pause and resume, but have no verdict state.
"""

from dataclasses import dataclass
from typing import Literal

from edgeproof.graph.records.claims import ClaimRecord, Gate
from edgeproof.graph.records.work import MODEL_LANES, Lane, Move, QueuedClaim, VerdictState, WorkFields

Place = Literal["new", "model", "consult", "copy", "settled", "paused", "failed", "resume"]
"""`model` is the lane live, soon or bulk, `settled` is no lane, and `resume` is the lane where the work stopped."""
Step = Literal["fetch", "judge", "consult", "score", "rescore"]
"""What the next worker is to do with an unfinished verdict."""
Event = Literal[
    "stated", "requeued", "rescored", "needs a search", "needs a chat model", "handed back", "consulted", "published",
    "published, watched", "copied", "budget spent", "given up", "given up, watched", "failure copied",
    "copy given up", "put back", "copy put back", "recheck asked", "found unchanged",
]  # fmt: skip
GateEvent = Literal["accepted", "refused", "accepted by review", "released"]


@dataclass(frozen=True)
class Transition:
    start: tuple[Place, ...]
    end: Place
    state: VerdictState | None = None
    """The claim's verdict state afterwards. None leaves it as it is."""
    step: Step | None = None


_JUDGING: tuple[Place, ...] = ("model", "consult", "paused")
TRANSITIONS: dict[Event, Transition] = {
    "stated": Transition(("new",), "model", "pending"),
    "requeued": Transition((*_JUDGING, "copy", "settled", "failed"), "model", "pending"),
    "rescored": Transition(("settled", "copy"), "model", step="rescore"),
    "recheck asked": Transition(("settled",), "model"),
    "found unchanged": Transition(("model",), "settled"),
    "needs a search": Transition(("model",), "consult", step="fetch"),
    "needs a chat model": Transition(("model",), "consult", step="consult"),
    "handed back": Transition(("consult",), "model", step="judge"),
    "consulted": Transition(("consult",), "model", step="score"),
    "published": Transition(("model",), "settled", "done"),
    "published, watched": Transition(("model",), "copy", "done"),
    "copied": Transition(("copy",), "settled"),
    "budget spent": Transition(("consult",), "paused"),
    "given up": Transition(_JUDGING, "failed", "failed"),
    "given up, watched": Transition(_JUDGING, "copy", "failed"),
    "failure copied": Transition(("copy",), "failed"),
    "copy given up": Transition(("copy",), "failed"),
    "put back": Transition(("paused", "failed"), "resume", "pending"),
    "copy put back": Transition(("failed",), "copy"),
}
GATE: dict[tuple[Gate, GateEvent], Gate | None] = {
    ("quarantine", "accepted"): None,
    ("quarantine", "accepted by review"): None,
    ("quarantine", "refused"): "quarantined",
    ("quarantine", "released"): None,
    ("quarantined", "accepted by review"): None,
    ("quarantined", "released"): None,
    ("reject", "accepted"): None,
    ("reject", "accepted by review"): None,
    ("reject", "refused"): "rejected",
}
"""The gate after an event. None means that the claim gets its edge. A pair that is not listed changes nothing."""
_FINISHED: WorkFields = {"drafts": None, "error": None, "recheck": None}


def gate_after(gate: Gate | None, event: GateEvent) -> Gate | None:
    """Return a claim's gate after an event, or None if it is open."""
    return GATE.get((gate, event), gate) if gate else None


def _move(event: Event, item: QueuedClaim, changes: WorkFields, home: Lane | None = None) -> Move:
    """Return the move that the table gives for an event. `home` is the model lane that the work belongs to."""
    transition = TRANSITIONS[event]
    if isinstance(item, ClaimRecord):
        if (place := "model" if item.lane in MODEL_LANES else item.lane or "settled") not in transition.start:
            raise ValueError(f"Claim {item.id} is in {place}, where {event!r} cannot happen.")
        if transition.state:
            changes["verdict_state"] = transition.state
    match transition.end:
        case "model":
            return Move(item.id, home, changes)
        case "resume":
            return Move(item.id, item.resume, changes)
        case "new" | "settled":
            return Move(item.id, None, changes)
        case lane:
            return Move(item.id, lane, changes)


def handed_on(item: QueuedClaim, step: Step, draft: str, home: Lane) -> Move:
    """Send an unfinished verdict to the worker that does its next step."""
    event = next(event for event, transition in TRANSITIONS.items() if transition.step == step)
    changes: WorkFields = {"drafts": draft}
    if isinstance(item, ClaimRecord) and item.recheck:  # The check has found that its verdict may not stand.
        changes["verdict_state"] = "pending"
    return _move(event, item, changes, home)


def published(item: QueuedClaim) -> Move:
    """End the work on a verdict. A watched claim still has to be copied to the user's edges."""
    watched = isinstance(item, ClaimRecord) and item.watched
    return _move("published, watched" if watched else "published", item, _FINISHED.copy())


def unchanged(claim: QueuedClaim) -> Move:
    """End the check of a claim whose verdict would read what it read before."""
    return _move("found unchanged", claim, _FINISHED.copy())


def copied(claim: ClaimRecord) -> Move:
    """Move a watched claim on, now that the user's edges show its state."""
    return _move("failure copied" if claim.verdict_state == "failed" else "copied", claim, {})


def paused(item: QueuedClaim) -> Move:
    """Hold work until its job has a new budget."""
    return _move("budget spent", item, {"resume": item.lane})


def given_up(item: QueuedClaim, cause: str) -> Move:
    """Set work aside as failed. A claim keeps the verdict that it had."""
    event: Event = "given up"
    if item.lane == "copy":
        event = "copy given up"
    elif isinstance(item, ClaimRecord) and item.watched:
        event = "given up, watched"
    return _move(event, item, {"error": cause, "resume": item.resume if item.lane == "paused" else item.lane})


def put_back(item: QueuedClaim) -> Move:
    """Return paused or failed work to the lane in which it stopped."""
    return _move("copy put back" if item.resume == "copy" else "put back", item, {"error": None, "resume": None})


def postponed(item: QueuedClaim, cause: str, seconds: float) -> Move:
    """Leave work in its lane, to be tried again after a pause."""
    return Move(item.id, item.lane, {"error": cause}, seconds, item.attempts)


def not_started(item: QueuedClaim, lane: Lane | None = None) -> Move:
    """Give leased work its old place in its lane, or in another. The lease does not count as an attempt."""
    return Move(item.id, lane or item.lane, due=item.was_due, attempts=item.attempts - 1)
