"""A sheet's statements as they read with their abbreviations spelt out, indexed by their terms."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.figures import in_decimals


@dataclass(frozen=True, eq=False)
class Report:
    sheet: Sheet
    prose: list[str]
    terms: list[frozenset[str]]
    postings: dict[str, list[int]]
    """For each term, the statements that hold it."""
    tested: frozenset[str]
    """The terms of the sheet's opening, and of what its arms received."""
    control: str | None
    treated: tuple[frozenset[str], ...]
    """The terms of the names of each arm that is not a control."""

    def knows(self, term: str) -> bool:
        return term in self.postings or term in self.tested

    def weights(self, terms: Sequence[str]) -> dict[str, float]:
        """Return each term's share of a name. Rare terms weigh more."""
        raw = {term: math.log(2 + (len(self.prose) + 20) / (1 + len(self.postings.get(term, ())))) for term in terms}
        return {term: weight / sum(raw.values()) for term, weight in raw.items()}


@lru_cache(maxsize=256)
def report(sheet: Sheet) -> Report:
    """Prepare a sheet once for all the questions that are put to it."""
    prose = [spell_out(in_decimals(one.text), sheet) for one in sheet.statements]
    terms = [
        frozenset(plain_terms(text) + plain_terms(one.text)) for text, one in zip(prose, sheet.statements, strict=True)
    ]
    postings = defaultdict(list)
    for at, held in enumerate(terms):
        for term in held:
            postings[term].append(at)
    named = {arm: frozenset(plain_terms(spell_out(" ".join(arm.names), sheet))) for arm in sheet.arms}
    tested = frozenset(plain_terms(spell_out(" ".join([sheet.opening, *(arm.received for arm in sheet.arms)]), sheet)))
    control = next((arm.name for arm in sheet.arms if arm.control), None)
    treated = tuple(own for arm, own in named.items() if not arm.control)
    return Report(sheet, prose, terms, dict(postings), tested.union(*named.values()), control, treated)
