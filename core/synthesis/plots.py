"""The forest, funnel and bubble plots of one claim, and a chart of a ranking."""

import io
import math
import textwrap
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from edgeproof.core.domain.score import CUT_POINTS
from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis import sensitivity, wording
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.effects import effect_of, own_effect
from edgeproof.core.synthesis.estimates import EffectEstimate, Scale, Z, own_scale
from edgeproof.core.synthesis.moderators import Regression
from edgeproof.core.synthesis.pooling.pools import Pool

NOTE = "An automated estimate. Not a GRADE assessment, nor medical advice."
COLOURS = {
    "supported": "#1a7f5a",
    "conflicting": "#b7791f",
    "no effect": "#4a6fa5",
    "opposite effect": "#c0392b",
    "refuted": "#c0392b",
}
STUDIES_DRAWN = 60
INK = "#22303c"
_RATIO_MARKS = (
    (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.5, 2, 3),
    (0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10),
    (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100),
    *(tuple(10.0 ** (step * power) for power in range(-6, 7)) for step in (1, 2, 4, 8, 16)),
)
"""The ratios to mark on an axis, the finest first."""
_DIGIT = 0.085
"""The inches that one character of a mark takes."""
_STYLE = {"text.parse_math": False, "font.size": 9, "svg.hashsalt": "edgeproof", "svg.fonttype": "none"}
_drawing = threading.Lock()  # Matplotlib's settings are global.


def short(name: str, width: int) -> str:
    return textwrap.shorten("".join(c if c.isprintable() else " " for c in name[:200]), width, placeholder="…")


def image_of(inches: tuple[float, float], format_: str, compose: Callable[[Any], None]) -> bytes:
    """Return the image that `compose` makes of an empty figure. No text in it is read as mathematics."""
    import matplotlib
    from matplotlib.figure import Figure

    with _drawing, matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        compose(figure := Figure(inches, layout="constrained"))
        figure.savefig(image := io.BytesIO(), format=format_, dpi=150)
    return image.getvalue()


def draw(title: str, size: tuple[float, float], format_: str, paint: Callable[[Any], None]) -> bytes:
    """Return the image of a figure that `paint` fills, under a title and over the note."""

    def compose(figure: Any) -> None:
        paint(figure)
        place = {} if figure.get_layout_engine() else {"y": 1 - 0.08 / size[1]}
        figure.suptitle(short(title, 90), fontweight="bold", **place)
        figure.supxlabel(NOTE, fontsize=7, color="#666")

    return image_of(size, format_, compose)


def in_rows(axes: Any, rows: int) -> None:
    axes.set_ylim(rows - 0.4, -0.6)
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)


def inches_of(texts: Sequence[str], **font: Any) -> float:
    """Return the width of the widest of some texts, with room round it."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    longest, properties = sorted(texts, key=len)[-8:], FontProperties(**font)
    return max(text_to_path.get_text_width_height_descent(one, properties, False)[0] for one in longest) / 72 + 0.3


def _ratio_marks(low: float, high: float, inches: float) -> list[float]:
    """Return the finest ratios that span an axis of logarithms and leave room between their labels."""
    for marks in _RATIO_MARKS:
        shown = [ratio for ratio in marks if low <= math.log(ratio) <= high]
        has_room = all(
            math.log(b / a) / (high - low) * inches >= _DIGIT * (len(f"{a:g}{b:g}") / 2 + 1) for a, b in pairwise(shown)
        )
        if has_room and math.log(marks[0]) - 1 < low and high < math.log(marks[-1]) + 1:
            return shown
    return [1]


def effect_axis(axes: Any, scale: Scale) -> None:
    """Values are drawn on the scale that they were pooled on, and labelled in natural units."""
    axes.axvline(0, color="#999", linewidth=1)
    (low, high), inches = axes.get_xlim(), axes.get_position().width * axes.figure.get_figwidth()
    if scale.is_ratio:
        shown = _ratio_marks(low, high, inches)
        axes.set_xticks(list(map(math.log, shown)), [f"{ratio:g}" for ratio in shown])
    else:
        longest = max(len(f"{-abs(end):.0f}") for end in (low, high)) + max(0, 2 - math.floor(math.log10(high - low)))
        axes.locator_params("x", nbins=min(max(int(inches / (_DIGIT * (longest + 1))), 2), 8))
    axes.set_xlabel(short(f"{scale.measure} {scale.unit or ''}", 60))


def _funnel(axes: Any, estimates: Sequence[EffectEstimate], scale: Scale, pool: Pool) -> None:
    errors, mean = [math.sqrt(one.variance) for one in estimates], pool.mean.value
    depth = 1.1 * max(errors)
    axes.fill([mean - Z * depth, mean, mean + Z * depth], [depth, 0, depth], color="#eef1f3")
    axes.plot([one.value for one in estimates], errors, "o", color=INK, markersize=3.5)
    axes.axvline(mean, color=COLOURS["supported"], linewidth=1, linestyle="--")
    axes.set(ylim=(depth, 0), ylabel="Standard error")
    axes.set_title("Funnel plot", fontsize=9, y=1)
    axes.spines[["top", "right"]].set_visible(False)
    effect_axis(axes, scale)


def funnel(title: str, synthesis: Synthesis, format_: str) -> bytes:
    """Draw the pooled studies' effects against their standard errors."""
    scale, pool = synthesis.scale, synthesis.pool
    if not scale or not pool:
        raise ValueError("No study is pooled.")

    def paint(figure: Any) -> None:
        _funnel(axes := figure.subplots(), [estimate for _, estimate in synthesis.entries], scale, pool)
        axes.set_title("")

    return draw(title, (6, 4), format_, paint)


def forest(title: str, synthesis: Synthesis, format_: str, with_funnel: bool = True) -> bytes:
    """Draw each pooled study with its size and weight, the pooled diamond, and beside them a funnel plot."""
    scale, pool, weights = synthesis.scale, synthesis.pool, sensitivity.weights(synthesis)
    if not scale or not pool:
        raise ValueError("No study is pooled.")
    pooled = [(one, one.estimate) for one in synthesis.studies if one.estimate]
    drawn = sorted(pooled, key=lambda pair: -weights[pair[0].attestation.study])[:STUDIES_DRAWN]
    drawn.sort(key=lambda pair: (pair[0].facts.year or 0, wording.study_name(pair[0].attestation)))
    labels, several = [wording.study_name(one.attestation) for one, _ in drawn], len(pooled) > 1
    uniform = [one for one in synthesis.studies if one.not_estimable][: max(STUDIES_DRAWN - len(drawn), 0)]
    labels += [wording.study_name(one.attestation) for one in uniform]
    whole = effect_of(scale, pool)

    def column(size: int | None, weight: float, effect: PooledEffect) -> str:
        figures = wording.figures(replace(effect, unit=None)).partition(" ")[2]
        return f"{f'{size:,}' if size else '':>8} {weight:5.1f}%  {figures}"

    columns = []
    for one, estimate in drawn:
        reported = own_effect(one.facts, synthesis.measured) if own_scale(one.facts) == scale else None
        shown = reported or effect_of(scale, Pool(estimate, 1))
        columns.append(column(one.facts.size, weights[one.attestation.study], shown))
    columns += [f"{f'{one.facts.size:,}' if one.facts.size else '':>8}         Not estimable" for one in uniform]
    columns += [column(sum(one.facts.size or 0 for one in synthesis.behind_effect), 100, whole)] * several
    labels = [short(label, 50) for label in labels + [f"Pooled ({whole.method})"] * several]
    heading, mono = f"{'Size':>8} Weight  Effect (95% CI)", {"family": "monospace", "size": 8}
    width, height = (
        (12, max(1.7 + 0.28 * len(labels), 3.2)) if several and with_funnel else (8, 1.7 + 0.28 * len(labels))
    )

    def paint(figure: Any) -> None:
        # The parts are placed by hand. Matplotlib's own layout, and its ticks, take most of a second for 60 studies.
        figure.set_layout_engine(None)
        left, right = inches_of(labels, size=9), inches_of([*columns, heading], **mono)
        room, bottom, tall = 3.4 * (several and with_funnel), 0.95 / height, 1 - 1.55 / height
        figure.set_figwidth(wide := max(width, left + right + room + 2.5))
        axes = figure.add_axes((left / wide, bottom, (wide - left - right - room) / wide, tall), yticks=[])
        in_rows(axes, len(labels))
        rows, estimates = range(len(drawn)), [estimate for _, estimate in drawn]
        axes.hlines(rows, *zip(*(one.interval for one in estimates), strict=True), color=INK, linewidth=1)
        sizes = [(3 + 1.1 * math.sqrt(weights[one.attestation.study])) ** 2 for one, _ in drawn]
        axes.scatter([one.value for one in estimates], rows, sizes, INK, marker="s", linewidths=0)
        beside, gap = axes.get_yaxis_transform(), 0.1 / (wide - left - right - room)
        for at, (label, figures) in enumerate(zip(labels, columns, strict=True)):
            axes.text(-gap, at, label, transform=beside, ha="right", va="center_baseline")
            axes.text(1 + gap, at, figures, transform=beside, va="center_baseline", **mono)
        axes.text(1 + gap, -0.7, heading, transform=beside, fontweight="bold", **mono)
        if several:
            (low, high), mean, at = pool.interval, pool.mean.value, len(labels) - 1
            if pool.prediction:
                axes.plot(pool.prediction, [at, at], ":", color=COLOURS["supported"], linewidth=1)
            axes.fill([low, mean, high, mean], [at, at - 0.35, at, at + 0.35], color=COLOURS["supported"])
        if room:
            place = (1 - (room - 0.75) / wide, bottom, (room - 0.9) / wide, tall)
            _funnel(figure.add_axes(place), [estimate for _, estimate in pooled], scale, pool)
        effect_axis(axes, scale)
        if several:
            cut = f". The {len(drawn)} heaviest of {len(pooled):,} are drawn" * (len(drawn) < len(pooled))
            dotted = ". Dotted: prediction interval" * bool(pool.prediction)
            spread = f"I² {pool.i2:.0f}%" + f", τ² {pool.tau2:.3g}" * (not pool.method)
            axes.set_xlabel(f"{axes.get_xlabel()}\n{spread}{dotted}{cut}")
        unpooled = len(synthesis.playing("direction"))
        apart = f". {unpooled} more could not be pooled" * bool(unpooled)
        axes.set_xlabel(f"{axes.get_xlabel()}\nConclusion: {synthesis.conclusion.replace('_', ' ')}{apart}")

    return draw(title, (width, height), format_, paint)


def bubble(title: str, regression: Regression, format_: str) -> bytes:
    """Draw the studies' effects against a moderator, each as large as its weight, and the line with its limits."""
    scale, points = regression.scale, regression.points
    xs, heaviest = [one.x for one in points], max(one.weight for one in points)
    along = [min(xs) + (max(xs) - min(xs)) * step / 50 for step in range(51)]
    line, lows, highs = zip(*map(regression.predict, along), strict=True)

    def paint(figure: Any) -> None:
        axes = figure.subplots()
        axes.fill_between(along, lows, highs, color="#eef1f3")
        axes.axhline(0, color="#999", linewidth=1)
        axes.plot(along, line, color=COLOURS["supported"])
        areas = [8 + 400 * one.weight / heaviest for one in points]
        axes.scatter(xs, [one.effect for one in points], areas, "#22303c33", edgecolors=INK, linewidths=0.7, zorder=3)
        axes.margins(0.06, 0.08)
        axes.spines[["top", "right"]].set_visible(False)
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.locator_params("x", integer=all(x == round(x) for x in xs))
        if scale.is_ratio:
            low, high = axes.get_ylim()
            shown = _ratio_marks(low, high, 4.5)
            axes.set_yticks(list(map(math.log, shown)), [f"{ratio:g}" for ratio in shown])
        slope, unit = regression.slope, f" ({regression.unit})" if regression.unit else ""
        fitted = f"{slope.estimate:.3g} ({slope.ci_low:.3g} to {slope.ci_high:.3g}), p = {slope.p_value:.2g}"
        apart = f". {len(regression.left_out)} more left out" * bool(regression.left_out)
        axes.set_ylabel(short(f"{scale.measure} {scale.unit or ''}", 60))
        axes.set_xlabel(
            f"{short(regression.moderator + unit, 70)}\n"
            f"Slope{f' of log {scale.measure}' * scale.is_ratio} {fitted}. {len(points):,} studies{apart}"
        )

    return draw(title, (7, 4.6), format_, paint)


def ranking(title: str, rows: Sequence[tuple[str, str, float, float]], format_: str) -> bytes:
    """Draw scores as bars. Each row is a label, a group, a score and its uncertainty."""

    def paint(figure: Any) -> None:
        axes = figure.subplots()
        axes.set_yticks(range(len(rows)), [short(row[0], 50) for row in rows])
        in_rows(axes, len(rows))
        for group in dict.fromkeys(row[1] for row in rows):
            at, scores, spreads = zip(*((n, r[2], r[3]) for n, r in enumerate(rows) if r[1] == group), strict=True)
            lines = {"linewidth": 0.8, "ecolor": "#22303c"}
            axes.barh(at, scores, 0.62, xerr=spreads, color=COLOURS.get(group, "#aaa"), label=group, error_kw=lines)
        axes.set_xlim(0, 1)
        axes.set_xticks([*sorted(CUT_POINTS.values()), 1])
        axes.grid(axis="x", color="#e5e5e5")
        axes.set_axisbelow(True)
        axes.set_xlabel("Evidence score ± one standard deviation: very low, low, moderate, high")
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))

    return draw(title, (8, 1.5 + 0.28 * len(rows)), format_, paint)
