"""Choosing one result for each independent study, so that no person counts twice."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, get_args

from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.synthesis.estimates import people_in
from edgeproof.core.synthesis.selection.combining import combine
from edgeproof.core.synthesis.selection.differences import difference
from edgeproof.core.synthesis.selection.follow_up import TimeFrame, follow_up, main_frame
from edgeproof.core.synthesis.units import days_in

Kind = Literal["trial", "observational", "unknown", "uncontrolled", "review", "case_report", "animal", "in_vitro"]
"""The kinds of study, strongest first. Two kinds are never pooled."""
KINDS: tuple[Kind, ...] = get_args(Kind)
_FINDINGS = ("between_groups", "stated", None, "association", "uncontrolled", "subgroup")
"""Of one study's results, the one that comes first here speaks for it."""
_ANIMALS = re.compile(r"(?i)^(?:[\w/+.-]+ ){0,4}(?:rats?|mice|mouse|rabbits?|pigs?|hamsters?|dogs|monkeys|zebrafish)\b")
_PEOPLE = re.compile(r"(?i)\b(?:people|patients|adults|children|men|women|owners|workers|allergic|exposed|with)\b")


def kind_of(attestation: Attestation) -> Kind:
    design, finding, who = attestation.facts.design, attestation.finding, attestation.facts.population or ""
    if design in ("animal", "in_vitro", "review", "case_report"):
        return design
    if (animals := _ANIMALS.search(who)) and not _PEOPLE.search(animals[0]):
        return "animal"
    if finding == "uncontrolled" or (finding == "association" and design in (None, "unknown")):
        return "uncontrolled"
    if design in ("rct", "meta_analysis") and finding != "association":
        return "trial"
    return "unknown" if design in (None, "unknown") else "observational"


def _preference(one: Attestation, frame: TimeFrame) -> tuple[object, ...]:
    """Nothing here looks at the size or significance of the effect, which would bias the pool."""
    facts = one.facts
    return (
        bool(facts.impossibility),
        not one.judge,
        _FINDINGS.index(one.finding),
        not one.confirmed or (one.registered and not facts.has_numbers),
        not (one.registered and facts.has_numbers),
        not facts.has_numbers,
        facts.ci_low is None and facts.se is None and facts.intervention_total is None,
        not frame.holds(one),
        one.stratum is not None,
        -days_in(facts.duration),
        -people_in([facts]),
        0 if facts.has_numbers else -abs(one.probability - 0.5),
        (facts.duration or "", facts.dose or "", one.source, one.passage.start if one.passage else 0),
        (repr(facts), repr(one)),
    )


def one_for_each_study(attestations: Iterable[Attestation]) -> list[Attestation]:
    """Return one attestation for each study and outcome, however often the study is mentioned, in a fixed order."""
    return [chosen for chosen, _ in with_notes(attestations)]


def with_notes(attestations: Iterable[Attestation]) -> list[tuple[Attestation, str]]:
    """Return one attestation for each study and outcome, each with a note on how its results became one."""
    by_study: dict[tuple[str, str], list[Attestation]] = defaultdict(list)
    by_outcome: dict[str, list[Attestation]] = defaultdict(list)
    for attestation in attestations:
        if attestation.counts:
            by_study[attestation.study, attestation.outcome or ""].append(attestation)
            by_outcome[attestation.outcome or ""].append(attestation)
    frames = {outcome: _frame_of_strongest(found) for outcome, found in by_outcome.items()}
    return [
        _as_one(found, frames[outcome]) if len(found) > 1 else (found[0], "")
        for (_, outcome), found in sorted(by_study.items())
    ]


def _frame_of_strongest(results: Sequence[Attestation]) -> TimeFrame:
    timed = [one for one in results if follow_up(one) and not one.facts.impossibility]
    strongest = min(map(kind_of, timed), key=KINDS.index, default=None)
    return main_frame(one for one in timed if kind_of(one) == strongest)


def _as_one(results: Sequence[Attestation], frame: TimeFrame) -> tuple[Attestation, str]:
    """Combine a study's arms and strata. Its other attestations fill in what the chosen ones do not say of it."""
    ranked = sorted(set(results), key=lambda one: _preference(one, frame))
    facts, used, note = combine(ranked)
    first, others = used[0], [one for one in ranked if one not in used and not one.facts.impossibility]
    for other in others:
        is_same = other.finding in (first.finding, None) and other.direction in (first.direction, None)
        may_lend = is_same and (other.confirmed or not first.confirmed)
        facts = facts.over(other.facts if may_lend else other.facts.without_numbers())
    figures = {one.facts.only_numbers() for one in others if one.facts.has_numbers}
    unused = len(figures - {one.facts.only_numbers() for one in used} - {facts.only_numbers()})
    left = f"{unused} more of its results may be of the same people, and {'is' if unused == 1 else 'are'} not used"
    chosen = replace(first, facts=facts, confirmed=all(one.confirmed for one in used))
    return chosen, "; ".join(filter(None, (note, *_differences(used, others), left * bool(unused))))


def _differences(used: Sequence[Attestation], others: Sequence[Attestation]) -> list[str]:
    """Say where a study's papers give other numbers than its record. Of several doses, each needs only one match."""
    found = []
    for paper in (one for one in others if used[0].registered and not one.registered and one.finding != "subgroup"):
        said = [difference(own.facts, paper.facts, paper.source, own.source) for own in used]
        if all(said) and (len(used) == 1 or paper.arm or paper.facts.dose):
            sizes = [abs((own.facts.size or 0) - (paper.facts.size or 0)) for own in used]
            found.append(f"its reports differ: {said[sizes.index(min(sizes))]}, which is used")
    return list(dict.fromkeys(found))


def counted_in(studies: Sequence[Attestation]) -> dict[str, str]:
    """Return, for each study whose people another already counts, the source of that other.

    A meta-analysis stands for its trials, and for a narrower one that overlaps it. One that gives no numbers
    yields to trials of its own that do.
    """
    with_numbers = {one.study: one.source for one in studies if one.facts.has_numbers}
    holders: dict[str, str] = {}
    covered: dict[str, str] = {}
    for one in sorted(studies, key=lambda one: (-len(one.includes), one.study)):
        names = (one.study, *one.includes)
        known = holders if one.facts.has_numbers or not one.includes else with_numbers | holders
        if holder := next((known[name] for name in names if name in known), None):
            covered[one.study] = holder
        else:
            holders |= dict.fromkeys(names, one.source)
    return covered
