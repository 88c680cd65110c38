"""Made-up news of a deal or a post, in which one date or amount is the edge's own and others are not."""

import calendar
import random
from collections.abc import Iterator, Sequence

from edgeproof.core.domain.claim import Claim
from training.edge_variants import ANOTHER, STATED, Labelled

EVENTS = {
    "{a} acquired {b}|{b} was acquired by {a}|{a} owns {b}|{b} is subsidiary of {a}": (
        "{A} bought {B} in {date} for {sum}|In {date}, {A} paid {sum} for {B}|{B} was sold to {A} for {sum} in {date}|"
        "{A} completed its {sum} takeover of {B} in {date}|{A} acquired {B} in {date} in a deal worth {sum}|"
        "{A} closed the purchase of {B} in {date}, paying {sum}|{A} took over {B} in {date}. The price was {sum}|"
        "{A} has acquired {B}. The {sum} deal closed in {date}"
    ),
    "{a} invested in {b}|{b} is funded by {a}": (
        "{A} invested {sum} in {B} in {date}|{B} raised {sum} from {A} in {date}|In {date} {A} put {sum} into {B}|"
        "{B} closed a {sum} round in {date}. {A} provided the money"
    ),
    "{a} is lent to {b}|{a} supplies {b}|{b} is customer of {a}": "{B} signed a {sum} contract with its lender and supplier {A} in {date}",
    "{a} partnered with {b}|{a} partners with {b}|{a} licenses to {b}": (
        "{A} has been a partner and licensor of {B} since {date}|{A} and {B} signed a licensing partnership in {date}"
    ),
    "{a} works for {b}|{a} is ceo of {b}": (
        "{A} has been chief executive of {B} since {date}|{A} joined {B} as its chief executive in {date}|"
        "In {date}, {B} made {A} its CEO, on a salary of {sum}"
    ),
}
ASIDES = (
    ", founded in {x},|, which was set up in {x},|, whose sales are {y},|, which has {y} in the bank,|"
    ", which first made headlines in {x},|, with debts of {y},"
).split("|")
SEQUELS = (
    ", after talks that began in {x}|, out of a budget of {y}|, and expects to save {y} a year|, helped by a {y} loan|"
    ". A further {y} is set aside for repairs|. A new product followed in {x}|. Profits last year were {y}|"
    ", according to a report from {x}|. An earlier approach failed in {x}"
).split("|")


def _date(rng: random.Random) -> str:
    month, year = calendar.month_name[rng.randint(1, 12)], rng.randint(1985, 2025)
    return rng.choice([f"{year}", f"{month} {year}", f"{rng.randint(1, 28)} {month} {year}"])


def _sum(rng: random.Random) -> str:
    size = rng.choice([rng.randint(2, 990), rng.randint(11, 99) / 10])
    return rng.choice(
        [f"${size} million", f"€{size} million", f"£{size}m", f"{size} million euros", f"${size} billion"]
    )


def dated_edges(names: Sequence[str], count: int, rng: random.Random) -> Iterator[Labelled]:
    """Yield claims that end with a date or an amount of their text, which is theirs about half the time."""
    for _ in range(count):
        wordings, texts = rng.choice([*EVENTS.items(), *list(EVENTS.items())[:2]])
        a, b = rng.sample(names, 2)
        values = {"date": _date(rng), "x": _date(rng), "sum": _sum(rng), "y": _sum(rng)}
        text = rng.choice(texts.split("|")) + rng.choice(SEQUELS) + "."
        end = rng.choice("AB")
        text = text.replace(f"{{{end}}}", f"{{{end}}}" + rng.choice([*ASIDES, "", "", ""]), 1)
        slot = rng.choice([name for name in values if f"{{{name}}}" in text])
        link = rng.choice(["in", "in", "since"]) if slot in ("date", "x") else "for"
        sentence = f"{rng.choice(wordings.split('|')).format(a=a, b=b)} {link} {values[slot]}."
        text = text.format(A=a, B=b, **values).replace(",,", ",").replace(",.", ".")
        yield Labelled(
            Claim(a, "said", b, sentence=sentence), text, STATED if slot in ("date", "sum") else ANOTHER, 0.7
        )
