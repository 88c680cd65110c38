"""An edge with its text and label, and the further examples that a rule can make from a stated one."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.sentence import predicate_words
from edgeproof.core.judges.grounding.knowledge.predicates import is_symmetric

STATED, REVERSED, UNSTATED = frozenset({"states"}), frozenset({"reversed"}), frozenset({"co_mention"})
ANOTHER = frozenset({"co_mention", "other_value"})
TRADES = ["Inc.", "Ltd", "Group", "Holdings", "plc", "GmbH", "Corporation", "Systems", "Technologies", "Company"]


@dataclass(frozen=True)
class Labelled:
    claim: Claim
    text: str
    answers: frozenset[str]
    """Those that its label allows."""
    weight: float = 1.0
    right_subject: str | None = None
    right_object: str | None = None
    """What the text has in place of a wrong end."""

    def changed(self, answers: frozenset[str], **fields: str) -> "Labelled":
        return Labelled(replace(self.claim, **fields), self.text, answers)


def turned(one: Labelled) -> Labelled:
    answers = STATED if is_symmetric(predicate_words(one.claim.predicate)) else REVERSED
    return one.changed(answers, subject=one.claim.object, object=one.claim.subject)


def inverted(one: Labelled) -> Labelled:
    """Return the same statement under the inverse predicate: `A LEADER B` becomes `B LEADER_OF A`."""
    words = predicate_words(one.claim.predicate).removeprefix("has ").split()
    if len(words) == 2 and (words[1] == "of" or (words[1] == "by" and words[0].endswith("ed"))):
        inverse = words[0] if words[1] == "by" else f"has {words[0]}"
    elif len(words) == 1 and re.fullmatch(r".*ed|.*[^s]", words[0]):
        inverse = f"{words[0]} {'by' if words[0].endswith('ed') else 'of'}"
    else:
        return one
    claim = Claim(one.claim.object, inverse, one.claim.subject)
    return Labelled(claim, one.text, one.answers, one.weight, one.right_object, one.right_subject)


def _near_miss(name: str, rng: random.Random) -> str:
    at = rng.choice([at for at, letter in enumerate(name) if letter.isdigit()][-3:])
    return name[:at] + str((int(name[at]) + rng.randint(1, 9)) % 10) + name[at + 1 :]


def with_absent_end(one: Labelled, others: Sequence[Labelled], rng: random.Random) -> Labelled | None:
    """Return the edge with one end replaced by a name that the text lacks: a stranger, a namesake or a near number."""
    end = rng.choice(["object", "object", "subject"])
    own, other = getattr(one.claim, end), getattr(rng.choice(others).claim, end)
    if re.search(r"\d", own) and rng.random() < 0.7:
        other = _near_miss(own, rng)
    elif " " in own and " " in other and own.istitle() and other.istitle() and rng.random() < 0.4:
        first, last = rng.sample([own, other], 2)
        other = f"{first.split()[0]} {last.split()[-1]}"
        if first.split()[0] == last.split()[0] or first.split()[-1] == last.split()[-1]:
            return None
    if other.lower() in one.text.lower() or own.lower() in other.lower():
        return None
    answers = frozenset({"other_value"}) if end == "object" else ANOTHER
    return replace(one.changed(answers, **{end: other}), **{f"right_{end}": own})


def with_longer_name(one: Labelled, rng: random.Random) -> Labelled:
    """Return the edge with an end under a fuller name than the text's, as a register would have it."""
    end = rng.choice(["subject", "object"])
    own = getattr(one.claim, end)
    if not own.istitle() or own[0].isdigit():
        return one
    first, _, rest = own.partition(" ")
    longer = (
        f"{first} {rng.choice('ABDEJKLMR')}. {rest}" if rest and rng.random() < 0.4 else f"{own} {rng.choice(TRADES)}"
    )
    return replace(one, claim=replace(one.claim, **{end: longer}))


def variant(one: Labelled, alike: Sequence[Labelled], others: Sequence[Labelled], rng: random.Random) -> Labelled:
    """Return a random variant of a stated edge. `alike` have its predicate, and `others` are all of its set."""
    draw = rng.random()
    if draw < 0.3:
        return turned(one)
    if draw < 0.75:
        return with_absent_end(one, alike if len(alike) > 3 else others, rng) or one
    predicate = rng.choice(others).claim.predicate
    shared = set(predicate_words(predicate).split()) & set(predicate_words(one.claim.predicate).split())
    return one if shared - {"of", "in", "by", "for"} else replace(one.changed(ANOTHER, predicate=predicate), weight=0.7)
