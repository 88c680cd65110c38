import io
import json
import re
import shlex

import openpyxl
import pytest

from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.records import Columns
from tests.core.formats.reading import read


def as_csv(rows):
    return "\n".join(",".join(row) for row in rows)


def as_xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(("name", "saved"), [("a.csv", as_csv), ("a.xlsx", as_xlsx)])
@pytest.mark.parametrize(
    "row",
    [
        {"relation": "eases", "x_id": "1", "x_name": "zinc", "x_source": "db", "y_id": "2", "y_name": "colds"},
        {"Source": "zinc", "Target": "colds", "Type": "eases"},
        {":START_ID": "zinc", ":END_ID": "colds", ":TYPE": "eases"},
        {"a.name": "zinc", "type(r)": "eases", "b.name": "colds"},
        {"Start Name": "zinc", "Edge": "eases", "End Name": "colds"},
    ],
)
def test_other_columns_are_listed_and_the_suggested_mapping_reads_them(name, saved, row):
    files = {name: saved([["Our graph"], list(row), list(row.values())])}
    _, (reason,) = read(files)
    assert f"found {', '.join(row)}." in reason
    options = shlex.split(re.search(r"such as (.*)\. If", reason)[1])
    (found,), _ = read(files, Columns.given(options[1::2], None))
    assert (found.subject, found.predicate, found.object) == ("zinc", "eases", "colds")


def test_no_column_is_suggested_for_a_table_with_no_header():
    _, (reason,) = read({"a.csv": "zinc,eases,colds\n"})
    assert "--map subject=COLUMN" in reason
    assert "--columns subject,predicate,object" in reason


def test_a_value_given_for_every_row_reaches_json_rows_too():
    columns = Columns.given(['predicate="eases"'], None)
    (row,), _ = read({"a.jsonl": json.dumps({"subject": "zinc", "object": "colds"})}, columns)
    assert row.predicate == "eases"


STEROIDS = [["Treatment", "Outcome", "Dead", "Of", "Dead controls", "Controls"], ["zinc", "death", "2", "7", "3", "12"]]
ENDS = ["subject=Treatment", "object=Outcome"]
FIGURES = ["intervention_events=Dead", "intervention_total=Of", "comparator_events=Dead controls"]


@pytest.mark.parametrize(("name", "saved"), [("a.csv", as_csv), ("a.xlsx", as_xlsx)])
@pytest.mark.parametrize(
    ("mapping", "noted"),
    [
        (['predicate="decreases"'], ["the numbers in dead, of, dead_controls, controls are not pooled"]),
        (['predicate="near"'], []),
        (['predicate="decreases"', *FIGURES, "comparator_total=Controls"], []),
        (
            ['predicate="decreases"', *FIGURES, "comparator_total=Controls", "year=Yaer"],
            ["It has no column yaer to map"],
        ),
    ],
)
def test_an_effects_unread_numbers_and_a_mapping_of_no_column_are_noted(name, saved, mapping, noted):
    rows, _ = read({name: saved(STEROIDS)}, Columns.given([*ENDS, *mapping], None), options := ReadOptions())
    assert (len(rows), [note.removeprefix(f"{name}: ").partition(".")[0] for note in options.notes]) == (1, noted)


def test_a_value_that_is_given_as_a_column_is_answered_with_how_to_quote_it():
    _, (reason,) = read({"a.csv": as_csv(STEROIDS)}, Columns.given([*ENDS, "predicate=decreases"], None))
    assert "no column decreases" in reason
    assert """--map 'predicate="decreases"'""" in reason
