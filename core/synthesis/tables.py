"""The studies of some syntheses as the tables that RevMan and netmeta take. `ingest` reads both back."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from edgeproof.core.domain.claim import ANALYSIS, Claim
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.measure import AUTOMATIC, Measure, Pooling
from edgeproof.core.domain.study import ARMS, StudyFacts
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.estimates import Scale, cells_of, estimate_on
from edgeproof.core.synthesis.pooling import rare
from edgeproof.core.synthesis.pooling.methods import asked_by
from edgeproof.core.synthesis.wording import study_name

Cells = dict[str, Any]
_OF_EVENTS, _OF_MEANS = ("RR", "OR", "RD"), ("MD", "SMD")
_MEASURES: dict[Measure, str] = {
    **{"RR": "Risk Ratio", "OR": "Odds Ratio", "HR": "Hazard Ratio", "IRR": "Rate Ratio", "ROM": "Ratio of Means"},
    **{"RD": "Risk Difference", "MD": "Mean Difference", "SMD": "Std. Mean Difference", "GEN": "Generic"},
}
_REVMAN_ARMS = [f"{side} {name}" for side in ("Experimental", "Control") for name in ("cases", "N", "mean", "SD")]
_OURS = ("source", "design", "risk_of_bias", "participants", "pooling", "review_analysis")
"""What neither tool has a column for, and `ingest` needs to give the same result."""
_REVMAN = (
    *("Analysis group", "Analysis number", "Analysis name", "Subgroup", "Applicability", "Study", "Study year"),
    *("GIV Mean", "GIV SE", *(_REVMAN_ARMS[side + at] for side in (0, 4) for at in (2, 3, 0, 1)), "O-E", "Variance"),
    *("Analysis group name", "Data type", "Log-scale data", "Experimental group label", "Control group label"),
    *("Statistical method", "Effect measure", "Unit of effect measure", "Analysis model", "Heterogeneity estimator"),
    *("CI method", *_OURS),
)
_NETMETA_ARM = ("event", "n", "mean", "sd")
_NETMETA_ARMS = [f"{name}{number}" for number in (1, 2) for name in _NETMETA_ARM]
_NETMETA_SHARED = ("outcome", "sm", "unit", "year", "peto", *_OURS)


@dataclass(frozen=True)
class _Analysis:
    claim: Claim
    outcome: str
    synthesis: Synthesis
    scale: Scale

    @property
    def pooling(self) -> Pooling | None:
        return asked_by(self.synthesis.entries)

    def arms(self) -> list[Cells] | None:
        """Return each study's arms, or None unless they alone give every effect that was pooled."""
        measure, pooling, found = self.scale.measure, str(self.pooling or AUTOMATIC), []
        names = [n for n in ARMS if not n.endswith(("_mean", "_sd") if measure in _OF_EVENTS else "_events")]
        for study in self.synthesis.behind_effect:
            found.append(arms := {name: getattr(study.facts, name) for name in names})
            alone = StudyFacts(measure=measure, peto=study.facts.peto, pooling=pooling, **arms)
            if estimate_on(Scale(measure), alone, "") != study.estimate:
                return None
        return found if measure in (*_OF_EVENTS, *_OF_MEANS) else None

    def studies(self) -> Iterator[tuple[Study, Cells]]:
        """Yield each study with its arms' figures, or where those will not do for all, with their sizes alone."""
        if arms := self.arms():
            yield from zip(self.synthesis.behind_effect, arms, strict=True)
            return
        for study in self.synthesis.playing("pooled"):
            sizes = (name for name in ARMS if name.endswith("_total") and not study.facts.crossover)
            yield study, {name: getattr(study.facts, name) for name in sizes}

    def about(self, study: Study) -> Cells:
        facts, source = study.facts, study.attestation.source
        own = (source, facts.design or "unknown", facts.risk_of_bias, facts.size, str(self.pooling or AUTOMATIC))
        return dict(zip(_OURS, (*own, dict(self.claim.qualifiers).get(ANALYSIS)), strict=True))


def _analyses(found: Iterable[tuple[Claim, Synthesis]]) -> list[_Analysis]:
    """Return what has studies with figures. Outcomes or times that were weighed apart are an analysis each."""
    analyses = []
    for claim, whole in found:
        for part in whole.others if whole.conclusion == "by_outcome" else (whole,):
            outcome = part.measured_when if part is not whole else part.outcome or claim.object
            facts = next((study.facts for study in part.behind_effect if cells_of(study.facts)), None)
            scale = part.scale or (facts and facts.known_measure and Scale(facts.known_measure))
            analyses += [_Analysis(claim, outcome, part, scale)] if scale and part.behind_effect else []
    return analyses


def _labels(analyses: Sequence[_Analysis]) -> dict[str, str]:
    """Return a name for each source, which no other has."""
    names = {s.attestation.source: study_name(s.attestation) for one in analyses for s in one.synthesis.behind_effect}
    counts = Counter(names.values())
    return {source: name if counts[name] == 1 else f"{name} ({source})" for source, name in names.items()}


def _effect(study: Study) -> tuple[float | None, float | None]:
    return (study.estimate.value, math.sqrt(study.estimate.variance)) if study.estimate else (None, None)


def _table(columns: Sequence[str], rows: Iterable[Cells]) -> list[Sequence[Any]]:
    return [columns, *(list(map(cells.get, columns)) for cells in rows)]


def _revman_settings(one: _Analysis, has_arms: bool) -> Cells:
    """Return the settings under which RevMan pools an analysis as it was pooled here, or most nearly so."""
    pool, measure = one.synthesis.pool, one.scale.measure
    is_peto = has_arms and measure == "OR" and all(study.facts.peto for study in one.synthesis.behind_effect)
    if not (pooling := one.pooling):
        is_rare = has_arms and pool and (pool.method or "").startswith(rare.METHOD)
        tau = None if not pool or pool.method or is_peto else "REML"
        pooling = Pooling("M-H" if is_rare else "IV", tau, bool(pool and pool.uses_hartung_knapp))  # type: ignore[arg-type]
    data_type = "Dichotomous" if measure in _OF_EVENTS else "Continuous"
    return {
        "Analysis name": one.outcome,
        "Applicability": "SUBGROUP_AND_OVERALL",
        "Data type": data_type if has_arms else "Generic inverse variance",
        "Log-scale data": one.scale.is_ratio,
        "Statistical method": "PETO" if is_peto else "MH" if has_arms and pooling.method == "M-H" else "IV",
        "Effect measure": "Peto Odds Ratio" if is_peto else _MEASURES[measure],
        "Unit of effect measure": one.scale.unit,
        "Analysis model": "Random effects" if pooling.tau else "Fixed effect",
        "Heterogeneity estimator": pooling.tau,
        "CI method": "HKSJ" if pooling.hartung_knapp else "Wald",
    }


def for_revman(found: Iterable[tuple[Claim, Synthesis]]) -> list[Sequence[Any]]:
    """Return a data package's rows, one for each study and analysis, with the analyses' settings beside them."""
    analyses, rows = _analyses(found), []
    labels, groups, numbers = _labels(analyses), dict[tuple[str, str], int](), Counter[int]()
    for one in analyses:
        sides = one.claim.subject, one.claim.active_comparator or "Control"
        numbers[group := groups.setdefault(sides, len(groups) + 1)] += 1
        has_arms = bool(one.arms())
        settings = _revman_settings(one, has_arms) | {"Analysis group": group, "Analysis number": numbers[group]}
        settings |= {"Experimental group label": sides[0], "Control group label": sides[1]}
        for study, arms in one.studies():
            cells: Cells = {"Study": labels[study.attestation.source], "Study year": study.facts.year}
            cells |= dict(zip(_REVMAN_ARMS, map(arms.get, ARMS), strict=True))
            cells |= {} if has_arms else dict(zip(("GIV Mean", "GIV SE"), _effect(study), strict=True))
            rows.append(settings | {"Analysis group name": " versus ".join(sides)} | cells | one.about(study))
    return _table(_REVMAN, sorted(rows, key=lambda row: (row["Analysis group"], row["Analysis number"])))


def _own_control(study: Study) -> str | None:
    """Return a control's name, if a table of arms gave it. The controls of other sources are not told apart."""
    return study.attestation.control if study.facts.comparator_arm else None


def _pairs(analyses: Sequence[_Analysis]) -> Iterator[Cells]:
    labels = _labels(analyses)
    controlled = (one for one in analyses if not one.claim.active_comparator)
    controls = Counter(filter(None, (_own_control(s) for one in controlled for s in one.synthesis.behind_effect)))
    usual = next((name for name, _ in controls.most_common()), "control")
    for one in analyses:
        for study, arms in one.studies():
            against = one.claim.active_comparator or _own_control(study) or usual
            cells = {"studlab": labels[study.attestation.source], "treat1": one.claim.subject, "treat2": against}
            cells |= dict(zip(("TE", "seTE", *_NETMETA_ARMS), (*_effect(study), *map(arms.get, ARMS)), strict=True))  # type: ignore[arg-type]
            shared = (one.outcome, one.scale.measure, one.scale.unit, study.facts.year, study.facts.peto)
            yield cells | dict(zip(_NETMETA_SHARED, shared, strict=False)) | one.about(study)


def _one_row_an_arm(pairs: Sequence[Cells]) -> list[Cells] | None:
    """Return each trial's arms, or None unless every pair has both its arms and all agree on their figures."""
    trials: dict[tuple[str, str], tuple[Cells, dict[str, Cells]]] = {}
    for pair in pairs:
        shared = {name: pair[name] for name in ("studlab", *_NETMETA_SHARED) if name != "participants"}
        first, arms = trials.setdefault((pair["outcome"], pair["source"]), (shared, {}))
        for number in (1, 2):
            arm = {name: pair[f"{name}{number}"] for name in ("treat", *_NETMETA_ARM)}
            known = arms.setdefault(normalise(arm["treat"]), arm)
            has_figures = arm["event"] is not None or arm["mean"] is not None
            if not has_figures or first != shared or any(known[name] != arm[name] for name in _NETMETA_ARM):
                return None
    return [shared | arm for shared, arms in trials.values() for arm in arms.values()]


def for_netmeta(found: Iterable[tuple[Claim, Synthesis]]) -> list[Sequence[Any]]:
    """Return a row for each arm, which netmeta's `pairwise` takes, or if some study has no arms, one for each pair."""
    pairs = list(_pairs(_analyses(found)))
    rows = _one_row_an_arm(pairs) or pairs
    names = ("studlab", "treat", *_NETMETA_ARM, "treat1", "treat2", "TE", "seTE", *_NETMETA_ARMS, *_NETMETA_SHARED)
    # netmeta finds columns by their names, and fails on one that is empty.
    return _table([name for name in names if any(row.get(name) is not None for row in rows)], rows)
