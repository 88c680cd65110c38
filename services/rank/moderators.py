"""What a claim's studies may differ in: their facts, and the other columns of their rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self, cast, get_args

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import source_name
from edgeproof.core.domain.study import ARMS, NUMBERS, StudyFacts
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.formats.rows.records import column_key
from edgeproof.core.synthesis import sensitivity
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.moderators import MODERATORS, Regression, regress
from edgeproof.core.synthesis.sensitivity import Grouping, Subgroup
from edgeproof.graph import documents
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Runner
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.records.claims import ClaimRecord

_FACTS = tuple(name for name in StudyFacts.__dataclass_fields__ if name not in (*NUMBERS, "author", "citation"))


def _rows_by_source(graph: Runner, record: ClaimRecord) -> dict[str, list[AttestationRecord]]:
    """Return the rows with other columns that bear on a claim, under each name that a verdict may cite them by."""
    rows = [one for one in lookup.stated_on(graph, [record.topic]).get(record.topic, ()) if one.attributes]
    stored = documents.resolve(graph, {one.source for one in rows if one.source}) if rows else {}
    found = defaultdict(list)
    for row in rows:
        cited = stored[row.source].documents if row.source in stored else ()
        for name in {source_name(row.source or f"{row.file}:{row.line}"), *(source_name(one.id) for one in cited)}:
            found[name].append(row)
    return found


def _columns(result: Attestation, rows: Sequence[AttestationRecord]) -> dict[str, str]:
    """Return a study's other columns, from the row of its result, or else those that all its rows agree on."""

    def figures(facts: StudyFacts) -> list[object]:
        return [getattr(facts, name) for name in ("estimate", *ARMS)]

    values = defaultdict(set)
    for row in [one for one in rows if figures(one.facts) == figures(result.facts)] or rows:
        for name, value in row.other_columns.items():
            if value is not None and (text := str(value).strip()):
                values[column_key(name)].add(text)
    return {name: own.pop() for name, own in values.items() if len(own) == 1}


@dataclass(frozen=True)
class Moderators:
    synthesis: Synthesis
    values: Mapping[str, Mapping[str, str]]
    """By moderator, the value of each pooled study that has one."""

    @classmethod
    def of(cls, graph: Runner, record: ClaimRecord, synthesis: Synthesis) -> Self:
        pooled = synthesis.playing("pooled")
        rows = _rows_by_source(graph, record) if pooled else {}
        values: dict[str, dict[str, str]] = defaultdict(dict)
        for one in (study.attestation for study in pooled):
            facts = {name: str(value) for name, value in one.facts.stated().items() if name in _FACTS}
            for name, value in (_columns(one, rows.get(source_name(one.source), ())) | facts).items():
                values[name][one.study] = value
        return cls(synthesis, dict(values))

    @property
    def varying(self) -> list[str]:
        return sorted(name for name, own in self.values.items() if len(set(own.values())) > 1)

    def _key(self, name: str) -> str:
        """Return a moderator's name as it is stored, or raise InputError with those that there are."""
        if (key := column_key(name)) in self.values or key in get_args(Grouping):
            return key
        if not self.synthesis.pool:
            raise InputError("No study of this claim gives an effect with an interval, so no moderator can be tested.")
        others = f"They differ in: {', '.join(self.varying)}." if self.varying else "They differ in nothing else."
        raise InputError(f"No pooled study of this claim has a fact or a column named {name}. {others}")

    def subgroups(self, name: str) -> tuple[list[Subgroup], float | None]:
        key = self._key(name)
        return sensitivity.subgroups(
            self.synthesis, cast(Grouping, key) if key in get_args(Grouping) else self.values[key]
        )

    def regression(self, name: str) -> Regression:
        key = self._key(name)
        return regress(self.synthesis, key if key in MODERATORS else self.values.get(key, {}), key)


def shown_regression(found: Regression) -> models.Regression:
    scale = found.scale
    return models.Regression(
        moderator=found.moderator,
        unit=found.unit,
        scale=f"{'log ' * scale.is_ratio}{scale.measure}{f' in {scale.unit}' if scale.unit else ''}",
        intercept=models.Coefficient.model_validate(found.intercept, from_attributes=True),
        slope=models.Coefficient.model_validate(found.slope, from_attributes=True),
        test=models.QTest(q=found.qm, freedom=1, p_value=found.p_value),
        residual=models.QTest.model_validate(found.residual, from_attributes=True),
        tau2=found.tau2,
        i2=found.i2,
        r2=found.r2,
        points=[
            models.RegressionPoint(study=one.name, x=one.x, effect=one.effect, weight=100 * one.weight)
            for one in found.points
        ],
        notes=[*found.notes, *(f"{name} is left out: {reason}." for name, reason in found.left_out)],
    )
