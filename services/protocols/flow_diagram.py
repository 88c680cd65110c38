"""The PRISMA flow diagram of a review, drawn from its counts."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from edgeproof.client import models
from edgeproof.core.synthesis.plots import image_of

_WIDTH, _LINE, _PADDING, _GAP = 7.0, 0.18, 0.14, 0.36
"""In inches, as all places below are."""
_LEFT, _RIGHT, _BOX = 0.55, 3.95, 3.0
_CHARACTERS = 40
"""To a line of a box."""
_INK = "#22303c"
CRITERIA = {
    "retracted": "Retracted",
    "not a study's results": "Not a study's results",
    "other": "A reviewer's own reason",
}


@dataclass(frozen=True)
class Step:
    """One row of the diagram: the records that go on, and beside them those that do not."""

    stage: str
    kept: Sequence[str]
    lost: Sequence[str] = ()


def criterion_name(criterion: str) -> str:
    return CRITERIA.get(criterion, f"Wrong {criterion}")


def steps(flow: models.Flow, searched: int) -> list[Step]:
    """Return what the diagram says. `searched` is how many of the documents the protocol's own search finds."""

    def counted(what: str, count: int, shown: bool = True) -> list[str]:
        return [f"{what} (n\u00a0=\u00a0{count:,})"] * shown

    sources = [*counted("Found in PubMed", searched), *counted("From other sources", flow.documents - searched)]
    reasons = sorted(flow.excluded.items(), key=lambda pair: (-pair[1], pair[0]))
    return [
        Step(
            "Identification",
            [*counted("Records identified", flow.documents), *(sources if searched else ())],
            counted("Records not yet screened", flow.waiting, bool(flow.waiting)),
        ),
        Step(
            "Screening",
            counted("Records screened", flow.screened)
            + counted("Decided by a person", flow.decided_by_people, bool(flow.decided_by_people)),
            counted("Records excluded", sum(flow.excluded.values()))
            + [line for name, count in reasons for line in counted(criterion_name(name), count)],
        ),
        Step(
            "Included",
            counted("Studies included", flow.studies)
            + counted("Reports of included studies", flow.reports)
            + counted("Reports flagged as unsure", flow.flagged, bool(flow.flagged)),
        ),
        Step(
            "Synthesis",
            ["Studies with a result, by outcome"]
            + [line for name, count in flow.with_results.items() for line in counted(name, count)],
        ),
    ]


def _lines(texts: Sequence[str]) -> list[str]:
    return [line for text in texts for line in textwrap.wrap(text, _CHARACTERS, subsequent_indent="   ")]


def _height(texts: Sequence[str]) -> float:
    return len(_lines(texts)) * _LINE + 2 * _PADDING


def draw(flow: models.Flow, searched: int, format_: str) -> bytes:
    """Return the diagram as PNG or SVG."""
    rows = steps(flow, searched)
    heights = [max(_height(one.kept), _height(one.lost), 1.05) for one in rows]
    whole = sum(heights) + _GAP * (len(rows) - 1) + 0.1

    def compose(figure: Any) -> None:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(whole, 0))
        axes.set_axis_off()

        def rectangle(left: float, top: float, width: float, height: float, **look: object) -> None:
            axes.fill([left, left + width, left + width, left], [top, top, top + height, top + height], **look)

        def box(left: float, top: float, height: float, texts: Sequence[str]) -> None:
            rectangle(left, top, _BOX, height, facecolor="white", edgecolor=_INK, linewidth=0.9)
            lines = _lines(texts)
            for at, line in enumerate(lines):
                middle = top + height / 2 + (at - (len(lines) - 1) / 2) * _LINE
                weight = "normal" if at else "bold"
                axes.text(left + _PADDING, middle, line, va="center", color=_INK, fontweight=weight)

        def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
            look = {"arrowstyle": "-|>", "color": _INK, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", end, start, arrowprops=look)

        top = 0.05
        for step, height in zip(rows, heights, strict=True):
            rectangle(0.05, top, 0.34, height, facecolor="#dbe6f1")
            axes.text(0.22, top + height / 2, step.stage, rotation=90, ha="center", va="center", color=_INK)
            box(_LEFT, top, height, step.kept)
            if step.lost:
                box(_RIGHT, top, height, step.lost)
                arrow((_LEFT + _BOX, top + height / 2), (_RIGHT, top + height / 2))
            if step is not rows[0]:
                arrow((_LEFT + _BOX / 2, top - _GAP), (_LEFT + _BOX / 2, top))
            top += height + _GAP

    return image_of((_WIDTH, whole), format_, compose)
