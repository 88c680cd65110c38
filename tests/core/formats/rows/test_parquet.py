import pandas as pd
import pytest

from tests.core.formats.reading import read

ROWS = pd.DataFrame(
    {"Head": ["oats", "rye"], "relation": "lowers", "tail": "LDL", "participants": [40, None], "negated": [True, False]}
)


@pytest.mark.parametrize("name", ["rows.parquet", "part-0000"])
def test_a_table_that_pandas_saved_gives_the_rows_of_its_csv(name):
    assert read({name: ROWS.to_parquet()}) == read({"rows.csv": ROWS.convert_dtypes().to_csv(index=False).encode()})
    assert [(row.subject, row.participants) for row in read({name: ROWS.to_parquet()})[0]] == [
        ("oats", 40),
        ("rye", None),
    ]


def test_a_list_names_several_documents():
    (row, _), _ = read({"rows.parquet": ROWS.assign(documents=[["a", "b"], []]).to_parquet()})
    assert row.documents == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (ROWS.rename(columns={"Head": "from"}).to_parquet(), "--map subject=from"),
        (ROWS.to_parquet()[:-20], "not a Parquet file that can be read"),
        (
            pd.DataFrame(
                [{"source": "A", "target": "B", "description": "A owns B.", "text_unit_ids": ["t"]}]
            ).to_parquet(),
            "Microsoft GraphRAG's relationships",
        ),
    ],
    ids=["other columns", "cut short", "Microsoft GraphRAG"],
)
def test_a_table_that_is_refused_says_what_to_do(content, told):
    rows, (reason,) = read({"edges.parquet": content})
    assert (rows, told in reason) == ([], True)
