"""Which of a paper's names says best what an arm received. It is the subject of the arm's claims."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from edgeproof.core.inference.linear import Features
from edgeproof.core.text.terms import words
from edgeproof.core.trials.arms.candidates import Candidate
from edgeproof.core.trials.arms.mentions import arm_terms, says_what_was_given
from edgeproof.core.trials.arms.names import Names
from edgeproof.core.trials.likeness import share, with_leads
from edgeproof.core.trials.tables.features import bag
from edgeproof.core.trials.tables.labelling import DOSE

Owned = Mapping[Candidate, float]
"""An arm's names, each with the probability that it is that arm's."""
_RANKED = ("name treatment", "name weight", "name acts", "name in title", "mentions", "rarest word", "owned", "covers")


def shown(spelt: str) -> str:
    return re.sub(r"(?i)^the |(?<=\w\w) (?:group|arm)s?$", "", spelt)


def naming_features(names: Names, arms: Sequence[Owned], at: int, control: float) -> dict[Candidate, Features]:
    """Return what may show that each name is the one to call an arm by.

    A name that no arm has may be chosen, unless another arm's name has all its words.
    """
    own, others = arms[at], [one for arm in arms if arm is not arms[at] for one in arm]
    terms = {one: arm_terms(names.spelt[one]) for one in names.found}
    theirs = frozenset().union(*(terms[one] for one in others))
    found = [one for one in names.found if one in own or not any(terms[one] <= terms[other] for other in others)]
    used = Counter[str]()
    for one in own:
        used.update(dict.fromkeys(terms[one] - theirs, 1 + len(one.tables) + round(one.weight)))
    in_tables = [terms[one] for one in own if one.tables and says_what_was_given(names.spelt[one])]
    rows = []
    for one in found:
        name, said = shown(names.spelt[one]), terms[one]
        kin = [terms[other] for other in found if other is not one]
        rows.append(
            {
                **names.own_features("name", one),
                **bag("first", " ".join(name.split()[:1])),
                **bag("last", " ".join(name.split()[-1:])),
                **bag("word", name),
                "owned": own.get(one, 0),
                "is its best": one is next(iter(own)),
                "like its names": max((names.likeness(one, other) for other in own if other is not one), default=-1),
                "like others' names": max((names.likeness(one, other) for other in others), default=-1),
                "covers": sum(used[term] for term in said) / (used.total() or 1),
                "in its names": share(said, used),
                "in others' names": share(said, theirs),
                "holds its tables'": any(other <= said for other in in_tables) if in_tables else -1,
                "holds": sum(other < said for other in kin),
                "held": sum(said < other for other in kin),
                "mentions": names.counts[one],
                "rarest word": min((names.word_counts[word] for word in words(name)), default=0),
                "words": len(name.split()),
                "letters": len(name),
                "capitals": sum(map(str.isupper, name)) / (len(name) or 1),
                "digits": sum(map(str.isdigit, name)),
                "dose": bool(DOSE.search(name)),
                "brackets": abs(name.count("(") - name.count(")")),
                "spelt out": names.spelt[one] != one.name,
                "control": control,
                "arms": len(arms),
                "its names": len(own),
                "its best treatment": max(names.treatment[other] for other in own),
            }
        )
    return dict(zip(found, with_leads(rows, _RANKED), strict=True))
