"""The parts of a ClinicalTrials.gov record that are read, under the API's own names."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from edgeproof.core.domain.study import NCT_NUMBER
from edgeproof.core.formats.decoding import UNDECODABLE

_ESCAPE = re.compile(r"\\([^\w\s]|_)")


def _plain(text: str) -> str:
    """Return text on one line, without the backslashes of the API's Markdown."""
    return " ".join(_ESCAPE.sub(r"\1", UNDECODABLE.sub(" ", text)).split())


def _number(text: str) -> str:
    if not NCT_NUMBER.fullmatch(text.strip()):
        raise ValueError("an NCT number is NCT and eight digits")
    return text.strip().upper()


Text = Annotated[str, AfterValidator(_plain)]


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """The API leaves out what has no value. Tools that save its replies write null."""
        has_nulls = isinstance(given, dict) and None in given.values()
        return {name: value for name, value in given.items() if value is not None} if has_nulls else given


class OtherId(Part):
    id: Text = ""


class Identification(Part):
    nct_id: Annotated[str, AfterValidator(_number)]
    nct_id_aliases: tuple[Text, ...] = ()
    secondary_id_infos: tuple[OtherId, ...] = ()
    brief_title: Text = ""
    official_title: Text = ""


class Date(Part):
    date: Text = ""

    @property
    def year(self) -> int | None:
        return int(year[0]) if (year := re.search(r"[0-9]{4}", self.date)) else None


class Status(Part):
    overall_status: Text = ""
    why_stopped: Text = ""
    start_date_struct: Date = Date()
    completion_date_struct: Date = Date()
    results_first_post_date_struct: Date = Date()


class Masking(Part):
    masking: Text = ""
    who_masked: tuple[Text, ...] = ()


class DesignInfo(Part):
    allocation: Text = ""
    intervention_model: Text = ""
    masking_info: Masking = Masking()


class Enrolment(Part):
    count: int | None = Field(None, ge=0, lt=10**10)


class Design(Part):
    study_type: Text = ""
    design_info: DesignInfo = DesignInfo()
    enrollment_info: Enrolment = Enrolment()


class Description(Part):
    brief_summary: Text = ""


class Conditions(Part):
    conditions: tuple[Text, ...] = ()


class ArmGroup(Part):
    label: Text = ""
    type: Text = ""
    description: Text = ""
    intervention_names: tuple[Text, ...] = ()


class Intervention(Part):
    name: Text = ""
    other_names: tuple[Text, ...] = ()
    arm_group_labels: tuple[Text, ...] = ()


class Arms(Part):
    arm_groups: tuple[ArmGroup, ...] = ()
    interventions: tuple[Intervention, ...] = ()


class PlannedOutcome(Part):
    measure: Text = ""
    time_frame: Text = ""


class PlannedOutcomes(Part):
    primary_outcomes: tuple[PlannedOutcome, ...] = ()
    secondary_outcomes: tuple[PlannedOutcome, ...] = ()
    other_outcomes: tuple[PlannedOutcome, ...] = ()


class Reference(Part):
    pmid: Text = ""
    type: Text = ""
    citation: Text = ""


class References(Part):
    references: tuple[Reference, ...] = ()


class Protocol(Part):
    identification_module: Identification
    status_module: Status = Status()
    description_module: Description = Description()
    conditions_module: Conditions = Conditions()
    design_module: Design = Design()
    arms_interventions_module: Arms = Arms()
    outcomes_module: PlannedOutcomes = PlannedOutcomes()
    references_module: References = References()


class Group(Part):
    id: str
    title: Text = ""
    description: Text = ""


class Count(Part):
    group_id: str
    value: Text = ""


class Denominator(Part):
    units: Text = "Participants"
    counts: tuple[Count, ...] = ()


class Figure(Count):
    spread: Text = ""
    lower_limit: Text = ""
    upper_limit: Text = ""
    comment: Text = ""


class Category(Part):
    title: Text = ""
    measurements: tuple[Figure, ...] = ()


class Class(Part):
    title: Text = ""
    denoms: tuple[Denominator, ...] = ()
    categories: tuple[Category, ...] = ()


class Analysis(Part):
    group_ids: tuple[str, ...] = ()
    group_description: Text = ""
    non_inferiority_type: Text = ""
    p_value: Text = ""
    p_value_comment: Text = ""
    statistical_method: Text = ""
    param_type: Text = ""
    param_value: Text = ""
    ci_pct_value: Text = ""
    ci_num_sides: Text = ""
    ci_lower_limit: Text = ""
    ci_upper_limit: Text = ""
    estimate_comment: Text = ""


class OutcomeMeasure(Part):
    title: Text
    type: Text = ""
    description: Text = ""
    population_description: Text = ""
    param_type: Text = ""
    dispersion_type: Text = ""
    unit_of_measure: Text = ""
    time_frame: Text = ""
    type_units_analyzed: Text = ""
    denom_units_selected: Text = ""
    groups: tuple[Group, ...] = ()
    denoms: tuple[Denominator, ...] = ()
    classes: tuple[Class, ...] = ()
    analyses: tuple[Analysis, ...] = ()


class OutcomeMeasures(Part):
    outcome_measures: tuple[OutcomeMeasure, ...] = ()


class EventGroup(Group):
    deaths_num_affected: str = ""
    deaths_num_at_risk: str = ""
    serious_num_affected: str = ""
    serious_num_at_risk: str = ""
    other_num_affected: str = ""
    other_num_at_risk: str = ""


class EventCount(Part):
    group_id: str
    num_affected: str = ""
    num_at_risk: str = ""


class Event(Part):
    term: Text = ""
    organ_system: Text = ""
    stats: tuple[EventCount, ...] = ()


class AdverseEvents(Part):
    time_frame: Text = ""
    frequency_threshold: Text = ""
    event_groups: tuple[EventGroup, ...] = ()
    serious_events: tuple[Event, ...] = ()
    other_events: tuple[Event, ...] = ()


class Results(Part):
    outcome_measures_module: OutcomeMeasures = OutcomeMeasures()
    adverse_events_module: AdverseEvents = AdverseEvents()


class Study(Part):
    protocol_section: Protocol
    results_section: Results = Results()
    has_results: bool = False
