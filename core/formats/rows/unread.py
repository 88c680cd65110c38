"""Columns of numbers that may be a trial's results under names that are not known."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.schema import builtin
from edgeproof.core.domain.study import NUMBERS
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.formats.rows.headers import OPENING
from edgeproof.core.formats.rows.numbers import number
from edgeproof.core.formats.rows.records import ENDS, Record, Rejection
from edgeproof.core.formats.rows.results import is_a_figure, is_unreported, names_results

FEWEST_FIGURES = 2
"""A result takes at least an estimate and its standard error."""
MOST_NAMED = 8
FIELDS = (
    *(*ENDS, "comparator", "negated", "source", "documents", "passage", "author", "year", "citation"),
    *("design", "participants", "population", "dose", "duration", "risk_of_bias", *NUMBERS),
)


def columns_of(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Return the columns of some rows, in the order of the fullest."""
    return list(dict.fromkeys(column for fields in sorted(rows, key=len, reverse=True) for column in fields))


def _is_number(cell: object) -> bool:
    try:
        number("", str(cell).replace(",", "."))
    except InputError:
        return False
    return True


def unread_numbers(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Return the unknown columns of numbers, if there are enough for a result and the rows give none."""

    def holds_numbers(column: str) -> bool:
        cells = [row[column] for row in rows if not is_unreported(row.get(column))]
        return 2 * sum(map(_is_number, cells)) > len(cells)

    columns = columns_of(rows)
    unknown = (c for c in columns if c not in TripleRow.model_fields and (c not in FIELDS or is_a_figure(c)))
    found = [] if names_results(columns) else list(filter(holds_numbers, unknown))
    return found if len(found) >= FEWEST_FIGURES else []


def _states_an_effect(row: Record) -> bool:
    subject, predicate, object_ = (str(row.fields.get(end, "")) for end in ENDS)
    return bool(builtin().effect_of(Claim(subject, predicate, object_)))


def noting_unread(found: Iterator[Record | Rejection], options: ReadOptions) -> Iterator[Record | Rejection]:
    """Yield a file's rows, and leave a note if its first claims of an effect have numbers that are not read."""
    effects = []
    for one in islice(found, OPENING):
        if isinstance(one, Record) and _states_an_effect(one):
            effects.append(one)
        yield one
    if unread := unread_numbers([one.fields for one in effects]):
        options.note(
            f"{effects[0].file}: the numbers in {', '.join(name[:60] for name in unread[:MOST_NAMED])} are not pooled. "
            "If they are trials' results, load it again and name them, as in --map intervention_events=COLUMN. "
            "The other names are intervention_total, intervention_mean and intervention_sd, the same for comparator, "
            "and estimate, ci_low and ci_high."
        )
    yield from found
