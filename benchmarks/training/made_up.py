"""Short made-up trial reports in every usual layout, labelled as `trial_tables` labels its papers.

Published papers are long and untidy. These teach the plain cases, such as a note that names the spread, and keep the
models from needing a long paper around a table. The names are those that a model wrote for real trials.
"""

import math
import random
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from statistics import NormalDist

import diskcache

from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.trials.appraisal import appraised
from edgeproof.core.trials.times import times_in
from training.trials import Trial, written

MADE_UP = "made-up-"
CONTROLS = ("placebo", "placebo", "control", "usual care", "saline", "sham")
SPREADS = {"mean_sd": ("SD", "standard deviation"), "mean_se": ("SE", "SEM", "standard error")}
TIMES = (("Week 4", "4w"), ("8 weeks", "8w"), ("Week 12", "12w"), ("6 months", "6mo"), ("Month 12", "12mo"))
HOURS = (("0-6 h", "6h"), ("12 h", "12h"), ("0-24 h", "24h"), ("48 hours", "48h"))
SENTENCES = (
    "{O} was {a} with {A} and {b} with {B}{p}.",
    "{O} was {a} in the {A} group and {b} in the {B} group{p}.",
    "{O} was {way} with {A} than with {B} ({a} vs {b}{q}).",
    "{O} was {way} in the {A} group than in the {B} group [{a} and {b}, respectively]{p}.",
    "{O} was {way} with {A} ({a}) than with {B} ({b}){p}.",
    "{O} was {a} and {b} in the {A} and {B} groups, respectively{p}.",
    "Compared with {B}, {A} gave {way} {o} ({b} vs {a}{q}).",
    "{O} was {way} with {A} than with {B} ({m} {c}{q}).",
    "{O} was {a} with {A} and {b} with {B} ({m} {c}{q}).",
    "At {t}, {o} was {a} with {A} versus {b} with {B}{p}.",
)
AT_BASELINE = (
    "At baseline, {o} was {a} in the {A} group and {b} in the {B} group{p}.",
    "Baseline {o} was {a} with {A} and {b} with {B}{p}.",
    "Before treatment, {o} was {a} and {b} in the {A} and {B} groups{p}.",
    "At entry, {o} was {way} with {A} than with {B} ({a} vs {b}{q}).",
    "{O} at baseline was {a} with {A} versus {b} with {B}{p}.",
)
CHARACTERISTICS = ("Age", "Age, years", "Age (y)", "Height", "Years since diagnosis", "Duration of illness")
EARLIER = ("{} change in the last 6 months", "Change in {} before entry", "Previous change in {}")


@cache
def real_names() -> tuple[list[str], list[tuple[str, str]]]:
    arms = {name.split("|")[0].strip() for _, key, name in written("arms-and-absent") if key == "A"}
    outcomes = [
        (name, miss) for *_, name, _, miss in written("outcome-wordings") if len(name) < 30 and not times_in(name)
    ]
    return sorted(name for name in arms if len(name) < 22 and name.replace(" ", "").isalpha()), outcomes


@dataclass
class Measured:
    name: str
    miss: str
    statistic: str
    level: float


class Paper:
    def __init__(self, number: int) -> None:
        self.id, self.rng = f"{MADE_UP}{number}", random.Random(number)
        rng, (treatments, outcomes) = self.rng, real_names()
        names = [*rng.sample(treatments, rng.choice((1, 1, 1, 2))), rng.choice(CONTROLS)]
        self.style = rng.choice(("plain", "plain", "plain", "short", "code", "code", "generic", "active", "active"))
        names[-1] = rng.choice(treatments) if self.style == "active" else names[-1]
        self.arms = {}
        for letter, name in zip("ABC", names, strict=False):
            is_control = name == names[-1]
            label = {
                "code": f"Group {letter if number % 2 else name[0].upper() + letter}",
                "short": f"{name[0]}{name[-2:]}".upper(),
            }.get(self.style, name.capitalize())
            label = (
                ("Control" if is_control else "Intervention") if self.style == "generic" and len(names) == 2 else label
            )
            self.arms[letter] = {
                "name": name,
                "control": is_control,
                "size": rng.randint(15, 120),
                "aliases": [label],
            }
        self.says_control = self.style == "active" and rng.random() < 0.7
        """Whether the allocation marks an active comparator as the control."""
        self.arms[letter]["aliases"] += ["control"] * self.says_control
        self.arms["A"]["aliases"] += ["treatment"] * (self.says_control and len(names) == 2)
        self.order = rng.choice([list(self.arms)] * 3 + [list(self.arms)[::-1]])
        self.is_titled = number % 4 > 0
        self.explains_codes = (
            self.style != "code" or number % 7 > 3 or len({a["size"] for a in self.arms.values()}) < len(names)
        )
        """Otherwise only the sizes, and figures that the text repeats, show whose each code is."""
        self.tabled = [key for key in self.order if key != "B" or len(names) < 3 or number % 5 > 1]
        """A table may leave out one arm of three."""
        if not self.explains_codes:  # Then neither a code's letter nor its column may give its arm away.
            rng.shuffle(self.tabled)
            for at, key in enumerate(dict.fromkeys([*self.tabled, *self.arms])):
                self.arms[key]["aliases"] = [f"Group {('ABC', '123')[number % 2][at]}"]
        self.spread, self.brackets, self.counts = (
            rng.choice(("mean_sd", "mean_sd", "mean_se", "mean_ci")),
            rng.random() < 0.4,
            rng.randrange(6),
        )
        self.outcomes = [
            Measured(
                name[0].upper() + name[1:],
                miss,
                rng.choice((self.spread, self.spread, "count", "count", "median_iqr")),
                10 ** rng.uniform(0.3, 2.2),
            )
            for name, miss in rng.sample(outcomes, rng.choice((1, 1, 2, 3, 4)))
        ]
        self.labels = {
            "arms": self.arms,
            "design": "parallel",
            "tables": [],
            "questions": [],
            "abstract": [],
            "sentence_figures": [],
        }
        self.labels["absent"] = [self.outcomes[0].miss, rng.choice(outcomes)[0]]

    def figure(self, outcome: Measured, letter: str, change: bool = False) -> tuple[str, str, float, float]:
        """Return a figure as it is printed, its statistic, its value and its standard error."""
        rng, size = self.rng, self.arms[letter]["size"]
        if outcome.statistic == "count":
            events = rng.randint(1, int(size * 0.6))
            share = 100 * events / size
            forms = (
                (f"{events} ({share:.1f})", "n_pct"),
                (f"{events} ({share:.0f}%)", "n_pct"),
                (f"{events}/{size}", "n_of_N"),
                (f"{share:.1f}%", "pct"),
            )
            forms += (f"{share:.0f}% ({events}/{size})", "n_of_N"), (f"{events}/{size} ({share:.1f}%)", "n_of_N")
            return *forms[self.counts], events / size, math.sqrt(events * (size - events) / size**3)
        mean, deviation = (
            outcome.level * (rng.uniform(0.88, 1.12) - change * 1.05),
            outcome.level * rng.uniform(0.1, 0.3),
        )
        error = deviation / math.sqrt(size)
        if outcome.statistic in SPREADS:
            second = max(deviation if outcome.statistic == "mean_sd" else error, 0.1)
            return (
                f"{mean:.1f} ({second:.1f})" if self.brackets else f"{mean:.1f} ± {second:.1f}",
                outcome.statistic,
                mean,
                error,
            )
        low, high = (2 * error, 2 * error) if outcome.statistic == "mean_ci" else (0.5 * deviation, 0.9 * deviation)
        return (
            f"{mean:.1f} ({mean - low:.1f}{' to ' if change else '–'}{mean + high:.1f})",
            outcome.statistic,
            mean,
            error,
        )

    def declared(self, statistic: str) -> str:
        if statistic in SPREADS:
            word = self.rng.choice(SPREADS[statistic])
            return f"mean ({word})" if self.brackets else f"mean ± {word}"
        return {
            "count": "n (%)",
            "mean_ci": "mean (95% CI)",
            "median_iqr": self.rng.choice(("median (IQR)", "median (range)")),
        }[statistic]

    @staticmethod
    def test(first: tuple, second: tuple) -> str:
        p = 2 * NormalDist().cdf(-abs(first[2] - second[2]) / math.hypot(first[3], second[3]))
        return "<0.001" if p < 0.001 else f"{p:.3f}"

    def opening(self, sized: bool) -> str:
        def named(letter: str) -> str:
            arm = self.arms[letter]
            aside = [arm["aliases"][0].replace("Group", "group")] * (
                self.style in ("short", "code") and self.explains_codes
            ) + [f"n = {arm['size']}"] * sized
            aside = ["control"] * (self.says_control and arm["control"]) + aside
            return arm["name"] + (f" ({', '.join(aside)})" if aside else "")

        *first, last = map(named, self.order)
        lead = self.rng.choice(
            (
                "Adults were randomly assigned to",
                "Patients were randomised to receive",
                "We randomly allocated participants to",
            )
        )
        allocation = f"{lead} {', '.join(first)} or {last}."
        if self.style == "code" and self.rng.random() < 0.5 and self.explains_codes:
            parts = (
                f"{arm['aliases'][0].replace('Group', 'group')}{' (n = ' + str(arm['size']) + ')' if sized else ''} received {arm['name']}"
                for key, arm in self.arms.items()
            )
            allocation = f"Patients were randomised to {len(self.arms)} groups: {', and '.join(parts)}."
        title = self.rng.choice(
            ("{} in adults: a randomised trial", "Effect of {} on " + self.outcomes[0].name.lower(), "A trial of {}")
        )
        self.labels["abstract"].append(allocation)
        if not self.is_titled:
            return f"{allocation}\n\n"
        return f"# {title.format(self.arms['A']['name'])}\n\n## Methods\n\n{allocation}\n\n## Results\n\n"

    def sentences(self) -> str:
        rng, found = self.rng, []
        for outcome in self.outcomes:
            letters = rng.sample(["A", list(self.arms)[-1]], 2) if rng.random() < 0.4 else ["A", list(self.arms)[-1]]
            figures, is_baseline = [self.figure(outcome, letter) for letter in letters], rng.random() < 0.15
            template = rng.choice(AT_BASELINE if is_baseline else SENTENCES)
            self.labels["absent"] += [outcome.name.lower()] * is_baseline
            says = {"mean_sd": "SD ", "mean_se": "SE ", "mean_ci": "95% CI ", "median_iqr": "IQR "}.get(
                outcome.statistic, ""
            )
            texts = [text.replace("(", f"({says}") for text, *_ in figures]
            texts = [f"{text.replace('± ', '(SE ')})" if "±" in text and says == "SE " else text for text in texts]
            p, (time, tag) = f"p = {self.test(*figures)}".replace("= <", "< "), rng.choice(TIMES)
            names = [
                self.arms[letter]["aliases"][0].replace("Group", "group")
                if self.style in ("short", "code") and self.explains_codes
                else self.arms[letter]["name"]
                for letter in letters
            ]
            if self.says_control and len(self.arms) == 2 and "{A} group" in template:
                names = [self.arms[letter]["aliases"][-1] for letter in letters]
            tested = rng.random() < 0.7
            words = {
                "O": outcome.name,
                "o": outcome.name.lower(),
                "t": time.lower(),
                "p": f" ({p})" * tested,
                "q": f"; {p}" * tested,
            }
            gap, margin = figures[0][2] - figures[1][2], 2 * math.hypot(figures[0][3], figures[1][3])
            ratio, is_count = figures[0][2] / figures[1][2], outcome.statistic == "count"
            limits = (ratio, ratio / 1.6, ratio * 1.6) if is_count else (gap, gap - margin, gap + margin)
            words["c"] = "{:.2f}{} 95% CI {:.2f} to {:.2f}".format(limits[0], rng.choice(",;"), *limits[1:])
            words["m"] = rng.choice(
                ("RR", "OR", "HR", "relative risk", "odds ratio")
                if is_count
                else ("MD", "mean difference", "difference")
            )
            sentence = template.format(
                **words,
                A=names[0],
                B=names[1],
                a=texts[0],
                b=texts[1],
                way="higher" if figures[0][2] > figures[1][2] else "lower",
            )
            found.append(sentence := sentence.replace("the group", "group").replace(" group group", " group"))
            common = {"sentence": len(self.labels["abstract"]), "outcome": outcome.name} | (
                {"time": tag} if "{t}" in template else {}
            )
            common |= {"baseline": True} if is_baseline else {}
            self.labels["abstract"].append(sentence)
            self.labels["sentence_figures"] += [
                common | {"text": text, "arm": letter, "statistic": one[1]}
                for text, letter, one in zip(texts, letters, figures, strict=True)
                if "{a}" in template
            ]
            self.labels["sentence_figures"] += [
                common | {"text": words["c"], "role": "ratio" if is_count else "diff", "contrast": letters}
            ] * ("{c}" in template)
            self.labels["sentence_figures"] += [common | {"text": p, "role": "p"}] * tested
        return " ".join(found)

    def table(self, sized: bool, kind: str) -> str:
        """Return a table whose arms, times and outcomes each run down its rows or across its columns."""
        rng = self.rng
        times = [("", {})]
        if kind == "outcome" and rng.random() < 0.6:
            pool = rng.choice((TIMES, TIMES, HOURS))
            later = [
                (label, {"time": tag}) for label, tag in sorted(rng.sample(pool, rng.choice((1, 2))), key=pool.index)
            ]
            first = rng.choice(("Baseline", "Baseline", "Before", "Week 0", "Pre", "T0"))
            later = (
                [({"Before": "After", "Pre": "Post", "T0": "T1"}[first], {"time": "end"})]
                if first in ("Before", "Pre", "T0")
                else later
            )
            times = later if pool is HOURS and len(later) > 1 else [(first, {"baseline": True}), *later]
            times += [("Change", {"change": True})] * (
                rng.random() < 0.25 and all(one.statistic != "count" for one in self.outcomes)
            )
        where = (
            rng.choice(("corner", "label", "notes", "caption"))
            if len({one.statistic for one in self.outcomes} - {"count"}) < 2
            else "label"
        )
        declared = self.declared(next((one.statistic for one in self.outcomes if one.statistic != "count"), "count"))
        arms = [
            (self.arms[key]["aliases"][0] + f" (n = {self.arms[key]['size']})" * sized, {"arm": key})
            for key in self.tabled
        ]
        outcomes = [
            (one.name + f", {self.declared(one.statistic)}" * (where == "label"), {"outcome": one})
            for one in (self._characteristics() if kind == "baseline" else self.outcomes)
        ]
        down, across = rng.choice(
            [((outcomes,), (arms, times))] * 2
            + [
                ((outcomes,), (times, arms)),
                ((outcomes, times), (arms,)),
                ((outcomes, times), (arms,)),
                ((outcomes, arms), (times,)),
                ((arms,), (outcomes, times)),
            ]
        )
        down, across = ([axis for axis in side if axis != [("", {})]] or [[("Value", {})]] for side in (down, across))
        columns = [
            ([label for label, _ in parts], {k: v for _, tags in parts for k, v in tags.items()})
            for parts in product(*across)
        ]
        levels = [list(level) for level in zip(*(labels for labels, _ in columns), strict=True)]
        levels = levels if rng.random() < 0.5 else [[" ".join(labels) for labels, _ in columns]]
        tested = len(self.tabled) == 2 and "arm" in columns[0][1] and rng.random() < 0.6
        corner = declared.capitalize() if where == "corner" else rng.choice(("", "Outcome", "Variable"))
        rows = [
            [corner * (at == 0), *level, *[rng.choice(("p", "P value")) * (at == 0)] * tested]
            for at, level in enumerate(levels)
        ]
        row_tags, cells = [{}] * len(rows), {}
        for parts in product(*down):
            tags = {k: v for _, own in parts for k, v in own.items()}
            if len(parts) > 1 and parts[1] == down[1][0]:
                rows, row_tags, heading = (
                    [*rows, [parts[0][0], *[""] * (len(columns) + tested)]],
                    [*row_tags, {}],
                    len(rows),
                )
            figures = []
            for x, (_, own) in enumerate(columns, 1):
                both = tags | own
                figures.append(self.figure(both["outcome"], both["arm"], "change" in both))
                cells[both["outcome"].name, both.get("time"), "change" in both, "baseline" in both, both["arm"]] = {
                    "row": len(rows),
                    "column": x,
                }
                (own if "outcome" in own else tags)["statistic"] = figures[-1][1]
            last = {own["arm"]: figure for (_, own), figure in zip(columns, figures, strict=True)} if tested else {}
            rows.append(
                [parts[-1][0], *(figure[0] for figure in figures), *([self.test(*last.values())] if tested else [])]
            )
            row_tags = [
                *row_tags,
                {k: v for k, v in tags.items() if k != "outcome"}
                | ({"outcome_in": f"r{heading}"} if len(parts) > 1 else {}),
            ]
        column_tags = [
            {},
            *(
                {k: v for k, v in own.items() if k != "outcome"} | ({"outcome_in": "col"} if "outcome" in own else {})
                for _, own in columns
            ),
            *[{"role": "p"}] * tested,
        ]
        number = len(self.labels["tables"])
        self.labels["tables"].append(
            {"rows": rows, "kind": kind, "default": {}, "row_tags": row_tags, "column_tags": column_tags}
        )
        if kind == "outcome":
            self._ask(number, times, cells)
        caption = rng.choice(
            ("Baseline characteristics", "Characteristics of the participants", "The participants", "Study groups")
            if kind == "baseline"
            else ("Outcomes", "Results", "Outcomes at the end of the trial", "Effects of treatment")
        )
        lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        said = self._repeated(rows, cells) if kind == "outcome" and not self.explains_codes else ""
        return f"{said}Table {number + 1}. {caption}{f', {declared}' * (where == 'caption')}\n\n{lines}\n\n{f'Values are {declared}.' * (where == 'notes')}\n\n"

    def _repeated(self, rows: list[list[str]], cells: dict) -> str:
        """Return a paragraph that gives two of a table's figures under their arms' own names, or none."""
        outcome, *when, _ = list(cells)[-1]
        letters = self.rng.sample(self.tabled, 2)
        a, b = (rows[(cell := cells[outcome, *when, key])["row"]][cell["column"]] for key in letters)
        first, second = (self.arms[key]["name"] for key in letters)
        return self.rng.choice(("", self.rng.choice(SENTENCES[:2]) + "\n\n")).format(
            O=outcome, a=a, b=b, A=first, B=second, p=""
        )

    def _characteristics(self) -> list[Measured]:
        """Return the rows of a table of baselines. One may be of a change before the trial."""
        rng, first = self.rng, self.outcomes[0]
        earlier = replace(first, name=rng.choice(EARLIER).format(first.name.lower()).capitalize())
        own = Measured(rng.choice(CHARACTERISTICS), "", self.spread, rng.uniform(20, 70))
        return [own, *self.outcomes, *[earlier] * (rng.random() < 0.3)]

    def _ask(self, table: int, times: list, cells: dict) -> None:
        later = [(label, tags) for label, tags in times if "baseline" not in tags and "change" not in tags]
        for outcome in self.outcomes[:2]:
            label, tags = self.rng.choice([("", later[-1][1]), *[one for one in times if "baseline" not in one[1]]])
            if not label and len(later) > 1 and tags["time"].endswith("h"):
                label = later[-1][0]
            name = outcome.name.lower()
            name = (
                f"change in {name}" if "change" in tags else f"{name} at {label.lower()}" if times_in(label) else name
            )
            sides = [
                cells[outcome.name, tags.get("time"), "change" in tags, False, letter]
                for letter in ("A", list(self.arms)[-1])
            ]
            self.labels["questions"].append(
                {"outcome": name, "table": table, "intervention": sides[0], "comparator": sides[1]}
            )
        if times_in(later[-1][0]):
            self.labels["absent"].append(f"{self.outcomes[0].name.lower()} at 3 years")

    def text(self) -> str:
        sized = self.rng.random() < 0.5 or not self.explains_codes
        if self.rng.random() < 0.35:
            return self.opening(self.rng.random() < 0.75) + self.sentences()
        opening = self.opening(not sized or self.rng.random() < 0.5 or not self.explains_codes)
        opening = "" if sized and self.style == "plain" and self.rng.random() < 0.4 else opening
        kinds = self.rng.choice([["outcome"]] * 10 + [["baseline", "outcome"], ["baseline"]] * 2)
        if kinds == ["baseline"]:
            self.labels["absent"].append(self.outcomes[0].name.lower())
        return opening + "".join(self.table(sized, kind) for kind in kinds)


def made_up(count: int, cache: diskcache.Index) -> list[Trial]:
    papers = [Paper(number) for number in range(count)]
    documents = (read_documents(paper.text().encode(), paper.id + ".md")[0] for paper in papers)
    return [Trial(appraised(document), paper.labels, cache) for document, paper in zip(documents, papers, strict=True)]
