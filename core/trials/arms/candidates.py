"""Every name that a paper's tables and sentences may give an arm."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from edgeproof.core.domain.document import Document
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.arms.mentions import arm_terms
from edgeproof.core.trials.sentences.phrases import arm_names, is_name
from edgeproof.core.trials.sentences.tagged import Tagged
from edgeproof.core.trials.tables.features import size_in
from edgeproof.core.trials.tables.labelling import Labelled, likeliest

MOST_FROM_SENTENCES, MOST_FROM_THE_TITLE, MOST_ACTING = 16, 4, 2
DISTINCT = re.compile(r"\d+\.\d+|\d+(?= ?%)")
_GROUP = re.compile(
    r"\b(?:[Gg]roup|[Aa]rm)[ -](?P<code>[A-Z][A-Z\d]{0,4}|\d)\b(?![.,]\d)|"
    r"\b(?!(?:[Tt]h\w{1,3}|two|three|four|[Bb]oth|each|all|an?|one|either|other|between|within|in|of|per|by|and|same|"
    r"parallel|age|to)\b)(?P<word>[^\W\d][\w+/]*(?:[-‐](?!group)\w+)*) (?:group|arm)\b|"
    r"(?<=\()(?P<aside>control|placebo)(?=[),;])"
)
_ALLOCATED = re.compile(
    r"(?i)\b(?:assigned|randomi[sz]ed|allocated)(?: \w+)? to (?:receive )?(?:either )?((?:\([^()]*\)|[^.;:()])+?)"
    r"(?= for | in an? |[.;:]|$)|"
    r"\b(?:group \w+|group|arm)(?: \([^()]*\))? (?:received|w\w+ given|underwent) ([^.;,(]+?)"
    r"(?= and (?:the )?\w* ?group|[.;,(]|$)"
)
_BETWEEN_PHRASES = re.compile(
    r"(?i)\s(?:of|on|in|for|with|versus|vs\.?|and|or|to|after|during|among|by|from|as|at|using|is|are|than)\s|"
    r"[:;?,]\s|\s[-–—]\s"
)
_OF_A_DESIGN = re.compile(r"(?i)\b(?:trial|study|random\w+|effects?|effic\w+|effectiveness|safety|compar\w+)\b")
LONGEST_LISTED = 5
"""Words."""


@dataclass(eq=False)
class Candidate:
    """One name, with all that is known of where it stands."""

    name: str
    start: int
    end: int
    spellings: Counter[str] = field(default_factory=Counter)
    tables: dict[int, int] = field(default_factory=dict)
    """For each table that has it, its place among that table's names."""
    figures: float = 0.0
    """The figures under it, each counted by the probability that it names their arm."""
    sureness: float = 0.0
    sizes: set[float] = field(default_factory=set)
    printed: dict[int, set[str]] = field(default_factory=dict)
    """For each table, the numbers under it that are distinct enough to be known in a sentence."""
    tagged: Counter[str] = field(default_factory=Counter)
    """The tagger's weight for it, by the role of the sentence."""
    control: float = 0.0
    """The part of that weight which the tagger took for a control's."""
    as_group: int = 0
    allocated: int = 0
    """How often it stands where a sentence says what people were given."""
    acts: float = 0.0
    """The tagger's weight for it as the cause of an effect, in the title and the abstract."""

    @property
    def weight(self) -> float:
        return float(sum(self.tagged.values()))


def candidates(
    document: Document, tables: Sequence[Sequence[Labelled]], sentences: Sequence[Tagged]
) -> list[Candidate]:
    """Return the names in the tables, then the weightiest in the sentences. Those with the same terms are one."""
    found: dict[frozenset[str], Candidate] = {}

    def named(name: str, start: int, end: int) -> Candidate:
        one = found.setdefault(arm_terms(spell_out(name, document)), Candidate(name, start, end))
        one.spellings[name] += 1
        return one

    for at, table in enumerate(tables):
        order: dict[Candidate, None] = {}
        for cell in (cell for cell in table if cell.arm_cell and likeliest(cell.role) in ("arm", "size")):
            assert cell.arm_cell
            order[one := named(cell.arm, cell.arm_cell.start, cell.arm_cell.end)] = None
            one.tables.setdefault(at, len(order) - 1)
            one.figures, one.sureness = one.figures + cell.arm_probability, max(one.sureness, cell.arm_probability)
            one.sizes |= {size_in(cell.place.labels if cell.arm_in_row else cell.place.headers)} - {0}
            if likeliest(cell.role) == "size" and cell.place.figure:
                one.sizes.add(cell.place.figure.value.value)
            one.printed.setdefault(at, set()).update(DISTINCT.findall(cell.place.text))
    for sentence in (one for one in sentences if one.opening or one.allocates):
        offset, role = sentence.sentence.start, sentence.role if sentence.opening else "allocation"
        for mention in sentence.tags.arms:
            for name in filter(_is_a_name, arm_names(mention.text, document)):
                one = named(name, offset + mention.start, offset + mention.end)
                one.tagged[role] += mention.probability  # type: ignore[assignment]
                one.control += mention.probability * mention.control
        for group in _GROUP.finditer(sentence.text):
            name = f"group {group['code']}" if group["code"] else group["word"] or group["aside"]
            named(name, offset + group.start(), offset + group.end()).as_group += 1
        for listed in _ALLOCATED.finditer(sentence.text):
            for name in filter(
                _is_a_name,
                arm_names(re.sub(r"\([^()]*\),?| and (?:\d+ )?to(?= )", ",", listed[listed.lastindex or 0]), document),
            ):
                if len(name.split()) <= LONGEST_LISTED:
                    named(name, offset + listed.start(), offset + listed.end()).allocated += 1
    found.pop(frozenset(), None)
    worded = sorted(
        (one for one in found.values() if not one.tables), key=lambda one: -one.weight - one.as_group - one.allocated
    )
    kept = [*(one for one in found.values() if one.tables), *worded[:MOST_FROM_SENTENCES]]
    titled, acting = [], []
    for sentence in (one for one in sentences if one.opening):
        offset = sentence.sentence.start
        for agent in dict.fromkeys(link.agent for link in sentence.tags.links):
            for name in filter(is_name, arm_names(agent.text, document)):
                acting.append(one := named(name, offset + agent.start, offset + agent.end))
                one.acts += agent.probability
        if sentence.text in (document.title or ""):
            titled += [named(name, offset, sentence.sentence.end) for name in _phrases(sentence.text, document)]
    for further, most in ((titled, MOST_FROM_THE_TITLE), (sorted(acting, key=lambda one: -one.acts), MOST_ACTING)):
        kept += [one for one in dict.fromkeys(further) if one not in kept and arm_terms(one.name)][:most]
    return kept


def _phrases(title: str, document: Document) -> list[str]:
    """Return the stretches between a title's joining words, which may name what the tagger missed."""
    parts = (part for part in _BETWEEN_PHRASES.split(title) if not _OF_A_DESIGN.search(part))
    return [name for part in parts for name in arm_names(part, document) if is_name(name)]


def _is_a_name(name: str) -> bool:
    return is_name(name) or name.lower().startswith("control")
