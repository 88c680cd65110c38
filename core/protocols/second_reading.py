"""An agent as a second reader: what its answer must show, and what it does to a cell. It never confirms one."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.study import ARMS, StudyFacts
from edgeproof.core.domain.verdict import Attestation, Stance
from edgeproof.core.protocols.cells import MOST_CANDIDATES, proposed
from edgeproof.core.protocols.records import Candidate, Cell, SecondReader
from edgeproof.core.trials.chat.merging import surer
from edgeproof.core.trials.figures import plain
from edgeproof.core.trials.matching.acceptance import UNSURE

_SETTLED_BY_AGREEMENT = (UNSURE, "It is not clear", "What was measured is")
"""How the doubts begin that are about which figures are meant. One about the figures themselves, such as that the
paper contradicts them or that they are of another time, stands whoever agrees."""
_FIGURES = (*(name for name in ARMS if not name.endswith("_total")), "estimate", "ci_low", "ci_high")
_TOTALS = tuple(name for name in ARMS if name.endswith("_total"))
_ROUNDING = 0.005
"""Two readings of one figure differ by no more than this share, as when one is worked out from a standard error."""
_STANCES: dict[str | None, Stance] = {"increases": "supports", "decreases": "supports", "has_no_effect_on": "refutes"}


def _sizes_in(text: str) -> set[float]:
    """Return the size of every number in a text. A comma may group digits, mark decimals or part two numbers."""
    text = plain(text)
    readings = (text, re.sub(r"(?<=\d)[, ](?=\d{3}(?!\d))", "", text), re.sub(r"(?<=\d),(?=\d)", ".", text))
    return {float(found) for one in readings for found in re.findall(r"\d*\.?\d+", one)}


def check_printed(values: Mapping[str, object], quote: str, paper: str) -> None:
    """Raise InputError unless the quote prints each number. An arm's size may be anywhere in the paper."""
    for name, value in values.items():
        if isinstance(value, int | float) and not isinstance(value, bool):
            is_size = name in _TOTALS
            if abs(value) not in _sizes_in(paper if is_size else quote):
                raise InputError(
                    f"{name} is {value:g}, which the {'paper' if is_size else 'quote'} does not print. "
                    "Give only numbers as they are printed, or the cells of a table."
                )


def _same_numbers(ours: StudyFacts, theirs: StudyFacts) -> bool | None:
    """Return whether two readings have the same numbers, or None if they have no figure of the same kind."""
    pairs = {name: (vars(ours)[name], vars(theirs)[name]) for name in (*_FIGURES, *_TOTALS)}
    shared = {name: pair for name, pair in pairs.items() if None not in pair}
    if shared.keys().isdisjoint(_FIGURES):
        return None
    # A count is exact: 1,000 and 1,004 are two readings.
    return all(
        math.isclose(*pair, rel_tol=0 if name.endswith(("_events", "_total")) else _ROUNDING)
        for name, pair in shared.items()
    )


def agreement(ours: Candidate, theirs: Candidate) -> bool | None:
    """Return whether two readings agree, or None if they may be two ways of giving one result.

    Of several doses against one control, it is enough to agree on one.
    """
    found = {_same_numbers(one, theirs.numbers) for one in (ours.numbers, *(a.facts for a in ours.attestations))}
    if found != {None}:
        return True in found
    if ours.direction and theirs.direction and ours.direction != theirs.direction:
        return False
    in_words = not (ours.numbers.has_numbers or theirs.numbers.has_numbers)
    return True if in_words and ours.direction and ours.direction == theirs.direction else None


def _counted(one: Attestation) -> Attestation:
    stance = _STANCES.get(one.direction, "neutral")
    sure = surer(max(one.probability, 1 - one.probability))
    probability = {"supports": sure, "refutes": 1 - sure}.get(stance, 0.5)
    return replace(
        one, stance=stance, probability=probability, proposed=False, doubt=None, inconclusive=not one.direction
    )


def _can_be_accepted(candidate: Candidate) -> bool:
    return all(
        (one.doubt or UNSURE).startswith(_SETTLED_BY_AGREEMENT) and one.finding not in ("uncontrolled", "association")
        for one in candidate.attestations
    )


def with_second_reading(cell: Cell, agent: str, theirs: Candidate | None) -> Cell:
    """Return a cell after an agent's answer. None is the answer that the paper does not report the outcome.

    Agreement with our first candidate makes the cell accepted. Disagreement makes it proposed, with both readings.
    """
    if cell.state == "confirmed" or cell.decided_by:
        return cell
    ours = cell.shown
    agrees = agreement(ours, theirs) if ours and theirs else ours is theirs
    cell = replace(cell, second_reader=SecondReader(agent, agrees))
    if agrees and ours and cell.state == "proposed" and _can_be_accepted(ours):
        first = replace(ours, attestations=tuple(map(_counted, ours.attestations)), doubt=None)
        return replace(cell, state="accepted", candidates=(first, *cell.candidates[1:]), note=None)
    if agrees:
        return cell
    others = list(cell.candidates[1:])
    if theirs:
        same = next((one for one in others if agreement(one, theirs)), None)
        offered = proposed(replace(same or theirs, doubt=None), f"It is what {agent} read.")
        others = [offered, *(one for one in others if one is not same)]
    if not ours:
        return replace(cell, state="proposed", candidates=tuple(others), note=f"Only {agent} found it.")
    if agrees is None:
        return replace(cell, candidates=(ours, *others)[:MOST_CANDIDATES])
    said = f"The second reader, {agent}, {'read it differently' if theirs else 'did not find it in the paper'}."
    candidates = (proposed(ours, said), *others)[:MOST_CANDIDATES]
    return replace(cell, state="proposed", candidates=candidates, note=f"{said} {ours.doubt or ''}".strip())
