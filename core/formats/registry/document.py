"""One record as a document: its design in sentences, and its results in tables."""

import re
from collections.abc import Iterator
from dataclasses import replace

from edgeproof.core.domain.document import REGISTRATION, Document
from edgeproof.core.domain.identity import source_name
from edgeproof.core.domain.study import Design, PlannedArm, Registration, StudyFacts
from edgeproof.core.formats.papers.paper import DOI, Block, paper
from edgeproof.core.formats.registry import fields
from edgeproof.core.formats.registry.tables import harm_blocks, outcome_blocks

PAGE = "https://clinicaltrials.gov/study/"
MASKING = "Masking: "
"""How the sentence on masking begins."""
_BLINDING = {"NONE": "open-label", "SINGLE": "single-blind"} | dict.fromkeys(
    ("DOUBLE", "TRIPLE", "QUADRUPLE"), "double-blind"
)


def _words(constant: str) -> str:
    return constant.replace("_", " ").lower()


def _arms(module: fields.Arms) -> Iterator[PlannedArm]:
    """Yield the arms. A record may list what an arm is given under the arm, under the intervention, or both."""
    other_names = {one.name: one.other_names for one in module.interventions}
    for arm in module.arm_groups:
        names = [name.partition(": ")[2] or name for name in arm.intervention_names]
        names += [one.name for one in module.interventions if arm.label in one.arm_group_labels]
        given = tuple((name, *other_names.get(name, ())) for name in dict.fromkeys(names) if name)
        yield PlannedArm(arm.label, arm.type.upper(), given)


def _planned(protocol: fields.Protocol) -> list[fields.PlannedOutcome]:
    module = protocol.outcomes_module
    return [*module.primary_outcomes, *module.secondary_outcomes, *module.other_outcomes]


def _reports(protocol: fields.Protocol) -> list[fields.Reference]:
    """Return the papers that the sponsor lists as results, and those that PubMed indexes under the trial's number."""
    return [one for one in protocol.references_module.references if one.type.upper() in ("RESULT", "DERIVED")]


def _registration(protocol: fields.Protocol, has_results: bool) -> Registration:
    ids, masking = protocol.identification_module, protocol.design_module.design_info.masking_info
    # Another NCT number among the secondary ids is that of a parent or a sister trial.
    elsewhere = (match[0] for one in ids.secondary_id_infos if (match := REGISTRATION.search(one.id)))
    numbers = (*ids.nct_id_aliases, *(re.sub("[ :]", "", one) for one in elsewhere if not one.startswith("NCT")))
    papers = (name for one in _reports(protocol) for name in (one.pmid, *DOI.findall(one.citation)[:1]) if name)
    return Registration(
        ids.nct_id,
        protocol.status_module.overall_status.upper(),
        has_results,
        protocol.status_module.start_date_struct.year,
        tuple(dict.fromkeys(numbers)),
        tuple(dict.fromkeys(map(source_name, papers))),
        tuple(_arms(protocol.arms_interventions_module)),
        tuple(one.measure for one in _planned(protocol)),
        masking.who_masked if masking.who_masked or masking.masking == "NONE" else None,
    )


def _facts(protocol: fields.Protocol) -> StudyFacts:
    module, status = protocol.design_module, protocol.status_module
    info = module.design_info
    is_described = info.allocation or info.intervention_model or module.study_type == "OBSERVATIONAL"
    design: Design = (
        "rct" if info.allocation.upper() == "RANDOMIZED" else "observational" if is_described else "unknown"
    )
    return StudyFacts(
        design,
        module.enrollment_info.count or None,
        year=status.results_first_post_date_struct.year or status.completion_date_struct.year,
        population=", ".join(protocol.conditions_module.conditions[:3]) or None,
        blinding=_BLINDING.get(info.masking_info.masking),
        crossover=info.intervention_model.upper() == "CROSSOVER" or None,
    )


def _summary(protocol: fields.Protocol, registration: Registration) -> Iterator[tuple[str, str]]:
    """Yield the headings and sentences that say who was given what."""
    module, status = protocol.design_module, protocol.status_module
    info, people = module.design_info, module.enrollment_info.count
    dates = " to ".join(filter(None, (status.start_date_struct.date, status.completion_date_struct.date)))
    design = (module.study_type, info.allocation.replace("NA", ""), info.intervention_model)
    masking = (info.masking_info.masking, *info.masking_info.who_masked)
    said = {
        "Title: ": (protocol.identification_module.official_title,),
        "Registration: ": (registration.number, *registration.other_numbers),
        "Status: ": (
            _words(status.overall_status),
            dates,
            status.why_stopped,
            "no results posted" * (not registration.has_results),
        ),
        "Conditions: ": protocol.conditions_module.conditions,
        "Design: ": (*map(_words, design), f"{people} participants" * bool(people)),
        MASKING: tuple(map(_words, masking)),
    }
    yield "Summary", protocol.description_module.brief_summary
    yield from (
        ("Design", f"{name}{', '.join(filter(None, parts))}".rstrip(".") + ".")
        for name, parts in said.items()
        if any(parts)
    )
    for arm, group in zip(registration.arms, protocol.arms_interventions_module.arm_groups, strict=True):
        given, kind = "; ".join(", ".join(names) for names in arm.interventions), _words(arm.kind) or "no type"
        yield (
            "Arms",
            f"Arm: {arm.label} ({kind}). Given: {given or 'nothing'}. {group.description}".strip(),
        )


def as_document(study: fields.Study, path: str | None = None) -> Document:
    """Return a record as a document named by its NCT number. `path` is None for one of many in a file."""
    protocol, results = study.protocol_section, study.results_section
    measures, harms = results.outcome_measures_module.outcome_measures, results.adverse_events_module
    registration = _registration(protocol, study.has_results or bool(measures or harms.event_groups))
    blocks = [Block("abstract", heading, True, text) for heading, text in _summary(protocol, registration)]
    groups = {one.title: one for own in (harms.event_groups, *(m.groups for m in reversed(measures))) for one in own}
    blocks += [
        Block("methods", "Groups", False, f"Group: {one.title}. {one.description}".strip()) for one in groups.values()
    ]
    for one in () if measures else _planned(protocol):
        blocks.append(Block("methods", "Outcomes", False, f"Planned outcome: {one.measure} ({one.time_frame})."))
    blocks += [block for number, one in enumerate(measures, 1) for block in outcome_blocks(number, one)]
    blocks += harm_blocks(len(measures) + 1, harms)
    blocks += [
        Block("references", "Reports", False, f"{one.citation} {one.pmid}".strip()) for one in _reports(protocol)
    ]
    ids = protocol.identification_module
    return replace(
        paper(None, path, ids.brief_title or ids.official_title or ids.nct_id, blocks),
        id=ids.nct_id,
        url=f"{PAGE}{ids.nct_id}",
        identifiers=(ids.nct_id,),
        aliases=ids.nct_id_aliases,
        part_of=ids.nct_id,
        facts=_facts(protocol),
        registration=registration,
    )
