"""How far a question's outcome is one that a paper names. Times are left to `entries`."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

from rapidfuzz import fuzz

from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.inference.linear import Features
from edgeproof.core.text import thesaurus
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.meaning import kinds_of, listed, meaning, rivals_of, usual_terms
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.arms.mentions import arm_terms
from edgeproof.core.trials.likeness import abbreviates, by_meaning, encoded, held, share
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.tables.labels import without_statistics
from edgeproof.core.trials.times import without_times

Terms = frozenset[str]
_WHEN = re.compile(
    r"(?i)(?:^(?:the )?(?:mean |absolute )?changes? (?:from baseline )?(?:in|of)\b|\bfrom baseline\b|\(final value\)|"
    r"\b(?:at|by|after|during) (?:the )?(?:(?:end|final|last) (?:of (?:the )?)?)?"
    r"(?:baseline|follow[ -]up|treatment|study|trial|intervention|post-?\w+|visit)\b|\bfollow[ -]up$)"
)
_SAYS_NOTHING = frozenset(
    plain_terms(
        "level concentration value mean median average score rate number change risk incidence occurrence proportion "
        "percentage patients participants subjects people who n after during baseline end follow up per overall"
    )
)
_ANOTHER_THING = frozenset(plain_terms("resistance sensitivity expression receptor particle intake non"))
_DENIED = re.compile(r"(?i)\b(?:no(?![.\w]| of)|none?|not|never|absen\w+|without|free(?= of| from|$)|(?<=[-‐])free)\b")


@lru_cache(maxsize=50_000)
def terms_of(text: str) -> Terms:
    return frozenset(usual_terms(without_times(text))) - _SAYS_NOTHING


@lru_cache(maxsize=50_000)
def all_terms(text: str) -> Terms:
    return arm_terms(without_times(text)) | frozenset(usual_terms(without_times(text)))


@lru_cache(maxsize=50_000)
def bare(name: str) -> str:
    """Return an outcome's name without its time, its unit and any word on change from baseline."""
    return without_statistics(_WHEN.sub(" ", without_times(name))) or name


class Outcome:
    """A question's outcome, as it is compared with one sheet's."""

    def __init__(self, name: str, sheet: Sheet) -> None:
        self.asked, self.sheet = name, sheet
        self.name = bare(spell_out(name, sheet))
        self.terms = terms_of(self.name) or frozenset(plain_terms(name))
        self._either = f"{bare(name)} ; {self.name}"
        self._words = all_terms(name) | all_terms(self.name)
        rarity, self._anywhere = _rarity(sheet)
        self._weights = {term: rarity.get(term, max(rarity.values(), default=1)) for term in self.terms}
        self._in_labels = held(self.terms, rarity)

    def met_by(self, terms: Iterable[str]) -> float:
        """Return the share of the name that some terms hold. A term that few of the sheet's labels have weighs more."""
        return sum(self._weights[term] for term in held(self.terms, terms)) / (sum(self._weights.values()) or 1)

    def named_by(self, text: str) -> Terms:
        """Return a text's terms, with those of the name that it has in other words or gives a measure of."""
        return terms_of(text) | thesaurus.shared(self._either, text, or_measured=True)[0]

    def by_thesaurus(self, prefix: str, name: str, labels: str) -> Features:
        """Return how much of this name and of another is left unexplained, once their other names are allowed for."""
        text, own = f"{name} ; {labels}", terms_of(bare(name))
        missing, extra = self.terms - held(self.terms, terms_of(text)), own - held(own, self._words)
        found: Features = {}
        for kind, or_measured in (("named", False), ("measured", True)):
            asked, given = thesaurus.shared(self._either, text, or_measured)
            missing, extra = missing - asked, extra - given
            found[f"{prefix} {kind} holds"] = self.met_by(self.terms - missing)
            found[f"{prefix} {kind} held"] = 1 - len(extra) / (len(own) or 1)
        unmet, other = (
            len(left.intersection(chain(*thesaurus.concepts_in(words).values())))
            for left, words in ((missing, self._either), (extra, text))
        )
        fit = found[f"{prefix} measured holds"] + found[f"{prefix} measured held"]
        return found | {f"{prefix} fit": fit, f"{prefix} concepts unmet": unmet, f"{prefix} other concepts": other}

    def missed_by(self, terms: Iterable[str]) -> Features:
        """Count the terms that an entry lacks: those that another has, and those that the paper never uses."""
        missing = self.terms - held(self.terms, terms)
        return {
            "missed": len(missing),
            "missed in others": len(missing & self._in_labels),
            "missed everywhere": len(missing & self._unknown),
        }

    @cached_property
    def _unknown(self) -> Terms:
        return self.terms - held(self.terms, self._anywhere)

    def closeness(self, prefix: str, text: str) -> Features:
        """Return how many of a label's words the question has, with its numbers and its lesser words."""
        terms = all_terms(text)
        return {
            f"{prefix} words held": share(terms, self._words),
            f"{prefix} words extra": len(terms - held(terms, self._words)),
        }

    def differs_from(self, outcome: str, labels: str) -> bool:
        """Return whether a name is another thing's, however near: a rival, a part of a composite, or its absence."""
        named, said = terms_of(outcome), terms_of(f"{outcome} {labels}")
        extra, missing = named - held(named, self._words), self.terms - held(self.terms, said)
        if meaning(bare(outcome)).terms == meaning(self.name).terms:
            return False
        is_a_part = not missing and extra and " or " in outcome.lower() and " or " not in self.asked.lower()
        is_denied = _DENIED.match(outcome.rpartition(": ")[2]) and not _DENIED.search(self.asked)
        return bool(rivals_of(missing) & extra or (extra | missing) & _ANOTHER_THING or is_a_part or is_denied)

    def words_in(self, text: str) -> float:
        return share(self._words, all_terms(text))

    def features(self, names: Sequence[str]) -> list[Features]:
        """Return how alike each of some names is."""
        bared = {name: bare(name) for name in names}
        vectors, wanted, found = encoded([self.name, *bared.values()]), meaning(self.name), []
        for name in names:
            terms, meant = terms_of(name), meaning(bared[name])
            extra, missing = terms - held(terms, self.terms), self.terms - held(self.terms, terms)
            found.append(
                {
                    **by_meaning("name", vectors[self.name], vectors[bared[name]]),
                    "name holds": self.met_by(terms),
                    "name held": share(terms, self.terms),
                    "spelt alike": fuzz.token_sort_ratio(self.name.lower(), bared[name].lower()),
                    "extra": len(extra),
                    "lacks": len(missing),
                    "asked terms": len(self.terms),
                    "same meaning": meant.terms == wanted.terms,
                    "is a kind": any(kind <= meant.terms for kind in kinds_of(wanted.terms)),
                    "opposite": meant.sign != wanted.sign,
                    "other thing": len((extra | missing) & listed("other_things")),
                    "rival": bool(rivals_of(missing) & extra),
                    "denial": bool(_DENIED.search(name)) != bool(_DENIED.search(self.asked)),
                    "in other words": self.by_thesaurus("", name, "")[" fit"],
                    "other number": any(map(str.isdigit, extra)) + 2 * any(map(str.isdigit, missing)),
                    "composite": bool(re.search(r"\b(?:or|and)\b|/", name))
                    - bool(re.search(r"\b(?:or|and)\b|/", self.name)),
                    "abbreviates": abbreviates(name, self.name) or abbreviates(self.asked, name),
                }
            )
        return found

    def likeness(self, names: Sequence[str], models: Models) -> list[float]:
        """Return the probability that each of some names is this outcome's."""
        return models("same-outcome").probability(self.features(names))


@lru_cache(maxsize=256)
def _rarity(sheet: Sheet) -> tuple[dict[str, float], Terms]:
    """Return how rare each term is among a sheet's labels, and all the terms that the sheet has."""
    names = {f"{entry.outcome} {entry.population or ''}" for entry in sheet.entries}
    counts = Counter(term for name in names for term in terms_of(name))
    texts = (sheet.opening, *(one.text for one in sheet.statements), *{entry.context for entry in sheet.entries})
    anywhere = frozenset(counts).union(*(usual_terms(spell_out(text, sheet)) for text in texts))
    return {term: math.log(2 + len(names) / count) for term, count in counts.items()}, anywhere
