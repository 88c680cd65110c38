"""Made-up business news about posts, owners and ties between firms: held, planned, ended, or another's."""

import random
import re
from collections.abc import Iterator, Sequence

from edgeproof.core.domain.claim import Claim
from training.edge_variants import ANOTHER, STATED, Labelled, turned

FORMER, PLANNED = frozenset({"former"}), frozenset({"planned"})
POSTS = {
    "CEO": "chief executive|CEO|chief executive officer|boss",
    "CFO": "finance chief|finance director|chief financial officer|CFO",
    "COO": "chief operating officer|operations chief|COO",
    "CTO": "technology chief|chief technology officer|CTO",
    "CHAIRMAN": "chairman|chair|chairwoman",
    "PRESIDENT": "president",
    "": "chief scientist|head of sales|spokeswoman|general counsel|senior engineer|analyst|plant manager|head chef",
}
TRADES = (
    "company firm group business retailer lender grocer insurer manufacturer start-up carrier drugmaker utility".split()
)
FIRST_NAMES = (
    "Ana Ben Chloe Dev Elif Femi Greta Hiro Ivan Jade Kofi Lars Maya Nils Olga Pedro Rina Sam Tara Wei".split()
)
SURNAMES = (
    "Adler Bose Crane Dumas Eze Falk Gill Horvat Ito Joyce Kemp Lobo Marsh Noor Okoro Pike Roth Sato Tate Voss".split()
)
NEWS = (
    "reported higher sales on Monday|has cut its forecast|opened a new depot in May|has denied a report about {C}|"
    "held its annual meeting this week|won a contract from {C}|is raising prices"
).split("|")
# P holds the post T at A. Q is another person, and C another firm.
HOLDING = {
    STATED: (
        '{A} {news}. "It was a hard year," said the {trade}\'s {T}, {P}|{A} {news}. The statement was signed by {T} {P}|'
        "{A} {news}. The {trade}'s {T}, {P}, called it a turning point|{A} {news}. {P}, its {T}, declined to comment|"
        "{A} has named {P} as its {T} with immediate effect|{A} appointed {P} {T} in {year}, replacing {Q}|"
        "{Q} has resigned as {T} of {A}. The job has gone to {P}|{Q} stepped down as {T} of {A}. {P} took over the same day|"
        "{A} said {Q} will become its {T} in {later}. Until then the post stays with {P}|"
        "{P}, who left {C} in {year}, is now {T} of {A}|{A} {news}. {P}, who serves as {T}, said that it will expand|"
        "{P} will step down as {T} of {A} in {later}|{A}, whose {T} is {P}, plans to buy {C}"
    ),
    PLANNED: (
        "{A} said that {P} will become its {T} in {later}|{P} is to join {A} as {T} next spring|"
        "{A} has chosen {P} as its next {T}. {Q} stays in the post until {later}|{P} will succeed {Q} as {T} of {A} next year|"
        "{A} has named {P} as its {T}, effective from {later}|{P} is expected to be made {T} of {A}|"
        "{A} {news}. {P} is due to start as its {T} in the autumn|{P}, the incoming {T} of {A}, is still at {C}|"
        "{A} intends to appoint {P} {T}, subject to approval|{P} has agreed to take over as {T} of {A} once {Q} retires"
    ),
    FORMER: (
        "{P} spent eleven years as {T} of {A}, leaving in {year} to set up {C}|{P} has resigned as {T} of {A} and left|"
        "{P} joined {A} as {T} in {year}. Two years later {he} left the {trade}|{P} was {T} of {A} until {year}|"
        "{A} {news}. Its former {T}, {P}, now works at {C}|{A} has parted ways with its {T}, {P}|"
        "{P} is a known name in the trade. Before joining {C}, {he} served as {T} at {A}|"
        "{A} has appointed {Q} as {T}, replacing {P}, who has retired|{P} stepped down as {T} of {A} on Monday and is gone|"
        "{A} {news}. Separately, {T} {P} quit last week"
    ),
    ANOTHER: (
        "{A} {news}. {P}, {T} of {C}, welcomed the news|{Q}, the {T} of {A}, met {P} of {C}|"
        "{A} has signed a deal with {C}. {C}'s {T}, {P}, led the talks|{P}, who is {T} at {C}, praised {A}"
    ),
}
# A owns B.
OWNING = {
    STATED: (
        "{A} has completed its purchase of {B} from {C}|{A} bought {B} in {year}. The seller was {C}|"
        "{C} has sold {B} to {A}|{A} agreed to buy {B} in {year}. The deal closed last month|"
        "{B} {news}. The {trade} has been part of {A} since {year}|{A} is seeking a buyer for {B}, which it took over in {year}"
    ),
    PLANNED: (
        "{A} has agreed to buy {B}, a smaller rival, for {sum}|{A} is to acquire {B} from {C} for {sum}|"
        "{A} has agreed to acquire {B}. The deal is expected to close in {later}|{A} has made a {sum} offer for {B}|"
        "{B} has accepted a {sum} bid from {A}. The transaction still needs the regulator's approval|"
        "{A} announced a definitive agreement to purchase {B}|{C} will sell {B} to {A} next year|"
        "{A} is in talks to take over {B}. The two businesses remain separate|{B} is set to be bought by {A} for {sum}"
    ),
    FORMER: (
        "{C} has completed its purchase of {B}. The seller, {A}, keeps no interest in the {trade}|"
        "{C} bought {B} from {A} in {year} for {sum}|{A} has sold {B} to {C}|{A} divested {B} in {year}|"
        "{A} bought {B} in {year}. It has since sold the {trade}|{B} has a new owner. {C} paid {A} {sum} for it|"
        "{B}, once a unit of {A}, {news}|{C} has taken {B} off the hands of {A}|{A} has spun off {B}"
    ),
}
TIES = {
    "SUPPLIES": "supplier|supply",
    "SPONSORS": "sponsor|sponsor",
    "ADVISES": "adviser|advise",
    "AUDITS": "auditor|audit",
    "INSURES": "insurer|insure",
    "PARTNERS_WITH": "partner|work with",
    "DISTRIBUTOR_FOR": "distributor|distribute for",
}
# A is B's N.
TYING = {
    STATED: (
        "{A} has become the main {N} of {B}. Its previous {N}, {C}, withdrew in the summer|{B} {news}. Its {N} is {A}|"
        "{B} has replaced {C} with {A} as its {N}|{A}, a long-time {N} of {B}, {news}|{A} continues to {V} {B}"
    ),
    PLANNED: (
        "{A} will {V} {B} from {later}|{A} hopes to become a {N} of {B}, though nothing is signed|"
        "{B} is considering {A} as its next {N}|{A} has agreed to {V} {B}, starting next year"
    ),
    FORMER: (
        "{C} has become the {N} of {B}. The {trade}'s previous {N}, {A}, ended its contract in {year}|"
        "{B} has dropped {A} as its {N}|{B} has replaced {A} with {C} as its {N}|{A} used to {V} {B}|"
        "{A} became a {N} of {B} in {year}. The contract has since expired"
    ),
}


def news_edges(firms: Sequence[str], count: int, rng: random.Random) -> Iterator[Labelled]:
    """Yield edges with their made-up texts."""
    for _ in range(count):
        (a, b, c), post, tie = rng.sample(firms, 3), rng.choice(list(POSTS)), rng.choice(list(TIES))
        p, q = map(" ".join, zip(rng.sample(FIRST_NAMES, 2), rng.sample(SURNAMES, 2), strict=True))
        employed = [(p, "WORKS_FOR", a), (a, "EMPLOYS", p)]
        owned = [(a, "OWNS", b), (b, "SUBSIDIARY_OF", a), (b, "OWNED_BY", a), (a, "PARENT_OF", b)]
        kinds = [(HOLDING, employed + [(p, f"{post}_OF", a), (p, f"{post}_OF", a), (a, post, p)] * bool(post))] * 2
        texts, edges = rng.choice([*kinds, (OWNING, owned), (OWNING, owned), (TYING, [(a, tie, b)])])
        answers = rng.choice([STATED, *texts])
        if texts is OWNING and answers != FORMER:
            edges += [(a, "ACQUIRED", b), (b, "ACQUIRED_BY", a)] * 2
        template, (noun, verb) = rng.choice(texts[answers].split("|")), TIES[tie].split("|")
        text = re.sub("{news}", rng.choice(NEWS), template).format(
            **{"A": a, "B": b, "C": c, "P": p, "Q": q, "N": noun, "V": verb, "he": rng.choice(["he", "she"])},
            T=rng.choice(POSTS[post].split("|")),
            trade=rng.choice(TRADES),
            year=rng.randint(1995, 2023),
            later=f"{rng.choice(['January', 'April', 'July'])} {rng.randint(2024, 2031)}",
            sum=f"{rng.choice('$€£')}{rng.randint(3, 900)} million",
        )
        one = Labelled(Claim(*rng.choice(edges)), f"{text}.", answers, 0.8)
        if answers == STATED and (draw := rng.random()) < 0.25:
            other = rng.choice([name for name in ("CEO", "CFO", "CTO") if name != post])
            wrong_post = Labelled(Claim(p, f"{other}_OF", a), one.text, ANOTHER)
            one = wrong_post if texts is HOLDING and draw < 0.15 else turned(one)
        yield one
