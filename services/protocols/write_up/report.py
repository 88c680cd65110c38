"""A review's sections in their order, saved in either format."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Literal

from edgeproof.core.formats.reports.blocks import Block, Paragraph, Written
from edgeproof.services.protocols.write_up import methods, networks, outcomes, studies, unconfirmed
from edgeproof.services.protocols.write_up.material import Material, gathered
from edgeproof.services.protocols.write_up.phrases import counted, day
from edgeproof.services.runtime.project import Project


def _cautions(material: Material) -> Iterator[Block]:
    """Yield what a reader must know before the findings."""
    if material.flow.waiting or any(one.finding.pending for one in material.outcomes):
        waiting = f"{counted(material.flow.waiting, 'record')} still to be screened" if material.flow.waiting else ""
        yield Paragraph(
            f"It was written with {waiting or 'findings still being judged'}. Save it again when the work has ended.",
            "This report is not final.",
        )
    states: list[str] = [one.state for one in material.cells]
    accepted, confirmed, proposed = map(states.count, ("accepted", "confirmed", "proposed"))
    if accepted or proposed:
        yield Paragraph(
            f"The findings rest on {counted(accepted + confirmed, 'result')}, with {confirmed:,} confirmed and "
            f"{accepted:,} read only by machine. {f'Not counted: {proposed:,} more, only proposed. ' * bool(proposed)}"
            f"See “{unconfirmed.TITLE}”.",
            "Not all of it has been checked.",
        )


def _networks(material: Material) -> Iterator[Block]:
    return networks.section(material.networks)


def written(material: Material) -> Written:
    protocol, version = material.protocol, material.versions[-1]
    claim = protocol.claim(protocol.outcomes[0])
    sections = (_cautions, outcomes.summary, methods.section, studies.section, outcomes.section, _networks)
    return Written(
        protocol.title or f"A review of {protocol.tested} against {claim.comparator}",
        f"Written by Edgeproof on {day(datetime.now(UTC))}, from version {version.version} of the protocol "
        f"“{protocol.name}”, which {version.who} saved on {day(version.at)}. It is not medical advice.",
        [block for section in (*sections, unconfirmed.section, studies.excluded) for block in section(material)],
    )


def save(project: Project, name: str, format_: Literal["docx", "html"], file: IO[bytes]) -> None:
    """Write a protocol's review as it now stands."""
    from edgeproof.core.formats.reports.html import save_html
    from edgeproof.core.formats.reports.word import save_word

    (save_word if format_ == "docx" else save_html)(written(gathered(project, name)), file)
