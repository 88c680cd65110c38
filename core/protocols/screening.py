"""Whether a document meets a protocol's criteria, with the reason and the words that show it.

Only what rules a document out excludes it. Where that is not sure, it is included and flagged. What it measured is no
criterion, since leaving out the trials that do not report an outcome would bias the review (Cochrane Handbook, 4.6.3).
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from edgeproof.core.domain.claim import CONTROL_WORDS, names_a_control
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm
from edgeproof.core.protocols.cells import Comparison, comparators, comparison_in
from edgeproof.core.protocols.protocol import Named, Protocol, Subgrouping
from edgeproof.core.protocols.records import Criterion, Screening
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.meaning import names_to_search
from edgeproof.core.text.sentences import Sentence, split
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.appraisal import OPENING
from edgeproof.core.trials.reader import reading_of

SURE_COMPARISON = 0.5
"""The matcher's probability of two arms being the protocol's, from which no person need check."""
SAME_ROOT = 7
"""Letters. Words that begin with so many alike name one condition, as "hypertensive" and "hypertension" do."""
_DESIGNS = {
    "rct": "a randomised trial",
    "observational": "an observational study",
    "case_report": "a case report",
    "animal": "a study of animals",
    "in_vitro": "a laboratory study",
    "meta_analysis": "a meta-analysis",
    "review": "a review",
}
_RANDOMISED = re.compile(
    r"(?i)(?<!not )(?<!non-)\b(?:(?:were|was|are|we) (?:\w+ ){0,2}randomi[sz]ed|randomi[sz]ed (?:in)?to\b|"
    r"randomly (?:\w+ )?(?:assigned|allocated|divided|distributed)|(?:assigned|allocated) (?:at random|randomly)|"
    r"in (?:a )?random(?:i[sz]ed)? order|randomi[sz]ation (?:was|list|sequence))"
)
_MAY_BE_RANDOMISED = re.compile(r"(?i)(?<!not )(?<!non[- ])\b(?:randomi[sz]|double[ -]blind|placebo\b|RCT\b)")
_NOT_RANDOMISED = re.compile(
    r"(?i)\b(?:non[- ]?randomi[sz]ed|retrospective|single[- ]arm|uncontrolled (?:trial|study))"
)
_ANIMALS = re.compile(
    r"(?i)\b(?:in|of) (?:[\w-]+ ){0,3}(?:rats|mice|dogs|cats|pigs|piglets|rabbits|horses|sheep|cows|calves|broilers)\b"
)
_CONTROL = re.compile(
    rf"(?i)\b(?:(?!control\b)(?:{CONTROL_WORDS})|saline|wait(?:ing)?[ -]?list|as[ -]usual|"
    r"control (?:groups?|arms?|diets?|conditions?|meals?|periods?|subjects|participants)|"
    r"(?:or|as|versus|compared (?:to|with)) (?:a |the )?control)\b"
)
_HEAD_TO_HEAD = re.compile(r"(?i)\b(?:versus|vs|compar\w+|non-?inferior\w*)\b")
_ARMS_TOGETHER = re.compile(r"(?i)\b(?:combined|pooled|total|all|both)\b")
_ANYONE = frozenset(plain_terms("adults patients people persons participants subjects individuals humans undergoing"))
_HOW_GIVEN = frozenset(
    plain_terms(
        "oral intravenous intranasal topical inhaled nebulised subcutaneous daily weekly once twice mg μg micrograms "
        "extract supplement supplementation capsule tablet therapy treatment intervention programme plus containing"
    )
)
"""Words that a protocol may put round a thing's name, and a paper need not."""
_YOUNG = re.compile(r"(?i)\b(?:child(?:ren|hood)?|infants?|neonat\w+|newborns?|pa?ediatric|adolescents?|preterm)\b")


class _Text:
    """A document's title, summary and methods, in which its criteria are looked for."""

    def __init__(self, document: Document) -> None:
        self.document, sentences = document, split(document).sentences
        opening = [one for one in sentences if one.section and (one.section.in_abstract or one.section.kind == "title")]
        has_abstract = any(one.section and one.section.in_abstract for one in opening)
        self.summary = opening if has_abstract else [one for one in sentences if one.start < OPENING]
        self.title = [one for one in self.summary if one.section and one.section.kind == "title"] or self.summary[:1]
        body = [one for one in sentences if self.summary and one.start >= self.summary[-1].end]
        methods = [one for one in body if one.section and one.section.kind == "methods"]
        elsewhere = ("background", "discussion", "references")
        self.methods = methods or [one for one in body if not one.section or one.section.kind not in elsewhere]

    def of(self, sentence: Sentence) -> str:
        return self.document.text[sentence.start : sentence.end]

    def naming(self, names: Iterable[str], sentences: Sequence[Sentence]) -> list[Sentence]:
        forms = [form for name in names for form in names_to_search(name)]
        return [one for one in sentences if _names(forms, self.of(one))]

    def hints_at(self, name: str) -> bool:
        """Return whether the title has half of a name's words, and the summary or the methods have the rest."""
        terms = _telling(name)
        title, *others = (
            {t for one in part for t in plain_terms(self.of(one))} for part in (self.title, self.summary, self.methods)
        )
        return bool(terms) and 2 * len(terms & title) >= len(terms) and terms <= title.union(*others)

    def matching(self, pattern: re.Pattern[str], sentences: Sequence[Sentence]) -> Sentence | None:
        return next((one for one in sentences if pattern.search(self.of(one))), None)

    def said(self, reason: str, sentence: Sentence | None, excluded_by: Criterion | None = None) -> Screening:
        """Return an exclusion, or with no criterion a doubt, that quotes a sentence or else the title."""
        if not (sentence := sentence or next(iter(self.title), None)):
            return Screening(not excluded_by, reason, criterion=excluded_by, flagged=not excluded_by)
        quoted = self.of(sentence), sentence.start, sentence.end
        return Screening(not excluded_by, reason, *quoted, excluded_by, not excluded_by)

    @cached_property
    def design_shown_in(self) -> Sentence | None:
        fact = next((one for one in self.document.appraisal if one.name == "design"), None)
        return next((one for one in self.summary if fact and one.start <= fact.start < fact.end <= one.end), None)


def _names(forms: Iterable[str], text: str) -> bool:
    """Return whether a text has all the words of one of these names."""
    held = set(plain_terms(text))
    return any(held >= terms for form in forms if (terms := _telling(form)))


def _telling(name: str) -> set[str]:
    return set(plain_terms(name)) - _HOW_GIVEN or set(plain_terms(name))


def _either(things: Sequence[Named]) -> str:
    names = ["a control" if one.name == "control" else one.name for one in things]
    return " or ".join(names) if len(names) < 4 else f"{names[0]} or any of the {len(names) - 1} others"


def _design(protocol: Protocol, text: _Text) -> Screening | None:
    document, wanted = text.document, protocol.designs
    design, shown = document.facts.design, text.design_shown_in
    if "animal" not in wanted and not document.declared_facts.design and (title := text.matching(_ANIMALS, text.title)):
        return text.said("It is a study of animals.", title, "design")
    is_given = document.declared_facts.design not in (None, "unknown")
    randomised = text.matching(_RANDOMISED, [*text.summary, *text.methods])
    randomised = randomised or text.matching(_MAY_BE_RANDOMISED, text.summary)
    if design == "rct" and design in wanted and "observational" not in wanted and not (is_given or randomised):
        if denied := text.matching(_NOT_RANDOMISED, text.summary):
            return text.said("It was not randomised.", denied, "design")
        return text.said("It reads like a trial, but does not say that it was randomised.", shown)
    if design in wanted:
        return None
    is_plain = is_given or (shown and design in ("protocol", "meta_analysis", "review", "animal"))
    if "rct" in wanted and randomised and not is_plain:
        return text.said("It was not read as a randomised trial, but it speaks of randomising.", randomised)
    if design == "protocol":
        return text.said("It is the plan of a study, with no results.", shown, "not a study's results")
    if design in _DESIGNS:
        return text.said(f"It is {_DESIGNS[design]}.", shown, "design")
    if wanted == ["rct"] and len(text.methods) > len(text.summary):
        return text.said("Neither its summary nor its methods say that it was randomised.", None, "design")
    return text.said("Its design is not known.", None)


def _roots(text: str) -> set[str]:
    return {term[:SAME_ROOT] for term in plain_terms(text) if term not in _ANYONE}


def _population(protocol: Protocol, text: _Text) -> Screening | None:
    names = [form for one in protocol.population for name in one.names for form in names_to_search(name)]
    if not names:
        return None
    is_young = [any(map(_YOUNG.search, names_to_search(name))) for one in protocol.population for name in one.names]
    young = text.matching(_YOUNG, text.title)
    if young and not any(is_young) and all("adult" in plain_terms(one.name) for one in protocol.population):
        is_mixed = any("adult" in plain_terms(text.of(one)) for one in text.summary)
        return text.said("Its participants are children.", young, None if is_mixed else "population")
    if all(is_young) and not text.matching(_YOUNG, [*text.summary, *text.methods]):
        return text.said("Neither its summary nor its methods speak of children.", None, "population")
    wanted = [_roots(_YOUNG.sub("", name)) for name in names]
    summary, methods = (_roots(" ".join(map(text.of, part))) for part in (text.summary, text.methods))
    if any(roots <= summary for roots in wanted):
        return None
    who = _either(protocol.population)
    if any(roots <= summary | methods or roots & summary for roots in wanted) or not text.methods:
        return text.said(f"Its summary does not say that the participants are {who}.", None)
    return text.said(f"Neither its summary nor its methods speak of {who}.", None, "population")


def _given_names(protocol: Protocol, text: _Text) -> Iterator[list[str]]:
    """Yield, for each of the protocol's interventions that the paper names, the names that it uses."""
    for one in protocol.intervention:
        if used := [
            name for name in one.names if text.naming([name], [*text.summary, *text.methods]) or text.hints_at(name)
        ]:
            yield used


def before_reading(protocol: Protocol, document: Document, retracted: bool = False) -> Screening | None:
    """Return why a document is excluded, if its text alone shows that. It then need not be read."""
    text = _Text(document)
    if retracted:
        return text.said("It is retracted.", None, "retracted")
    if document.is_notice:
        return text.said("It is a notice about another paper.", None, "not a study's results")
    if (design := _design(protocol, text)) and not design.included:
        return design
    if not any(_given_names(protocol, text)):
        return text.said(
            f"Neither its summary nor its methods name {_either(protocol.intervention)}.", None, "intervention"
        )
    population = _population(protocol, text)
    return population if population and not population.included else None


def arms_given(names: Iterable[str], document: Document) -> list[Arm]:
    """Return the arms that are called by one of these names, or else those that are said to have received it."""
    sheet, forms = reading_of(document), [form for name in names for form in names_to_search(name)]
    called = [arm for arm in sheet.arms if any(_names(forms, spell_out(name, sheet)) for name in arm.names)]
    return called or [arm for arm in sheet.arms if _names(forms, spell_out(arm.received, sheet))]


def comparisons(protocol: Protocol, document: Document) -> dict[Comparison, float]:
    """Return the protocol's comparisons that a paper seems to make, with the probability of each, the likeliest first.

    There is one for each intervention that it tested. A paper that names none is asked about the first.
    """
    text, sheet = _Text(document), reading_of(document)
    named = list(_given_names(protocol, text))
    tested = [used for used in named if text.naming(used, text.title) or arms_given(used, document)]
    found = [comparison_in(protocol, sheet, used) for used in tested or named or [protocol.intervention[0].names]]
    best, *others = sorted(found, key=lambda one: (not text.naming([one[0][0]], text.title), -one[1]))
    return dict([best, *(one for one in others if one[1] >= SURE_COMPARISON)])


def doses_given(protocol: Protocol, document: Document) -> set[str]:
    """Return the ids of the arms that had one of the interventions. There are none if one arm is others together."""
    arms = arms_given((name for one in protocol.intervention for name in one.names), document)
    is_pooled = any(_ARMS_TOGETHER.search(arm.name) for arm in arms)
    return set() if is_pooled else {arm.id for arm in arms if not arm.control}


def _arm_names(arms: Iterable[Arm]) -> str:
    return ", ".join(arm.name for arm in arms)


def _intervention(protocol: Protocol, text: _Text) -> Screening | None:
    names, arms = [name for used in _given_names(protocol, text) for name in used], reading_of(text.document).arms
    given, in_summary = arms_given(names, text.document), text.naming(names, text.summary)
    wanted = _either([one for one in protocol.intervention if set(one.names) & set(names)] or protocol.intervention)
    if text.naming(names, text.title) or (in_summary and 0 < len(given) < len(arms)):
        return None
    mention = next(iter(in_summary or text.naming(names, text.methods)), None)
    if (
        0 < len(given) < len(arms)
        or len(in_summary) > 1
        or (in_summary and len(arms) < 2)
        or any(map(text.hints_at, names))
    ):
        return text.said(f"It is not clear that {wanted} is what it tested.", mention)
    others = f" Its groups are: {_arm_names(arms)}." if arms else ""
    return text.said(f"It mentions {wanted}, but that is not what it tested.{others}", mention, "intervention")


def _comparator(protocol: Protocol, text: _Text) -> Screening | None:
    document, wanted = text.document, comparators(protocol)
    arms, active = reading_of(document).arms, [name for name in wanted if name]
    if active and (arms_given(active, document) or text.naming(active, text.title)):
        return None
    rival = text.matching(_HEAD_TO_HEAD, text.title)
    if None in wanted:
        terms = [set(plain_terms(arm.name)) for arm in arms]
        is_added_on = any(own < other for own in terms for other in terms if own)
        is_named = any(names_a_control(name) or _CONTROL.search(name) for arm in arms for name in arm.names)
        if is_named or text.matching(_CONTROL, text.summary) or (is_added_on and not rival):
            return None
    mention = next(iter(text.naming(active, [*text.summary, *text.methods])), None)
    mention = mention or (text.matching(_CONTROL, text.methods) if None in wanted else None)
    lacking = f"No group is said to have had {_either(protocol.comparator)}."
    lacking += f" Its groups are: {_arm_names(arms)}." if arms else ""
    if None in wanted:
        is_sure = (
            len(arms) > 1 and not is_added_on and bool(rival)
        )  # A control may be a bread that is never called one.
    else:
        is_sure = len(arms) > 1 and not text.naming(active, text.summary)
    return text.said(lacking, rival or mention, "comparator" if is_sure else None)


def screen(protocol: Protocol, document: Document, retracted: bool = False) -> Screening:
    """Return whether a document is included. One that `before_reading` does not exclude must have been read."""
    if excluded := before_reading(protocol, document, retracted):
        return excluded
    text = _Text(document)
    doubts = [one for check in (_design, _intervention, _comparator, _population) if (one := check(protocol, text))]
    if excluded := next((one for one in doubts if not one.included), None):
        return excluded
    if doubts:
        return replace(doubts[0], reason=" ".join(one.reason for one in doubts))
    ((given, against), probability), *_ = comparisons(protocol, document).items()
    naming = text.naming([given], text.summary)
    shown = text.matching(_RANDOMISED, naming) or next(iter(naming), None)
    kind = _DESIGNS[document.facts.design or "rct"]
    reason = f"It is {kind} of {given} against {against or 'a control'}."
    if probability < SURE_COMPARISON:
        return text.said(f"{reason} It is not clear which of its groups those are.", shown)
    return replace(text.said(reason, shown), flagged=False)


def group_of(subgrouping: Subgrouping, protocol: Protocol, document: Document, given: str) -> str | None:
    """Return a study's subgroup, or None if that is not known. `given` is the name of the intervention it tested.

    Of groups with words to look for, it is the only one that its title names, or else that its summary does.
    """
    if subgrouping.fact == "intervention" and not subgrouping.groups:
        return next(one.name for one in protocol.intervention if given in one.names)
    text = _Text(document)
    for part in (text.title, text.summary) if subgrouping.groups else ():
        if named := [group for group, words in subgrouping.groups.items() if text.naming(words or [group], part)]:
            return named[0] if len(named) == 1 else None
    return None
