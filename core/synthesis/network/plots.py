"""A network's plot, and the forest plot of its treatments against a reference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from edgeproof.core.synthesis import wording
from edgeproof.core.synthesis.network.estimates import Estimate
from edgeproof.core.synthesis.network.network import Network
from edgeproof.core.synthesis.network.part import Part
from edgeproof.core.synthesis.plots import COLOURS, INK, draw, effect_axis, in_rows, inches_of, short

PARTS_DRAWN, TREATMENTS_DRAWN = 6, 120
COUNTED_LINKS, UPRIGHT_NAMES = 25, 16
"""With more, the comparisons' counts would cover each other, and so would names that do not point outwards."""
_WEAK = "#9aa5ae"


def _circle(axes: Any, part: Part) -> None:
    """Draw the best-studied treatments round a circle, the reference at the top."""
    from matplotlib.collections import LineCollection

    names = sorted(part.treatments, key=lambda name: name != part.reference)[:TREATMENTS_DRAWN]
    names[1:] = sorted(names[1:], key=str.casefold)
    angles = {name: math.pi / 2 - 2 * math.pi * at / len(names) for at, name in enumerate(names)}
    places = {name: (math.cos(angle), math.sin(angle)) for name, angle in angles.items()}
    links = [one for one in part.links if one.treatment in places and one.comparator in places]
    is_small, most = len(names) <= UPRIGHT_NAMES, max(4, *(one.studies for one in links))
    lines = [(places[one.treatment], places[one.comparator]) for one in links]
    widths = [(7 if is_small else 3) * math.sqrt(one.studies / most) for one in links]
    axes.add_collection(LineCollection(lines, linewidths=widths, colors=_WEAK, alpha=0.8 if is_small else 0.3))
    for link, ((x, y), (other_x, other_y)) in zip(links, lines, strict=True) if len(links) <= COUNTED_LINKS else ():
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "linewidth": 0}
        # Lines cross at their middles.
        middle = 0.58 * x + 0.42 * other_x, 0.58 * y + 0.42 * other_y
        axes.text(*middle, str(link.studies), ha="center", va="center", size=8, bbox=box)
    sizes = part.participants if len(part.participants) == len(part.treatments) else part.studies
    largest, biggest = max(sizes.values()), 700 if is_small else 9000 / len(names)
    areas = [biggest * (0.06 + sizes[name] / largest) for name in names]
    colours = [INK if name == part.reference else COLOURS["supported"] for name in names]
    axes.scatter(*zip(*places.values(), strict=True), areas, colours, zorder=3, edgecolors="white")
    for name, area in zip(names, areas, strict=True):
        (x, y), gap = places[name], math.sqrt(area) / 2 + 4
        style: dict[str, Any] = {"ha": "left" if x >= 0 else "right", "va": "center"}
        if not is_small:
            style |= {"rotation": math.degrees(angles[name]) + 180 * (x < 0), "rotation_mode": "anchor", "size": 7}
        elif abs(x) < 0.1:
            style = {"ha": "center", "va": "bottom" if y > 0 else "top"}
        axes.annotate(short(name, 30), (x, y), (gap * x, gap * y), textcoords="offset points", **style)
    wide, tall = (2.0, 1.3) if is_small else (1.6, 1.6)
    axes.set(xlim=(-wide, wide), ylim=(-tall, tall), aspect="equal", xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    cut = f" The {len(names)} best studied of {len(part.treatments):,} are drawn." * (len(names) < len(part.treatments))
    areas_are = "participants" if sizes is part.participants else "studies"
    axes.set_xlabel(f"Lines: the studies of each comparison. Circles: each treatment's {areas_are}.{cut}", size=8)


def network_plot(title: str, network: Network, format_: str) -> bytes:
    """Draw the treatments and their direct comparisons, with each connected part by itself."""
    if not (parts := network.parts[:PARTS_DRAWN]):
        raise ValueError("No study is pooled.")
    heights = [5.2 if len(part.treatments) <= UPRIGHT_NAMES else 8.0 for part in parts]

    def paint(figure: Any) -> None:
        panels = figure.subplots(len(parts), squeeze=False, height_ratios=heights)[:, 0]
        for at, (axes, part) in enumerate(zip(panels, parts, strict=True), 1):
            _circle(axes, part)
            if len(network.parts) > 1:
                axes.set_title(f"Part {at} of {len(network.parts)}. No trial joins it to another.", fontsize=9)

    return draw(title, (8, 0.6 + sum(heights)), format_, paint)


def network_forest(
    title: str,
    part: Part,
    estimates: Sequence[Estimate],
    p_scores: Mapping[str, float],
    grades: Mapping[str, str],
    format_: str,
) -> bytes:
    """Draw estimates against one reference, by their P-scores. Indirect ones are hollow, and weak ones are pale."""
    if not estimates:
        raise ValueError("There is no estimate.")
    drawn = sorted(estimates, key=lambda one: (-p_scores[one.treatment], one.treatment))[:TREATMENTS_DRAWN]
    labels = [short(one.treatment, 50) for one in drawn]
    effects = [wording.figures(replace(one.effect, unit=None)).partition(" ")[2] for one in drawn]
    width = max(map(len, (*effects, "Effect (95% CI)")))
    heading = f"{'Effect (95% CI)':{width}}  P-score  Evidence" + "  Certainty" * bool(grades)
    columns = [
        f"{effect:{width}}  {p_scores[one.treatment]:7.2f}  {one.evidence:8}  "
        + grades.get(one.treatment, "").replace("_", " ")
        for one, effect in zip(drawn, effects, strict=True)
    ]
    heading, *columns = (line.replace(" ", "\u00a0") for line in (heading, *columns))  # A browser collapses spaces.
    mono, height = {"family": "monospace", "size": 8}, 1.8 + 0.28 * len(drawn)

    def paint(figure: Any) -> None:
        figure.set_layout_engine(None)
        left, right = inches_of(labels, size=9), inches_of([*columns, heading], **mono)
        figure.set_figwidth(wide := max(8, left + right + 3.5))
        axes = figure.add_axes((left / wide, 1.05 / height, (wide - left - right) / wide, 1 - 1.65 / height), yticks=[])
        in_rows(axes, len(drawn))
        rows, contrasts = range(len(drawn)), [part.contrast(one.treatment, one.comparator) for one in drawn]
        inks = [_WEAK if grades.get(one.treatment) in ("low", "very_low") else INK for one in drawn]
        fills = ["white" if one.evidence == "indirect" else ink for one, ink in zip(drawn, inks, strict=True)]
        axes.hlines(rows, *zip(*(one.interval for one in contrasts), strict=True), colors=inks, linewidth=1.2)
        axes.scatter([one.value for one in contrasts], rows, 36, fills, marker="s", edgecolors=inks, zorder=3)
        beside, gap = axes.get_yaxis_transform(), 0.1 / (wide - left - right)
        for at, (label, figures) in enumerate(zip(labels, columns, strict=True)):
            axes.text(-gap, at, label, transform=beside, ha="right", va="center_baseline")
            axes.text(1 + gap, at, figures, transform=beside, va="center_baseline", **mono)
        axes.text(1 + gap, -0.7, heading, transform=beside, fontweight="bold", **mono)
        effect_axis(axes, part.scale)
        spread = f"I² {part.i2:.0f}%, τ² {part.tau2:.3g}. " if part.i2 is not None else ""
        cut = f"The first {len(drawn)} of {len(estimates):,} are drawn." * (len(drawn) < len(estimates))
        key = "Hollow: indirect only" + ". Pale: low or very low certainty" * bool(grades)
        axes.set_xlabel(f"{axes.get_xlabel()} against {short(drawn[0].comparator, 40)}\n{spread}{cut}\n{key}")

    return draw(title, (8, height), format_, paint)
