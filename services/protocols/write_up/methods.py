"""The methods of a review, as they were run. A step that no person took is said to be the machine's."""

from collections import Counter
from collections.abc import Iterator, Sequence

from edgeproof.core.formats.reports.blocks import Block, Cell, Heading, Paragraph, Row, Table
from edgeproof.core.protocols.protocol import Named
from edgeproof.core.synthesis.reading_off import trivial_band
from edgeproof.services.protocols.write_up.material import Material, OutcomeMaterial
from edgeproof.services.protocols.write_up.phrases import DESIGNS, counted, day, joined, plural, spaced


def _either(things: Sequence[Named]) -> str:
    return joined((one.name + (f" (also {', '.join(one.also)})" if one.also else "") for one in things), "or")


def _eligibility(material: Material) -> str:
    protocol = material.protocol
    designs = joined(plural(DESIGNS[one]) for one in protocol.designs)
    people = f", in {_either(protocol.population)}" if protocol.population else ", in any population"
    compared = f"{_either(protocol.intervention)} with {_either(protocol.comparator)}"
    return f"We included {designs} that compared {compared}{people}. Retracted papers were excluded."


def _sources(material: Material) -> str:
    runs, supplied = material.searches, material.flow.documents - material.searched
    given = f"The reviewers supplied {counted(supplied, 'record')}, and how they found them is not recorded here."
    if not runs:
        return f"{given} Edgeproof searched no database for this review."
    told = []
    for query in dict.fromkeys(one.query for one in runs):
        own = [one for one in runs if one.query == query]
        when = f"{len(own)} times from {day(own[-1].at)}, last on" if own[1:] else "on"
        found = counted(own[0].found or 0, "record")
        told.append(f"PubMed was searched {when} {day(own[0].at)} for “{query}”, which found {found}.")
    if (search := material.protocol.search) and search.every:
        told.append(f"The search is repeated every {search.every}.")
    return " ".join([*told, *[given] * bool(supplied)])


def _selection(material: Material) -> str:
    flow, people = material.flow, sorted({one.decided_by for one in material.screened if one.decided_by})
    told = (
        "Edgeproof screened each record against these criteria, and included and flagged any that it could not rule "
        "out. Several reports of one study were counted once. "
    )
    if not people:
        return f"{told}No person has recorded a decision on any record."
    return f"{told}A person decided {flow.decided_by_people:,} of the {flow.screened:,} records ({joined(people)})."


def _extraction(material: Material) -> str:
    readers = sorted({one.reader for one in material.appraisals.values() if one.reader})
    cells = material.cells
    states, people = Counter(one.state for one in cells), sorted({one.decided_by for one in cells if one.decided_by})
    versions = f" (reader {joined(readers)})" if readers else ""
    told = [
        f"Edgeproof read the results from each paper's tables and sentences{versions}.",
        "A result counted if a person confirmed it, or if the reader was sure enough to accept it. Any other was only "
        "proposed, and was not pooled.",
    ]
    if second := [one.second_reader for one in cells if one.second_reader]:
        agents, agreed = joined(sorted({one.agent for one in second})), sum(bool(one.agrees) for one in second)
        told.append(
            f"An AI agent ({agents}) was the second reader of {counted(len(second), 'result')} that no person has "
            f"decided, and agreed on {agreed:,}. Agreement could make a result accepted, and disagreement "
            "made it proposed."
        )
    counts = ", ".join(f"{states[state]:,} {state}" for state in ("confirmed", "accepted", "proposed", "missing"))
    told.append(f"Of the {counted(len(cells), 'result')} sought, one for each study and outcome: {counts}.")
    told.append(f"Of these, {joined(people)} decided {sum(bool(one.decided_by) for one in cells):,}." if people else "")
    return " ".join(filter(None, told))


def _bias(material: Material) -> str:
    ratings = [rating for one in material.appraisals.values() for rating in one.bias]
    own = sum(bool(one.corrected_by) for one in ratings)
    return (
        "A trained model rated five domains from each paper's text: randomisation, concealment, blinding of "
        "participants, blinding of assessors, and attrition. A domain on which the paper is silent is unclear. "
        f"A person gave {own or 'none'} of the {counted(len(ratings), 'rating')}. This is not a RoB 2 assessment."
    )


def _synthesis(material: Material) -> str:
    protocol = material.protocol
    model = "random effects" if protocol.method.model == "random" else "a fixed effect"
    groups = f" Subgroups were by {joined(spaced(one.name) for one in protocol.subgroups)}." * bool(protocol.subgroups)
    return (
        f"The protocol asks for {model}, and the table gives the method that each outcome's studies were pooled by. "
        "Each study gave one result, and arms that shared a control were combined. A conclusion is “increases” or "
        "“decreases” if the 95% interval excludes no effect, “trivial” if it includes no effect and rules out an "
        "important one, “conflicting” if precise studies differ in sign, and otherwise “inconclusive”, as it also is "
        "while the studies whose results are still to be decided outweigh those that count. Sensitivity "
        "analyses took confirmed results only, studies at low risk of bias only, and left each study out in "
        f"turn.{groups}"
    )


def _certainty(material: Material) -> str:
    own = sum(bool(domain.judged_by) for one in material.outcomes for domain in one.finding.domains)
    overruled = f", and a reviewer overruled {counted(own, 'rating')}" if own else ""
    return (
        f"GRADE's five domains were rated by rule{overruled}. The level "
        "of certainty is a trained model's estimate, and not a panel's GRADE assessment, so it need not be the sum of "
        "the domains. It is high only where most of the weight is confirmed."
    )


def _as_run(one: OutcomeMaterial) -> Row:
    synthesis, effect, important = one.synthesis, one.finding.effect, ""
    if (scale := synthesis.scale) and (band := trivial_band(synthesis, scale)):
        size = f"{scale.natural(-band):.3g} or {scale.natural(band):.3g}" if scale.is_ratio else f"{band:.3g}"
        important = f"{scale.measure} {size} {scale.unit or ''}".strip()
    method = effect.method if effect and effect.studies > 1 and effect.method else "Not pooled"
    source = f"The protocol gives {one.outcome.important}" if one.outcome.important else "By default" * bool(important)
    also = f" (also {', '.join(one.outcome.also)})" if one.outcome.also else ""
    return [one.outcome.name + also, one.outcome.time or "Each study's latest", Cell(important, source), method]


def section(material: Material) -> Iterator[Block]:
    yield Heading("Methods")
    yield Paragraph(_eligibility(material), "Eligibility.")
    yield Paragraph(_sources(material), "Sources.")
    yield Paragraph(_selection(material), "Selection.")
    yield Paragraph(_extraction(material), "Data extraction.")
    yield Paragraph(_bias(material), "Risk of bias.")
    yield Paragraph(_synthesis(material), "Synthesis.")
    yield Paragraph(_certainty(material), "Certainty.")
    columns = (("Outcome", 4), ("Time", 2), ("Smallest important effect", 3), ("Pooled by", 3))
    yield Table("The outcomes, and how each was pooled", columns, list(map(_as_run, material.outcomes)))
    if amended := material.versions[1:]:
        rows = [[str(one.version), day(one.at), one.who, " ".join(one.changes) or "Saved again."] for one in amended]
        yield Table("Amendments to the protocol", (("Version", 1), ("Date", 2), ("By", 2), ("Change", 6)), rows)
