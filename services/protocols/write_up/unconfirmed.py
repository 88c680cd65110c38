"""What a review rests on that a machine read and no person has checked."""

from collections.abc import Iterator

from edgeproof.core.formats.reports.blocks import Block, Cell, Heading, Paragraph, Row, Table
from edgeproof.services.protocols.write_up import phrases
from edgeproof.services.protocols.write_up.material import Material
from edgeproof.services.protocols.write_up.phrases import counted, quoted

TITLE = "Machine-read and never confirmed"


def _results(material: Material, state: str, caption: str) -> Iterator[Block]:
    rows: list[Row] = [
        [
            one.study_name,
            one.outcome,
            Cell(phrases.result(one), one.note or ""),
            Cell(", ".join(filter(None, (first.measured, first.time_point))), quoted(first.quote)),
        ]
        for one in material.cells
        if one.state == state
        for first in one.candidates[:1]
    ]
    if rows:
        yield Table(caption, (("Study", 2), ("Outcome", 2.2), ("Result", 3.5), ("What the paper says", 5)), rows)


def section(material: Material) -> Iterator[Block]:
    flow, cells = material.flow, material.cells
    ratings = [rating for one in material.appraisals.values() for rating in one.bias]
    counting = [one for one in cells if one.state in ("accepted", "confirmed")]
    missing, proposed = ([one for one in cells if one.state == state] for state in ("missing", "proposed"))
    tallies = (
        ("Decisions to include or exclude a record", flow.screened - flow.decided_by_people, flow.screened),
        ("Results that count", sum(one.state == "accepted" for one in counting), len(counting)),
        ("Results that are only proposed, and do not count", len(proposed), len(proposed)),
        ("Outcomes that were not found in a study", sum(one.open for one in missing), len(missing)),
        ("Ratings of the risk of bias", sum(not one.corrected_by for one in ratings), len(ratings)),
    )
    yield Heading(TITLE)
    yield Paragraph(
        "Models made the readings below, and they make mistakes. No person has confirmed them, and an agent's "
        "agreement is not a confirmation. Each study's design, size and other details were machine-read too."
    )
    rows = [[what, f"{unchecked:,}", f"{whole:,}"] for what, unchecked, whole in tallies]
    yield Table("How much no person has checked", (("What", 6), ("Not checked", 2), ("In all", 2)), rows)
    yield from _results(material, "accepted", "Results that count, and that no person has confirmed")
    yield from _results(material, "proposed", "Results that are only proposed. Confirming them may change a conclusion")
    flagged: list[Row] = [
        [Cell(one.study_name, one.document), one.title or "", one.reason] for one in material.screened if one.flagged
    ]
    if flagged:
        caption = f"Included only because screening could not rule them out: {counted(len(flagged), 'report')}"
        yield Table(caption, (("Record", 2), ("Title", 5), ("Doubt", 5)), flagged)
