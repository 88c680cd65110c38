"""The studies of a review: how they were selected, what they are, their risk of bias, and those left out."""

from collections.abc import Iterator
from functools import partial

from edgeproof.client import models
from edgeproof.core.formats.reports.blocks import Block, Cell, Figure, Heading, Paragraph, Row, Table, Tone
from edgeproof.core.protocols.review import Study
from edgeproof.services.protocols import flow_diagram
from edgeproof.services.protocols.write_up.material import Material
from edgeproof.services.protocols.write_up.phrases import DESIGNS, capital, counted, quoted

_DOMAINS = {
    "randomisation": "Random sequence",
    "concealment": "Allocation concealed",
    "blinding_participants": "Blinding of participants",
    "blinding_assessors": "Blinding of assessors",
    "attrition": "Attrition",
}
_TONES: dict[str, Tone] = {"low": "good", "unclear": "unsure", "some_concerns": "unsure", "high": "bad"}


def _included(material: Material, study: Study) -> list[Cell | str]:
    first, facts = study.reports[0], study.reports[0].facts
    cells = sorted((study.cell(one)[1] for one in material.protocol.outcomes), key=lambda cell: not cell.counts)
    typed = material.protocol.claim(material.protocol.outcomes[0]).subject  # A typed result has no arms of the paper's.
    compared = [one for cell in cells for one in cell.candidates if one.numbers.has_numbers]
    compared.sort(key=lambda one: (one.intervention == typed, bool(one.doubt)))
    arms = next((f"{one.intervention} against {one.comparator}" for one in compared if one.comparator), "Not known")
    arms = arms.replace(typed, material.protocol.tested, 1)
    design = capital(DESIGNS.get(facts.design or "", facts.design or "not known")) + ", crossover" * bool(
        facts.crossover
    )
    return [
        Cell(study.name, ", ".join(one.document for one in study.reports if one.document != study.name)),
        first.title or "",
        Cell(design, ", ".join(filter(None, (facts.blinding, facts.duration)))),
        Cell(f"{facts.participants:,}" if facts.participants else "Not known", facts.population or ""),
        Cell(arms, facts.dose or ""),
    ]


def _rated(rating: models.BiasRating | None) -> Cell:
    if not rating:
        return Cell("Not rated")
    return Cell(capital(rating.risk) + "*" * bool(rating.corrected_by), tone=_TONES[rating.risk])


def _risk_of_bias(material: Material) -> Iterator[Block]:
    rows, reasons = [], []
    for study in material.review.studies:
        for report in (one for one in study.reports if one.key in material.appraisals):
            read = material.appraisals[report.key]
            ratings, overall = {one.domain: one for one in read.bias}, read.facts.get("risk_of_bias")
            unrated = "Too little is reported" if ratings else "Not rated"
            whole = Cell(capital(overall), tone=_TONES.get(overall)) if overall else Cell(unrated)
            name = Cell(study.name, report.document if study.reports[1:] else "")
            rows.append([name, *(_rated(ratings.get(domain)) for domain in _DOMAINS), whole])
            reasons += [
                f"* {study.name}, {_DOMAINS[one.domain].lower()}: rated by {one.corrected_by}. {one.reason or ''}"
                for one in read.bias
                if one.corrected_by
            ]
    yield Heading("Risk of bias", 2)
    columns = [("Study", 1.5), *((name, 1) for name in _DOMAINS.values()), ("Overall", 1.2)]
    yield Table("Risk of bias. A model gave each rating that has no asterisk", columns, rows)
    yield from (Paragraph(one.strip(), small=True) for one in reasons)


def section(material: Material) -> Iterator[Block]:
    flow = material.flow
    yield Heading("Studies")
    yield Paragraph(
        f"Of {counted(flow.screened, 'record')} screened, we excluded {sum(flow.excluded.values()):,} and included "
        f"{counted(flow.reports, 'report')} of {counted(flow.studies, 'study')}."
    )
    yield Figure("PRISMA flow diagram", partial(flow_diagram.draw, flow, material.searched), 0.75)
    if studies := material.review.studies:
        yield Heading("Included studies", 2)
        columns = (("Study", 2), ("Title", 4.4), ("Design", 2), ("Participants", 2.2), ("Comparison", 2.6))
        yield Table("Included studies, as they were read", columns, [_included(material, one) for one in studies])
        yield from _risk_of_bias(material)


def excluded(material: Material) -> Iterator[Block]:
    rows: list[Row] = [
        [
            Cell(one.study_name, one.document if one.document != one.study_name else ""),
            one.title or "",
            Cell(one.reason, f"Decided by {one.decided_by}." if one.decided_by else quoted(one.quote)),
        ]
        for one in sorted(material.screened, key=lambda one: (one.study_name.casefold(), one.document))
        if not one.included
    ]
    yield Heading("Excluded studies")
    columns = (("Record", 2), ("Title", 4.5), ("Reason", 5.5))
    yield Table("Excluded records, with the reason", columns, rows) if rows else Paragraph("No record was excluded.")
