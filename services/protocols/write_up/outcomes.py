"""The findings of a review: their summary, and each outcome with its plots and analyses."""

from collections.abc import Iterator
from functools import partial

from edgeproof.client import models
from edgeproof.core.formats.reports.blocks import Block, Cell, Figure, Heading, Paragraph, Row, Table, Tone
from edgeproof.core.synthesis import plots
from edgeproof.core.synthesis.body import Role
from edgeproof.services.protocols.write_up import phrases
from edgeproof.services.protocols.write_up.material import Material, OutcomeMaterial
from edgeproof.services.protocols.write_up.phrases import capital, conclusion, counted, day, joined, spaced

FUNNEL_FROM = 10
"""The Handbook's fewest studies for a funnel plot."""
EACH_LEFT_OUT = 20
"""Beyond this many studies, leaving one out is listed only where it changes the conclusion."""
_STATUSES = {"confirmed": "Confirmed", "accepted": "Machine-read", "proposed": "Only proposed"}
_PARTS: dict[Role, str] = {
    "pooled": "Pooled",
    "direction": "Its direction only",
    "no result": "No effect size",
    "left out": "Left out",
}
_TONES: dict[str, Tone] = {"serious": "unsure", "very serious": "bad"}


def _per_thousand(risks: models.AbsoluteEffect | None) -> str:
    if not risks:
        return ""
    control, risk, low, high = (
        f"{1000 * one:.0f}" for one in (risks.control_risk, risks.risk, risks.ci_low, risks.ci_high)
    )
    return f"{risk} in 1,000 ({low} to {high}), against {control} with the comparator"


def _certainty(finding: models.ProtocolFinding) -> Cell:
    if not finding.evidence_grade:
        return Cell("Being judged" if finding.pending and finding.effect_conclusion else "")
    serious = [one.name.replace("_", " ") for one in finding.domains if one.rating in _TONES]
    return Cell(capital(finding.evidence_grade), f"Serious: {', '.join(serious)}" if serious else "")


def _summary_row(one: OutcomeMaterial) -> Row:
    finding = one.finding
    effect, share = finding.effect, finding.effect_confirmed
    people = counted(finding.participants, "participant") if finding.participants else ""
    if effect and effect.studies != finding.studies:  # The effect must not seem to rest on more than it does.
        pooled = f" ({effect.participants:,} participants)" if effect.participants else ""
        people = "; ".join(filter(None, (people, f"{effect.studies:,} pooled{pooled}")))
    return [
        Cell(one.outcome.name, finding.time or ""),
        Cell(conclusion(finding.effect_conclusion), "Most results are still open" * bool(one.synthesis.so_far)),
        Cell(phrases.effect(effect), _per_thousand(finding.absolute)),
        Cell(f"{finding.studies:,}", people),
        _certainty(finding),
        "" if share is None else f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.01), 0.99):.0%}",
    ]


def summary(material: Material) -> Iterator[Block]:
    yield Heading("Summary of findings")
    columns = (
        *(("Outcome", 2.8), ("Conclusion", 2), ("Effect (95% CI)", 3.4)),
        *(("Studies", 2.2), ("Certainty", 2.2), ("Weight confirmed", 1.7)),
    )
    claim = material.protocol.claim(material.protocol.outcomes[0])
    rows = list(map(_summary_row, material.outcomes))
    yield Table(f"Summary of findings: {material.protocol.tested} against {claim.comparator}", columns, rows)
    yield Paragraph(
        "CI: confidence interval. MD: mean difference. SMD: standardised mean difference. RR: risk ratio. OR: odds "
        "ratio. HR: hazard ratio. RD: risk difference. “Inconclusive” does not mean that there is no effect. The "
        "confirmed weight is the share that a person, a table of results or a registry gave, and no model had to read.",
        small=True,
    )
    yield from (Paragraph(one.finding.summary) for one in material.outcomes if one.finding.summary)


def _opening(one: OutcomeMaterial) -> str:
    finding, effect = one.finding, one.finding.effect
    told = [
        finding.summary or (f"The conclusion is: {finding.effect_conclusion}." if finding.effect_conclusion else "")
    ]
    if effect:
        people = f" with {counted(effect.participants, 'participant')}" if effect.participants else ""
        spread = f", and I² is {effect.i2:.0f}%" if effect.i2 is not None else ""
        told.append(f"From {counted(effect.studies, 'study')}{people}, the effect is {phrases.effect(effect)}{spread}.")
    elif not finding.effect_conclusion:
        told.append("No study has a result that counts.")
    for is_open, lack in ((False, "It is not reported"), (True, "No result was found")):
        if missing := [cell.study_name for cell in one.cells if cell.state == "missing" and cell.open == is_open]:
            named = f": {joined(missing)}" if len(missing) <= EACH_LEFT_OUT else ""
            told.append(f"{lack} in {counted(len(missing), 'study')}{named}.")
    return " ".join(filter(None, told))


def _study_rows(one: OutcomeMaterial) -> Iterator[Row]:
    """Yield each study's result, who stands behind it, and the part that it plays."""
    # Of a study's several arms, the one that plays the largest part speaks for it.
    parts = {own.attestation.study: _PARTS[role] for role in reversed(_PARTS) for own in one.synthesis.playing(role)}
    for cell in (cell for cell in one.cells if cell.state != "missing"):
        second, status = cell.second_reader, _STATUSES[cell.state]
        status += f" by {cell.decided_by}" if cell.decided_by else ""
        agreed = f"{second.agent} agrees" if second and second.agrees else ""
        measured = "".join(own.measured for own in cell.candidates[:1] if cell.state == "proposed")
        result = Cell(phrases.result(cell), measured and f"Printed as: {measured}")
        yield [cell.study_name, result, Cell(status, agreed), parts.get(cell.study, "Not counted")]


def _domains(finding: models.ProtocolFinding) -> Table:
    rows: list[Row] = [
        [
            capital(one.name),
            Cell(capital(one.rating), tone=_TONES.get(one.rating)),
            Cell(one.reason, f"Rated by {one.judged_by}. The rule gave: {one.automatic}." if one.judged_by else ""),
        ]
        for one in finding.domains
    ]
    return Table(f"GRADE's domains: {finding.outcome}", (("Domain", 2), ("Rating", 2), ("Reason", 8)), rows)


def _analyses(one: OutcomeMaterial) -> Iterator[Block]:
    analyses, name = one.sensitivity.analyses, one.finding.outcome
    is_long = sum(bool(row.without) for row in analyses) > EACH_LEFT_OUT
    rows: list[Row] = [
        [
            f"Without {row.without}" if row.without else capital(row.analysis),
            f"{row.studies:,}",
            phrases.effect(row.effect),
            Cell(conclusion(row.effect_conclusion), tone="unsure" if row.differs else None),
        ]
        for row in analyses
        if row.differs or not (is_long and row.without)
    ]
    left_out = " Leaving out any study that is not listed changes no conclusion." * is_long
    columns = (("Analysis", 4), ("Studies", 1.2), ("Effect (95% CI)", 4), ("Conclusion", 2))
    yield Table(
        f"Sensitivity analyses: {name}. A shaded conclusion is not that of all the studies.{left_out}", columns, rows
    )
    for grouped in (grouped for grouped in one.sensitivity.subgroups if grouped.groups[1:]):
        p_value = grouped.p_value
        test = (
            ""
            if p_value is None
            else f". Test for a difference: p {'< 0.001' if p_value < 0.001 else f'= {p_value:.3f}'}"
        )
        groups = [
            [spaced(group.name), f"{group.effect.studies:,}", phrases.effect(group.effect)] for group in grouped.groups
        ]
        yield Table(
            f"Subgroups by {spaced(grouped.name)}: {name}{test}",
            (("Subgroup", 4), ("Studies", 1.2), ("Effect (95% CI)", 6)),
            groups,
        )


def _outcome(one: OutcomeMaterial) -> Iterator[Block]:
    name, synthesis = one.outcome.with_time, one.synthesis
    yield Heading(name, 2)
    yield Paragraph(_opening(one))
    yield from (Paragraph(note, small=True) for note in one.finding.notes)
    if synthesis.pool:
        yield Figure(f"Forest plot: {name}", partial(plots.forest, name, synthesis, with_funnel=False), 0.97)
    if rows := list(_study_rows(one)):
        result = "Intervention against comparator: events/total, or mean (SD)"
        columns = (("Study", 2.5), (result, 5.5), ("Status", 2.6), ("Used", 2))
        yield Table(f"Each study's result: {name}", columns, rows)
    if one.finding.domains:
        yield _domains(one.finding)
    if one.finding.studies > 1:
        yield from _analyses(one)
    if len(synthesis.entries) >= FUNNEL_FROM:
        yield Figure(f"Funnel plot: {name}", partial(plots.funnel, name, synthesis), 0.7)


def section(material: Material) -> Iterator[Block]:
    yield Heading("Results")
    for one in material.outcomes:
        yield from _outcome(one)
    rows: list[Row] = [
        [
            day(one.at),
            one.outcome,
            f"From {one.previous or 'no result'} to {one.effect_conclusion or 'no result'}",
            one.cause or "",
        ]
        for one in material.changes
    ]
    if rows:
        yield Heading("How the conclusions have changed", 2)
        columns = (("Date", 2), ("Outcome", 2.5), ("Change", 2.5), ("Cause", 5))
        yield Table("Changes of conclusion, the newest first", columns, rows)
