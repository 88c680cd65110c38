"""Tables with one row for a pair of arms, as R's `pairwise` writes them. Either arm may come first."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.study import ARMS, StudyFacts
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.fields import Row
from edgeproof.core.formats.rows.records import ENDS, Columns, Record
from edgeproof.core.formats.rows.results import is_a_figure, names_results

_ARM = re.compile(r"(?:treat(?:ment)?|trt|arm|t)[_.]?([12])")
ANY_EFFECT = "affects"
"""The predicate of a table that gives figures, and makes no claim about their direction."""
_OTHER_SIDE = {"intervention": "comparator", "comparator": "intervention"}


def _columns(columns: Iterable[str]) -> dict[str, str]:
    """Return the columns that name the first and the second arm, by their number."""
    return {found[1]: column for column in columns if column[-1:] in "12" and (found := _ARM.fullmatch(column))}


def names_given(columns: Iterable[str]) -> tuple[str, ...]:
    """Return the parts of a claim that a table with these columns names, if it is one of pairs."""
    known = list(columns)
    return ENDS if len(_columns(known)) == 2 and names_results(known) else ()


def is_control(name: str) -> bool:
    """Whether an arm's name is only a word for "control"."""
    return normalise(name) == "none" or not Claim("", "", "", comparator=name).active_comparator


def outcome_named_after(file: str, options: ReadOptions) -> str:
    """Return the outcome of a table that names none, and say so: its sheet's name, or else its file's."""
    stem, sheet = re.fullmatch(r"(?s)(.*?)(?:\.\w+(?:\.gz)?)?(?: \[(.+)\])?", file).groups("")  # type: ignore[union-attr]
    is_plain = re.fullmatch(r"(?i)(sheet|tabelle|feuil|hoja|blad)? ?\d*|data", sheet)
    name = " ".join((f"{stem} {sheet}" if is_plain else sheet).replace("_", " ").split()) or file
    options.note(
        f"{file} has no column outcome, so its outcome is called {name!r}. "
        """To name it, add that column, or load it again with --map 'outcome="NAME"'."""
    )
    return name


def _turned(facts: StudyFacts) -> dict[str, Any]:
    """Return a result's figures as the other arm's."""

    def opposite(value: float | None) -> float | None:
        return None if value is None else (1 / value if value else None) if facts.is_ratio else -value

    arms = {name: getattr(facts, f"{_OTHER_SIDE[name.split('_')[0]]}_{name.split('_')[1]}") for name in ARMS}
    effect = {"estimate": facts.estimate, "ci_low": facts.ci_high, "ci_high": facts.ci_low}
    return arms | {name: opposite(value) for name, value in effect.items()} | {"se": facts.se, "measure": facts.measure}


class Pairs:
    """Puts the rows of one file the same way round: the control second, and two treatments as they first came."""

    def __init__(self, columns: Columns, options: ReadOptions) -> None:
        self._fixed, self._options = dict(columns.fixed), options
        self._mapped = {found[1]: ours for ours, theirs in columns.renamed if (found := _ARM.fullmatch(theirs))}
        self._seen: set[tuple[str, str]] = set()

    def _arms(self, fields: Mapping[str, Any]) -> tuple[str, str] | None:
        columns = _columns(fields) | self._mapped
        # The one predicate that was given for all rows cannot be meant of a placebo.
        if not columns and "predicate" in self._fixed and "subject" not in self._fixed:
            columns = {"1": "subject", "2": "comparator"}
        first, second = (str(fields.get(columns.get(number, "")) or "").strip() for number in "12")
        return (first, second) if first and second and names_results(fields) else None

    def placed(self, record: Record) -> Record:
        """Return a row with its treated arm as the subject. A row that is no pair of arms is unchanged."""
        if not (arms := self._arms(record.fields)):
            return record
        fields, (first, second) = record.fields, map(normalise, arms)
        is_named = "subject" in fields and "subject" not in self._mapped.values() and bool(_columns(fields))
        subject = normalise(str(fields["subject"])) if is_named else ""
        # A subject that was given for the whole file does not stand for its other treatments.
        is_named = is_named and ("subject" not in self._fixed or subject in first or subject in second)
        if (
            is_named
            and (subject in first) != (subject in second)
            and not is_control(first if subject in first else second)
        ):
            turn = subject in second
        elif is_control(first) != is_control(second):
            turn = is_control(first)
        else:
            turn = (second, first) in self._seen
        self._seen.add((second, first) if turn else (first, second))
        treated, control = reversed(arms) if turn else arms
        fields = fields | ({} if is_named else {"subject": treated})
        fields |= {"arm": treated} if is_named and subject != normalise(treated) else {}
        if not is_control(control) or ("comparator" in fields and "comparator" not in self._fixed):
            fields["comparator"] = control
        if "object" not in fields:
            fields["object"] = fields.pop("outcome", None) or outcome_named_after(record.file, self._options)
        fields.setdefault("predicate", ANY_EFFECT)
        return replace(record, fields=_other_way_round(fields) if turn else fields)


def _other_way_round(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a row with its figures turned. Those of the file are kept as `..._as_given`."""
    try:
        facts = Row.model_validate(fields).facts
    except (ValidationError, InputError):  # It is refused, with the reason, when it is loaded.
        return fields
    if facts.impossibility:
        return fields
    if facts.has_numbers and not facts.known_measure:
        facts = replace(facts, estimate=None, ci_low=None, ci_high=None)  # Nothing tells what its opposite is.
    kept = {f"{column}_as_given" if is_a_figure(column) else column: cell for column, cell in fields.items()}
    return kept | {name: value for name, value in _turned(facts).items() if value is not None}
