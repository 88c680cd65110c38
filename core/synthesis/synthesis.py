"""Choosing the results that bear on one question, and pooling them.

1. Take one result for each independent study, of one outcome and time, and of the strongest kind present.
2. Pool those that give an effect.
3. Hand the pool to `reading_off`, which concludes.
"""

import math
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cachetools import LRUCache, cached

from edgeproof.core.domain.study import StudyFacts, unknown_measure
from edgeproof.core.domain.verdict import Attestation, Question, Verdict
from edgeproof.core.synthesis import estimates
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.directions import Sign, direction_of
from edgeproof.core.synthesis.estimates import Scale, Z, cells_of, estimate_on, own_scale, people_in
from edgeproof.core.synthesis.pooling.methods import pool_studies
from edgeproof.core.synthesis.pooling.scales import are_mostly_changes, best_scale
from edgeproof.core.synthesis.reading_off import concluded
from edgeproof.core.synthesis.selection import clusters
from edgeproof.core.synthesis.selection.follow_up import main_frame, span
from edgeproof.core.synthesis.selection.independence import KINDS, Kind, counted_in, kind_of, with_notes

_OPEN = ("inconclusive", "conflicting")
_BY_SPREAD = ("SMD", "ROM")
"""A change has another spread, and another mean, than a final value (Cochrane Handbook, section 10.5.2)."""
PROPOSED = "it is only proposed, and counts once a person confirms it"
REMEMBERED = 10_000
"""Studies in the latest syntheses. A verdict's label, score and edge all take theirs from the one that is kept."""


def _size(synthesis: Synthesis) -> int:
    return 1 + len(synthesis.studies) + len(synthesis.proposed)


def synthesise(attestations: Iterable[Attestation], question: Question) -> Synthesis:
    """Weigh the attestations on one claim. Their order and their repeats make no difference."""
    return _synthesised(frozenset(found := tuple(attestations)), question, found)


@cached(LRUCache(REMEMBERED, _size), key=lambda held, question, _: (held, question), lock=threading.Lock())
def _synthesised(held: frozenset[Attestation], question: Question, found: Sequence[Attestation]) -> Synthesis:
    offered = sorted({one for one in found if one.proposed}, key=lambda one: (one.study, -one.probability, repr(one)))
    return replace(_weighed(found, question), proposed=tuple(Study(one, "left out", PROPOSED) for one in offered))


def _weighed(attestations: Iterable[Attestation], question: Question) -> Synthesis:
    by_outcome: dict[str | None, list[Study]] = defaultdict(list)
    for attestation, note in with_notes(attestations):
        by_outcome[attestation.outcome].append(_study(attestation, note, attestation.outcome or question.outcome))
    parts = [_of_one_outcome(found, question, outcome) for outcome, found in by_outcome.items()]
    first, *others = sorted(parts, key=_precedence) or [Synthesis(question)]
    apart = [
        Study(study.attestation, "left out", f"it measured {part.outcome or question.outcome}")
        for part in others
        for study in part.studies
    ]
    first = replace(first, studies=(*first.studies, *apart), others=tuple(others))
    peers = {part.conclusion for part in others if part.kind == first.kind} - {"no_result"}
    if first.outcome and peers - {first.conclusion} and (peers | {first.conclusion}) - {"trivial", "inconclusive"}:
        return _undecided(first, others)
    return _undecided(first, first.other_times) if _depends_on_time(first) else first


def _undecided(first: Synthesis, others: Sequence[Synthesis]) -> Synthesis:
    alone = replace(first, others=())
    return replace(first, conclusion="by_outcome", effect=None, outcome=None, time=None, others=(alone, *others))


def _depends_on_time(first: Synthesis) -> bool:
    """Return whether another time shows an effect that this one rules out. An effect that only fades is still one."""
    shown = {part.conclusion for part in first.other_times} & {"increases", "decreases"}
    is_open = {"increases": first.bounds.important_rise, "decreases": first.bounds.important_fall}
    return any(side != first.conclusion and not (first.conclusion in _OPEN and is_open[side]) for side in shown)


def synthesis_of(verdict: Verdict) -> Synthesis:
    """Return the synthesis behind a verdict. It is not stored, since it follows from what is."""
    return synthesise(verdict.attestations, verdict.question)


def _precedence(part: Synthesis) -> tuple[object, ...]:
    strength = (*KINDS, None).index(part.kind)
    size = (-len(part.counted), -people_in(study.facts for study in part.counted))
    return part.conclusion == "no_result", strength, part.outcome is not None, size, part.outcome or ""


def _of_one_outcome(studies: Sequence[Study], question: Question, outcome: str | None) -> Synthesis:
    usable = [study for study in studies if study.role != "left out"]
    if not usable:
        return Synthesis(question, tuple(studies), outcome=outcome)
    with_results = [study for study in usable if study.sign]
    described = [study for study in usable if study.facts.describes_a_study]
    kind = min((kind_of(study.attestation) for study in with_results or described or usable), key=KINDS.index)
    covered = counted_in([study.attestation for study in usable if kind_of(study.attestation) == kind])
    studies = [_unless_left_out(study, kind, covered) for study in studies]
    whole = Synthesis(question, tuple(studies), kind, outcome)
    frames = _by_time([study for study in studies if _has_a_result(study)])
    if len(frames) < 2 or question.of_protocol:
        return _pooled(whole)
    main, *others = (replace(whole, studies=tuple(one), time=span(s.attestation for s in one)) for one in frames)
    apart = {study.attestation.study for part in others for study in part.studies}
    studies = [_at_another_time(study, main) if study.attestation.study in apart else study for study in studies]
    return _pooled(replace(main, studies=tuple(studies), other_times=tuple(map(_pooled, others))))


def _by_time(studies: Sequence[Study]) -> list[list[Study]]:
    """Return the studies by time frame, the main one first."""
    if not studies:
        return []
    frame = main_frame(study.attestation for study in studies)
    held = [study for study in studies if frame.holds(study.attestation)]
    return [held, *_by_time([study for study in studies if not frame.holds(study.attestation)])]


def _at_another_time(study: Study, main: Synthesis) -> Study:
    return replace(study, role="left out", note=f"its follow-up ({study.facts.duration}) is unlike {main.time}")


def _pooled(found: Synthesis) -> Synthesis:
    """Pool the studies that count, and conclude."""
    name, results = found.measured, [study.facts for study in found.studies if _has_a_result(study)]
    scale = best_scale(results, name, found.question.measures)
    changes = are_mostly_changes(results, scale, name) if scale and scale.measure in _BY_SPREAD else None
    studies = [_pooled_on(scale, study, name, changes) if _has_a_result(study) else study for study in found.studies]
    found = replace(found, studies=tuple(studies), scale=scale)
    if scale and found.entries:
        found = replace(found, pool=pool_studies(scale, found.entries, found.question.fixed_effect))
    return concluded(found)


def _has_a_result(study: Study) -> bool:
    return study.role == "direction"


def _study(attestation: Attestation, note: str, outcome: str) -> Study:
    facts = attestation.facts
    if impossible := facts.impossibility:
        return Study(attestation, "left out", impossible)
    if sign := _sign(attestation, outcome):
        return Study(attestation, "direction", note, sign=sign)
    return Study(attestation, "no result", unknown_measure(facts) or "it gives no result that can be weighed")


def _is_uniform(facts: StudyFacts) -> bool:
    cells = cells_of(facts)
    return cells.is_uniform if cells else facts.intervention_events == facts.comparator_events == 0


def _sign(attestation: Attestation, outcome: str) -> Sign | None:
    """Return what a study's numbers, or else its words, say of its z statistic."""
    facts, direction = attestation.facts, attestation.direction if attestation.judge else None
    scale = own_scale(facts)
    if scale and (own := estimate_on(scale, facts, outcome)):
        return Sign(direction_of(own.z), facts.size, own.z)
    if _is_uniform(facts):
        return Sign("has_no_effect_on", facts.size)
    if facts.direction:
        return Sign(facts.direction, facts.size)
    if facts.p_value is not None and not unknown_measure(facts):
        side = estimates.point(facts) or {"increases": 1, "decreases": -1}.get(direction or "", 0)
        z = math.copysign(estimates.critical(None, facts.p_value) if facts.p_value else 2 * Z, side)
        if side and direction:
            return Sign(direction_of(z), facts.size, z)
    return Sign(direction, facts.size) if direction else None


def _unless_left_out(study: Study, kind: Kind, covered: dict[str, str]) -> Study:
    if study.role == "left out":
        return study
    if (own := kind_of(study.attestation)) != kind:
        weaker = KINDS.index(own) > KINDS.index(kind)
        note = f"it is of a weaker kind ({own.replace('_', ' ')})" if weaker else study.note
        return replace(study, role="left out", note=note)
    if holder := covered.get(study.attestation.study):
        return replace(study, role="left out", note=f"its people are counted in {holder}", counted_in=holder)
    return study


def _pooled_on(scale: Scale | None, study: Study, outcome: str, changes: bool | None) -> Study:
    """Put a study on the scale, or say why not. `changes` is set where changes and final values must not mix."""
    facts = study.facts
    if scale and (estimate := estimate_on(scale, facts, outcome)):
        if changes not in (None, bool(facts.change)):
            kinds = ("final values", "changes from baseline")
            return replace(
                study, note=f"its {kinds[not changes]} do not mix with {kinds[bool(changes)]} in an {scale.measure}"
            )
        notes = study.note, _on_clusters(facts, scale)
        return replace(study, role="pooled", estimate=estimate, note="; ".join(filter(None, notes)))
    if _is_uniform(facts):
        who = "everybody" if facts.intervention_events else "nobody"
        return replace(study, role="no result", note=f"not estimable: {who} in either arm had the event")
    if (own := own_scale(facts)) and estimate_on(own, facts, outcome):
        return replace(study, note=f"its {own.measure}{f' in {own.unit}' if own.unit else ''} does not convert")
    return replace(study, note="it gives no effect with an interval")


def _on_clusters(facts: StudyFacts, scale: Scale) -> str:
    if not facts.cluster:
        return ""
    analysed = estimates.as_analysed(facts)
    if analysed and facts.known_measure == scale.measure:
        return "it randomised clusters, so its own estimate is used"
    is_implied = analysed and estimates.from_arms(facts.known_measure or "GEN", facts)
    allowed = f"it randomised clusters, so a design effect of {estimates.inflation(facts):.3g} is allowed for"
    return ", ".join(filter(None, (allowed, "" if is_implied else clusters.assumptions(facts))))
