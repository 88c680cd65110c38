from rich.cells import cell_len

from edgeproof.services.cli.output import Format, certainty, show


def test_a_table_is_aligned_and_leaves_out_empty_columns(capsys):
    rows = [
        {"name": "緑茶", "note": None, "evidence_score": 0.123456},
        {"name": "oat\x1b[2Jbran", "note": [], "evidence_score": 0},
    ]
    assert show(rows, Format.table, ("name", "note", "evidence_score")) == 2
    assert capsys.readouterr().out.splitlines() == [
        "name          score",
        "─" * 20,
        "緑茶          0.1235",
        "oat [2Jbran   0",
    ]


def test_only_the_widest_columns_are_wrapped_and_no_character_is_lost(capsys):
    show([{"id": "f" * 32, "quote": "barley " * 40, "title": "茶" * 150}], Format.table, ("id", "quote", "title"))
    printed = capsys.readouterr().out
    assert max(map(cell_len, printed.splitlines())) == 200
    assert [printed.count(part) for part in ("f" * 32, "barley", "茶")] == [1, 40, 150]


def test_a_score_is_shown_within_its_grade():
    row = {"evidence_grade": "very_low", "evidence_score": 0.248, "evidence_uncertainty": 0.1, "effect_confirmed": 0.5}
    assert certainty(row) == "very low (0.24 ± 0.10), 50% confirmed"
    assert (
        certainty(row | {"evidence_grade": "low", "evidence_score": 0.29, "effect_confirmed": 1}) == "low (0.29 ± 0.10)"
    )
