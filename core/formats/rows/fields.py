"""Triple rows and document rows: what they may hold, checked where they enter."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator

from edgeproof.core.domain.claim import ANALYSIS, Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError, describe
from edgeproof.core.domain.limits import LONGEST_END, LONGEST_FIELD, LONGEST_PASSAGE, TOO_DEEP, too_deep
from edgeproof.core.domain.measure import parse_measure
from edgeproof.core.domain.study import Design, RiskOfBias, StudyFacts, unknown_measure
from edgeproof.core.formats.decoding import UNDECODABLE
from edgeproof.core.formats.papers.sections import find_sections
from edgeproof.core.formats.rows.dialects.cells import with_plain_sources, without_nulls
from edgeproof.core.formats.rows.numbers import number, ungrouped
from edgeproof.core.formats.rows.records import Record, Rejection
from edgeproof.core.formats.rows.results import is_unreported, study_label, with_result_columns

_SPELLINGS = {
    "rct": r"randomi[sz]ed(_(controlled|control|clinical))*(_trial)?",
    "meta_analysis": r"meta_?analysis",
    "observational": r"(cohort|case_control|cross_sectional|observational)(_study)?",
    "animal": r"animal_study",
    "review": r"narrative_review",
}
_CROSSOVER = r"(randomi[sz]ed_)?cross_?over(_(rct|trial|study))?"
_CLUSTER = r"c_?rct|(cluster|stepped_wedge(_cluster)?)(_randomi[sz]ed)?(_(controlled|clinical))?(_(rct|trial|study))?"
_BIAS: dict[str, RiskOfBias | None] = {
    "low": "low",
    **dict.fromkeys(("some_concerns", "some_concern", "unclear", "moderate"), "some_concerns"),
    **dict.fromkeys(("high", "very_high", "serious", "critical"), "high"),
    **dict.fromkeys(("no_information", "ni", "not_assessed", "not_reported", "unknown"), None),
}
"""The words of RoB 1, RoB 2 and ROBINS-I. A study with no information is not rated."""
_FACTS = set(StudyFacts.__dataclass_fields__)
_NO_FACTS = StudyFacts()


def _word(value: object) -> str:
    return re.sub(r"[\s-]+", "_", str(value).strip().lower())


def _text(limit: int) -> Any:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=limit)


Name = Annotated[str, _text(LONGEST_END)]
ShortName = Annotated[str, _text(LONGEST_FIELD)]


class Row(BaseModel):
    """The study facts that both kinds of row may carry. Unknown fields are kept."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)

    design: Design | None = None
    participants: int | None = Field(None, lt=10**10)
    studies: int | None = Field(None, ge=1, lt=10**6)
    year: int | None = Field(None, ge=1000, le=3000)
    risk_of_bias: RiskOfBias | None = None
    measure: ShortName | None = None
    estimate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    i2: float | None = Field(None, ge=0, le=100)
    unit: ShortName | None = None
    population: ShortName | None = None
    dose: ShortName | None = None
    duration: ShortName | None = None
    blinding: ShortName | None = None

    @field_validator("unit", "population", "dose", "duration", "blinding", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) else value

    @model_validator(mode="before")
    @classmethod
    def _in_our_words(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Drop blanks, and put a design, risk of bias and measure in our words. Theirs are kept as `..._as_given`."""
        fields = {
            name: value
            for name, value in with_plain_sources(without_nulls(given)).items()
            if not (is_unreported(value) if name in _FACTS else value is None or not str(value).strip())
        }
        if "design" in fields:
            word = _word(fields["design"])
            if re.fullmatch(_CROSSOVER, word):
                fields |= {"design": "rct", "crossover": True}
            elif re.fullmatch(_CLUSTER, word):
                fields |= {"design": "rct", "cluster": True}
            elif word in get_args(Design):
                fields["design"] = word
            else:
                fields["design"] = next((n for n, p in _SPELLINGS.items() if re.fullmatch(p, word)), fields["design"])
        if "risk_of_bias" in fields:
            word = re.sub(r"_risk(_of_bias)?$", "", _word(fields["risk_of_bias"]))
            if word in _BIAS:
                if _word(fields["risk_of_bias"]) != _BIAS[word]:
                    fields["risk_of_bias_as_given"] = fields["risk_of_bias"]
                fields["risk_of_bias"] = _BIAS[word]
        named = fields.get("measure")
        if isinstance(named, str) and (measure := parse_measure(named)) and measure != named.strip().upper():
            fields |= {"measure": measure, "measure_as_given": named}
        return fields

    @field_validator("participants", mode="before")
    @classmethod
    def _grouped_digits(cls, value: object) -> object:
        return ungrouped(value)

    @field_validator("estimate", "ci_low", "ci_high", "i2", mode="before")
    @classmethod
    def _as_typed(cls, value: object) -> object:
        try:
            return number("it", value) if isinstance(value, str) else value
        except InputError as error:
            raise ValueError(str(error)) from None

    @cached_property
    def facts(self) -> StudyFacts:
        """The study facts in our own columns, with the gaps filled from the columns of reviewers' tools."""
        own = {name: getattr(self, name) for name in _OWN_FACTS & self.model_fields_set}
        return with_result_columns(StudyFacts(**own), self.model_extra or {}) if own or self.model_extra else _NO_FACTS

    @property
    def warning(self) -> str | None:
        """Say why the row's numbers cannot be used, though it is loaded."""
        return unknown_measure(self.facts)


_OWN_FACTS = _FACTS & set(Row.model_fields)


class TripleRow(Row):
    subject: Name
    predicate: ShortName
    object: Name
    id: ShortName | None = None
    negated: bool = False
    comparator: ShortName | None = None
    subject_id: ShortName | None = None
    object_id: ShortName | None = None
    subject_type: ShortName | None = None
    object_type: ShortName | None = None
    documents: list[ShortName] | None = None
    source: ShortName | None = None
    reader: ShortName | None = None
    includes: list[ShortName] | None = None
    passage: Annotated[str, _text(LONGEST_PASSAGE)] | None = None
    claim_sentence: ShortName | None = None

    @field_validator("documents", "includes", mode="before")
    @classmethod
    def _list_in_a_cell(cls, value: Any) -> Any:
        if isinstance(value, int) or (isinstance(value, str) and not value.lstrip().startswith("[")):
            return [name for name in re.split(r"[;,|]", str(value)) if name.strip()]
        try:
            value = json.loads(value) if isinstance(value, str) else value
        except RecursionError:
            raise ValueError(TOO_DEEP) from None
        if too_deep(value):
            raise ValueError(TOO_DEEP)
        return value

    @field_validator("negated", mode="before")
    @classmethod
    def _unpadded(cls, value: Any) -> Any:
        return value.strip() if isinstance(value, str) else value

    @field_validator("predicate")
    @classmethod
    def _not_reserved(cls, predicate: str) -> str:
        if predicate.lower().startswith("edgeproof"):
            raise ValueError("names that start with Edgeproof are reserved")
        return predicate

    @model_validator(mode="before")
    @classmethod
    def _study_is_source(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Reviewers' tables name each trial in a column of their own."""
        if not fields.get("source") and (label := study_label(fields)):
            return fields | {"source": label}
        return fields

    @property
    def claim(self) -> Claim:
        analysis = (self.model_extra or {}).get("review_analysis")
        return Claim(
            self.subject,
            self.predicate,
            self.object,
            self.negated,
            self.comparator,
            self.subject_id,
            self.object_id,
            self.subject_type,
            self.object_type,
            () if is_unreported(analysis) else ((ANALYSIS, str(analysis).strip()[:LONGEST_FIELD]),),
            self.claim_sentence,
        )


class DocumentRow(Row):
    id: ShortName
    text: str
    title: Name | None = None
    url: Name | None = None
    doi: ShortName | None = None
    pmid: ShortName | None = None
    pmcid: ShortName | None = None
    study: ShortName | None = None

    @property
    def document(self) -> Document:
        identifiers = [name for name in (self.pmcid, self.pmid, self.doi) if name]
        if re.fullmatch(r"(?i)pmc\d+|pmid:\d+|(doi:)?10\.\d{4,9}/\S+", self.id):
            identifiers = list(dict.fromkeys([self.id, *identifiers]))
        sections = find_sections(self.text)
        return Document(
            self.id, self.text, self.title, self.url, tuple(identifiers), None, sections, self.facts, part_of=self.study
        )


R = TypeVar("R", bound=Row)


def checked(kind: type[R], records: Iterable[Record]) -> Iterator[tuple[Record, R] | Rejection]:
    """Yield each record with its row, or a rejection that says what is wrong with it."""
    for record in records:
        if too_deep(record.fields):
            yield Rejection(record.file, record.line, TOO_DEEP)
            continue
        try:
            if any(UNDECODABLE.search(v) for v in record.fields.values() if isinstance(v, str)):
                raise UnicodeError
            row = kind.model_validate(record.fields)
            if row.facts is _NO_FACTS or not (reason := row.facts.impossibility):
                yield record, row
                continue
        except ValidationError as error:
            reason = describe(error)
            if any(problem["type"] == "missing" for problem in error.errors()):
                needed = ", ".join(n for n, field in kind.model_fields.items() if field.is_required())
                found = ", ".join(name for name, value in record.fields.items() if value is not None)
                reason += f". Expected {needed}; found {found or 'nothing'}"
        except UnicodeError:
            reason = "holds bytes that are not text. Save the file as UTF-8"
        except InputError as error:
            reason = str(error)
        yield Rejection(record.file, record.line, reason, json.dumps(record.fields, ensure_ascii=False))
