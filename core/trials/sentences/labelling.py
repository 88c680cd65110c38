"""The figures of a sentence, and what the trained labellers see of each: its kind, its arm, its outcome, its time."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials import wording
from edgeproof.core.trials.appraisal import COUNT, count_of
from edgeproof.core.trials.arms.mentions import Mention, arms_in
from edgeproof.core.trials.figures import P_VALUE, Figure, Number, PValue, plain, read_figure, read_p
from edgeproof.core.trials.sentences.phrases import is_name, outcome_names, tidy
from edgeproof.core.trials.sentences.tagged import Tagged
from edgeproof.core.trials.tables.features import bag, figure_features, shape_of, statistics_words, tokens
from edgeproof.core.trials.times import times_in

MOST_FIGURES = 30
_NOT_A_FIGURE = re.compile(
    r"(?i)\b(?:tables?|fig(?:ure)?s?\.?|groups?) ?\d+\w?|\[\d{1,3}(?:[,–-] ?\d{1,3})*\]|[≥≤<>] ?\d+/\d+|"
    r"\d\d(?:\.\d)? ?% ?(?:ci|conf)"
)
_OPENS = re.compile(rf"(?<![\w./^<>≤≥-])(?:(?P<digits>[-–+]?\.?\d)|(?i:(?P<words>(?=[a-z])(?:{COUNT}))\b))")
_PHRASE = re.compile(r"[^,;:()]+")
_AGAINST = re.compile(r"(?i)\b(?:vs|v|versus|than|compared?|against)\b")


class Printed(NamedTuple):
    """A figure or a p value. The offsets are within its sentence."""

    start: int
    end: int
    figure: Figure | None = None
    test: PValue | None = None


def printed_in(text: str) -> Iterator[Printed]:
    """Yield the figures and tests of a plain text, other than its times and its references to tables."""
    tests = [Printed(*one.span(), test=read_p(text, *one.span())) for one in P_VALUE.finditer(text)]
    skipped = [one[:2] for one in tests] + [one.span() for one in _NOT_A_FIGURE.finditer(text)]
    # "8.8 minutes" is a result, and "at 8 weeks" is not.
    times = [time for time in times_in(text) if not re.search(r"\d\.\d", text[time.start : time.end])]
    skipped += [
        (t.start, t.end)
        for t in times
        if not re.match(r" ?[±(]|,? (?:vs|versus)", text[t.end :]) or text[t.start].isalpha()
    ]
    found, end = [one for one in tests if one.test], 0
    for match in _OPENS.finditer(text):
        if match.start() < end or any(start <= match.start() < stop for start, stop in skipped):
            continue
        figure = read_figure(text, match.start(), len(text))
        if match["words"]:
            digits = str(count_of(match[0].lower())).rjust(len(match[0]), "0")
            value = Number(int(digits), *match.span())
            figure = read_figure(f"{text[: match.end() - 1]}1{text[match.end() :]}", match.end() - 1, len(text))
            figure = figure and Figure(value, figure.end, total=figure.total, percent=figure.percent)
        if figure and not re.match(r"-?[^\W\d]{2}", text[figure.value.end : figure.value.end + 3].replace("mm", " ")):
            found.append(Printed(match.start(), end := figure.end, figure))
    yield from sorted(found, key=lambda one: one.start)[:MOST_FIGURES]


class Figures:
    """One sentence's figures, with the arms, outcomes and times that it names."""

    def __init__(self, document: Document, sentence: Tagged, arms: Sequence[Arm], spreads: Features) -> None:
        self.document, self.sentence, self.arms, self.spreads = document, sentence, arms, spreads
        self.text = plain(sentence.text)
        self.printed = list(printed_in(self.text))
        self.times = [t for t in times_in(self.text) if not any(p.start <= t.start < p.end for p in self.printed)]

    @cached_property
    def arm_mentions(self) -> list[Mention]:
        return arms_in(self.arms, self.sentence.text)

    @cached_property
    def outcomes(self) -> list[tuple[str, int, int]]:
        """Each outcome that the tagger finds, with the offsets of its own words."""
        found = []
        for mention in self.sentence.tags.outcomes:
            names = outcome_names(mention.text, self.document)
            cuts = [0, *(cut.end() for cut in re.finditer(r",? (?:and|nor|as well as) |[,;] ", mention.text))]
            cuts = cuts if len(cuts) == len(names) else [0] * len(names)
            for name, start, end in zip(names, cuts, [*cuts[1:], 0], strict=False):
                found.append((name, mention.start + start, mention.start + end - 1 if end else mention.end))
        return found or self._subject()

    def _subject(self) -> list[tuple[str, int, int]]:
        """Return the longest stretch of words between the figures and the arms' names, to stand for an outcome."""
        spans = sorted([(one.start, one.end) for one in self.printed] + [one[:2] for one in self.arm_mentions])
        gaps = zip((0, *(end for _, end in spans)), (*(start for start, _ in spans), len(self.text)), strict=True)
        clauses = (match for start, end in gaps for match in _PHRASE.finditer(self.sentence.text, start, end))
        named = [(tidy(one[0], self.document), *one.span()) for one in clauses] if self.printed else []
        return sorted((one for one in named if is_name(one[0])), key=lambda one: -len(plain_terms(one[0])))[:1]

    def _depth(self, at: int) -> int:
        before = self.text[:at]
        return before.count("(") + before.count("[") - before.count(")") - before.count("]")

    def _alike(self, one: Printed) -> list[Printed]:
        """Return the figures that have this one's shape."""

        def kind(other: Printed) -> object:
            return other.figure and (
                other.figure.is_percent,
                bool(other.figure.spread),
                bool(other.figure.total),
                bool(other.figure.bounds),
                bool(other.figure.percent),
            )

        return [other for other in self.printed if kind(other) == kind(one)]

    def features(self, one: Printed) -> Features:
        """Return what may show a figure's role, statistic and stage."""
        text, alike = self.text, self._alike(one)
        before, after, at = tokens(text[: one.start])[::-1], tokens(text[one.end :]), alike.index(one)
        found: Features = {
            f"shape:{shape_of(text[one.start : one.end])}": 1,
            **{f"before{step}:{word}": 1 for step, word in enumerate(before[:3])},
            **{f"after{step}:{word}": 1 for step, word in enumerate(after[:2])},
            **{f"before:{word}": 1 for word in before[:10]},
            **{f"after:{word}": 1 for word in after[:6]},
            **statistics_words("said", text),
            **self.spreads,
            "is test": bool(one.test),
            "depth": self._depth(one.start),
            "alike": len(alike),
            "alike before": at,
            "alike after": len(alike) - at - 1,
            "gap before": one.start - alike[at - 1].end if at else 300,
            "gap after": alike[at + 1].start - one.end if at + 1 < len(alike) else 300,
            "arms named": len({mention.owner for mention in self.arm_mentions}),
            "arm after": min((m.start - one.end for m in self.arm_mentions if m.start >= one.end), default=300),
            "arm before": min((one.start - m.end for m in self.arm_mentions if m.end <= one.start), default=300),
            "outcomes": len(self.sentence.tags.outcomes),
            "allocates": self.sentence.allocates,
            "of all": one.figure.value.value / everyone
            if one.figure and (everyone := self.document.facts.participants)
            else -1,
            "from before": bool(re.search(r"(?i)\bfrom (?:\w+ ){0,3}$", text[: one.start])),
            "to after": bool(at + 1 < len(alike) and re.search(r"\bto\b", text[one.end : alike[at + 1].start][:40])),
            "reports": self.sentence.tags.roles["results"],
            "tests": sum(bool(other.test) for other in self.printed),
        }
        for name in ("THAN", "BETWEEN", "WITHIN", "AT_BASELINE", "UP", "DOWN"):
            found[name] = bool(getattr(wording, name).search(text.lower()))
        found |= {"against": bool(_AGAINST.search(text)), "respectively": "respective" in text}
        return found | (figure_features(one.figure, 0) if one.figure else {})

    def link_features(
        self, one: Printed, own: Sequence[tuple[int, int]], rivals: Sequence[tuple[int, int]]
    ) -> Features:
        """Return what may show that a figure belongs to the thing named at `own`, and not to one named at `rivals`."""
        text, alike = self.text, self._alike(one)
        at, order = alike.index(one), sum(start < own[0][0] for start, _ in rivals) if own else -1
        run = self._run(one, alike)
        named = sorted([*own, *rivals])
        found: Features = {
            "is test": bool(one.test),
            "mentions": len(own),
            "rivals": len(rivals),
            "order": order,
            "alike": len(alike),
            "alike before": at,
            "run": len(run),
            "in run": run.index(one),
            "order is place": order == at,
            "order is place in run": order == run.index(one),
            "order is pair": order == at // 2,
            "order is parity": order == at % 2,
            "as many": len(named) == len(alike),
            "respectively": "respective" in text,
            "depth": self._depth(one.start),
            **{f"before:{word}": 1 for word in tokens(text[: one.start])[-2:]},
            **{f"after:{word}": 1 for word in tokens(text[one.end :])[:2]},
        }
        for side, spans in (
            ("left", [s for s in named if s[0] < one.start][::-1]),
            ("right", [s for s in named if s[0] >= one.start]),
        ):
            rank = next((rank for rank, span in enumerate(spans) if span in own), -1)
            found[f"{side} rank"] = rank
            found[f"{side} nearest"] = min(abs(spans[0][1] - one.start), abs(spans[0][0] - one.end)) if spans else 400
            if rank >= 0:
                start, end = (spans[rank][1], one.start) if side == "left" else (one.end, spans[rank][0])
                gap = text[start:end]
                found |= bag(f"{side} gap", gap) if len(gap) < 30 else {}
                found |= {
                    f"{side} distance": len(gap) + 1,
                    f"{side} figures": sum(start <= other.start < end for other in alike),
                    f"{side} tests": sum(start <= other.start < end for other in self.printed if other.test),
                    f"{side} against": len(_AGAINST.findall(gap)),
                    f"{side} breaks": len(wording.CLAUSE_BREAK.findall(gap)),
                    f"{side} closed": gap.count(")") - gap.count("("),
                    f"{side} is compared with": bool(
                        _AGAINST.search(text[max(spans[rank][0] - 30, 0) : spans[rank][0]])
                    ),
                }
        return found

    @staticmethod
    def _run(one: Printed, alike: Sequence[Printed]) -> list[Printed]:
        """Return the figures that stand in a list with this one, as in "4.1 vs 3.2"."""
        run: list[Printed] = []
        for other in alike:
            if run and other.start - run[-1].end > 18:
                if one in run:
                    break
                run = []
            run.append(other)
        return run

    def partner_features(self, first: Printed, second: Printed) -> Features:
        """Return what may show that a figure and a later one are two arms' figures for one result."""
        assert first.figure
        assert second.figure
        text, gap = self.text, self.text[first.end : second.start]
        alike, values = self._alike(first), [abs(one.value.value) + 1e-3 for one in (first.figure, second.figure)]
        runs = [self._run(one, self._alike(one)) for one in (first, second)]

        def between(starts: Iterable[int]) -> int:
            return sum(first.end <= start < second.start for start in starts)

        def around(one: Printed) -> tuple[tuple[str, ...], ...]:
            return tokens(text[: one.start])[-1:], tokens(text[one.end :])[:1]

        return {
            **(bag("gap", gap) if len(gap) < 60 else {}),
            **{f"before second:{word}": 1 for word in tokens(gap)[-2:]},
            **{f"before first:{word}": 1 for word in around(first)[0]},
            "alike": len(alike),
            "alike before": alike.index(first),
            "is alike": second in alike,
            "same shape": shape_of(text[first.start : first.end]) == shape_of(text[second.start : second.end]),
            "same step": first.figure.value.step == second.figure.value.step,
            "same before": around(first)[0] == around(second)[0],
            "same after": around(first)[1] == around(second)[1],
            "ratio": abs(math.log(values[0] / values[1])),
            "distance": len(gap),
            "depth": self._depth(first.start),
            "deeper": self._depth(second.start) - self._depth(first.start),
            "same run": runs[0] == runs[1],
            "run": len(runs[0]),
            "second run": len(runs[1]),
            "in run": runs[0].index(first),
            "same place in run": runs[0].index(first) == runs[1].index(second),
            "alike between": between(one.start for one in alike),
            "figures between": between(one.start for one in self.printed if one.figure),
            "tests between": between(one.start for one in self.printed if one.test),
            "arms between": between(one.start for one in self.arm_mentions),
            "outcomes between": between(one.start for one in self.sentence.tags.outcomes),
            "times between": between(one.start for one in self.times),
            "against": len(_AGAINST.findall(gap)),
            "breaks": len(wording.CLAUSE_BREAK.findall(gap)),
            "arms": len(self.arms),
            "arms named": len({mention.owner for mention in self.arm_mentions}),
            "outcomes": len(self.sentence.tags.outcomes),
            "respectively": "respective" in text,
        }

    def arm_features(self, one: Printed) -> list[Features]:
        """Return, for each arm, what may show that a figure is that arm's."""
        assert one.figure
        alike, figure, rows = self._alike(one), one.figure, []
        partner = alike[alike.index(one) ^ 1] if alike.index(one) ^ 1 < len(alike) else one
        lead = (
            math.copysign(1, gap) if partner.figure and (gap := figure.value.value - partner.figure.value.value) else 0
        )
        said = self.text[: one.start].lower()
        moves = [
            (found.start(), sign)
            for words, sign in ((wording.UP, 1), (wording.DOWN, -1))
            for found in words.finditer(said)
        ]
        firsts = list(dict.fromkeys(mention.owner for mention in self.arm_mentions))
        for at, arm in enumerate(self.arms):
            own = [mention[:2] for mention in self.arm_mentions if mention.owner == at]
            rivals = [mention[:2] for mention in self.arm_mentions if mention.owner != at]
            fits = figure_features(figure, arm.size or 0)
            place, run = firsts.index(at) if own else len(firsts), self._run(one, alike)
            rows.append(
                self.link_features(one, own, rivals)
                | {name: fits.get(name, -1) for name in ("share fits", "is a share", "implied over size")}
                | {
                    "control": arm.control,
                    "of all": figure.value.value * len(self.arms) / (self.document.facts.participants or math.inf),
                    "arms": len(self.arms),
                    "arms named": len(firsts),
                    "named": place if own else -1,
                    "named is parity": (place if firsts else int(arm.control)) == alike.index(one) % len(self.arms),
                    "named is place in run": (place if firsts else int(arm.control)) == run.index(one),
                    "total is size": figure.total.value == arm.size if figure.total and arm.size else -1,
                    "fits the words": lead * max(moves, default=(0, 0))[1] * (1 if place == 0 else -1) * bool(firsts),
                    "each": bool(re.search(r"\b(?:each|per group|groups of|both)\b", self.text)),
                }
            )
        return rows

    def choice_features(self, one: Printed, spans: Sequence[tuple[int, int]]) -> list[Features]:
        """Return, for each of some outcomes or times, what may show that a figure is about it."""
        return [
            self.link_features(one, [span], [other for other in spans if other != span])
            | {f"opens:{word}": 1 for word in tokens(self.text[: span[0]])[-1:]}
            | {f"closes:{word}": 1 for word in tokens(self.text[span[1] :])[:1]}
            for span in spans
        ]
