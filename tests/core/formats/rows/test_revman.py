"""RevMan's files. The expected effects are those of the R package meta under `settings.meta("RevMan5")`."""

import gzip
import io
import math

import pytest

from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.records import Columns
from edgeproof.core.formats.rows.triples import read_triples
from edgeproof.core.synthesis.sensitivity import without_each
from tests.core.formats.reading import read, syntheses
from tests.revman import EFFECTS, EVENTS, MEANS, entries, outcome, package, rm5, subgroup, zipped
from tests.trials import limits

LOG_RANKS = [(effect / error**2, error**-2) for effect, error in EFFECTS]
RR = (0.689991, 0.540623, 0.880627)


def loaded(*analyses, name="Zinc versus placebo", options=None, maps=()):
    rows, reasons = read({"zinc.rm5": rm5({name: "".join(analyses)})}, Columns.given(maps, None), options)
    assert not reasons
    return rows


@pytest.mark.parametrize(
    ("kind", "rows", "measure", "method", "random", "expected"),
    [
        ("DICH", EVENTS, "RR", "MH", "NO", RR),
        ("DICH", EVENTS, "RR", "MH", "YES", (0.578297, 0.228911, 1.46095)),
        ("DICH", EVENTS, "RR", "IV", "NO", (0.966487, 0.878599, 1.06317)),
        ("DICH", EVENTS, "RR", "IV", "YES", (0.669675, 0.416213, 1.07749)),
        ("DICH", EVENTS, "OR", "MH", "NO", (0.55005, 0.372915, 0.811324)),
        ("DICH", EVENTS, "OR", "MH", "YES", (0.438788, 0.183096, 1.05155)),
        ("DICH", EVENTS, "RD", "MH", "NO", (-0.0783689, -0.128036, -0.0287022)),
        ("DICH", EVENTS, "RD", "MH", "YES", (-0.067811, -0.14433, 0.00870775)),
        ("DICH", EVENTS, "RD", "IV", "NO", (-0.0439439, -0.080985, -0.0069029)),
        ("DICH", EVENTS, "PETO_OR", "PETO", "NO", (0.548854, 0.374169, 0.805092)),
        ("CONT", MEANS, "MD", "IV", "NO", (-1.31638, -2.01294, -0.619828)),
        ("CONT", MEANS, "MD", "IV", "YES", (-1.34996, -2.8843, 0.184385)),
        ("CONT", MEANS, "SMD", "IV", "NO", (-0.530015, -0.932752, -0.127278)),
        ("CONT", MEANS, "SMD", "IV", "YES", (-0.751221, -1.69189, 0.18945)),
        ("IV", EFFECTS, "Hazard Ratio", "IV", "NO", (0.715708, 0.575304, 0.890378)),
        ("IV", EFFECTS, "Hazard Ratio", "IV", "YES", (0.641682, 0.416418, 0.988806)),
        ("IV", EFFECTS, "Litres a minute", "IV", "NO", tuple(map(math.log, (0.715708, 0.575304, 0.890378)))),
        ("IPD", LOG_RANKS, "Peto Odds Ratio", "PETO", "NO", (0.715708, 0.575304, 0.890378)),
    ],
)
def test_an_analysis_is_pooled_by_its_own_measure_method_and_model(kind, rows, measure, method, random, expected):
    found = loaded(outcome(kind, "Colds", entries(kind, rows), measure, METHOD=method, RANDOM=random))
    ((claim, synthesis),) = syntheses(found).items()
    assert (claim.subject, claim.predicate, claim.object, claim.comparator) == ("Zinc", "affects", "Colds", None)
    assert limits(synthesis.effect) == pytest.approx(expected, rel=1e-4)
    assert ("DerSimonian-Laird" in synthesis.effect.method) == (random == "YES")


def test_the_method_is_kept_without_each_study_and_can_be_given_up():
    counts = outcome("DICH", "Colds", entries("DICH", EVENTS), "RR", METHOD="MH")
    (synthesis,), (own,) = (syntheses(loaded(counts, maps=m)).values() for m in ((), ['pooling="automatic"']))
    assert limits(without_each(synthesis)["Björk 2006"]) == pytest.approx((0.615612, 0.447789, 0.846332), rel=1e-5)
    assert own.effect.method.startswith("REML")


@pytest.mark.parametrize("totals", ["YES", "SUB"])
def test_subgroups_are_one_claim_only_if_the_review_adds_them_up(totals):
    young, old = entries("DICH", EVENTS[:2]), entries("DICH", EVENTS[2:], range(2, 6))
    inside = subgroup("DICH", "Children at 2 days", young) + subgroup("DICH", "Adults at 2 years", old)
    rows = loaded(outcome("DICH", "Colds", inside, "RR", METHOD="MH", TOTALS=totals))
    found = {dict(claim.qualifiers).get("analysis"): one for claim, one in syntheses(rows).items()}
    assert ({row.object for row in rows}, rows[0].model_extra["subgroup_name"]) == ({"Colds"}, "Children at 2 days")
    if totals == "YES":
        assert limits(found[None].effect) == pytest.approx(RR, rel=1e-5)
    else:
        assert [(name, one.study_count) for name, one in found.items()] == [
            ("Zinc versus placebo: Children at 2 days", 2),
            ("Zinc versus placebo: Adults at 2 years", 4),
        ]


def test_a_subgroup_that_stands_alone_may_name_its_comparator():
    names = ("Zinc 5 mg vs honey", "versus garlic", "Men vs women")
    inside = "".join(subgroup("DICH", name, entries("DICH", EVENTS[:1])) for name in names)
    rows = loaded(outcome("DICH", "Colds", inside, "RR", TOTALS="SUB"), name="Zinc versus any remedy (all ages)")
    assert [(row.subject, row.comparator) for row in rows] == [
        ("Zinc 5 mg", "honey"),
        ("Zinc", "garlic"),
        ("Zinc", "any remedy"),
    ]


def test_analyses_of_one_name_stay_apart_even_if_their_subjects_are_merged():
    colds = outcome("DICH", "Colds", entries("DICH", EVENTS[:1]), "RR")
    again = outcome("DICH", "colds", entries("DICH", EVENTS[1:2]), "OR", 2)
    names = ("Zinc 5 mg vs placebo", "Zinc 9 mg vs placebo", "Honey vs placebo", "Zinc 5 mg vs honey")
    rows, _ = read({"a.rm5": rm5(dict.fromkeys(names, colds) | {names[0]: colds + again})})
    merged = {row.claim.subject_key: "zinc" for row in rows if "Zinc" in row.subject}
    assert len({row.claim.topic(merged) for row in rows}) == len(rows) == 5
    assert [bool(row.claim.qualifiers) for row in rows] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("rows", "people", "is_noted"),
    [
        ([(10, 100, 15, 100), (8, 90, 12, 90)], 380, False),
        ([(10, 100, 7, 50), (8, 90, 7, 50)], 290, False),
        ([(10, 100, 14, 100), (8, 90, 14, 100)], 290, True),
        ([(10, 100, 14, 100), (10, 100, 14, 100)], 200, True),
    ],
    ids=["strata", "a split control", "a repeated control", "a repeated row"],
)
def test_a_study_in_two_subgroups_counts_each_person_once(rows, people, is_noted):
    inside = "".join(subgroup("DICH", f"Part {at}", entries("DICH", [row])) for at, row in enumerate(rows))
    (synthesis,) = syntheses(
        loaded(outcome("DICH", "Colds", inside, "RR"), options=(options := ReadOptions()))
    ).values()
    assert (synthesis.study_count, synthesis.participants) == (1, people)
    assert any("counts once, unlike in RevMan: Ash 2001 in 1.1" in note for note in options.notes) == is_noted


def test_a_studys_effects_in_several_subgroups_are_all_used():
    inside = "".join(subgroup("IV", f"Site {at}", entries("IV", [row])) for at, row in enumerate(EFFECTS))
    (synthesis,) = syntheses(loaded(outcome("IV", "Colds", inside, "Hazard Ratio"))).values()
    assert limits(synthesis.effect) == pytest.approx((0.715708, 0.575304, 0.890378), rel=1e-5)


def test_an_analysis_of_non_events_says_so_in_its_name():
    (row,) = loaded(outcome("DICH", "Colds", entries("DICH", EVENTS[:1]), "RR", SWAP_EVENTS="YES"))
    assert (row.object, row.facts.intervention_events, row.facts.comparator_events) == ("Colds (non-event)", 88, 73)


def test_what_is_not_loaded_is_listed_with_the_reason():
    analyses = [
        outcome("DICH", "Colds", entries("DICH", [(1, 9, 2, 9), (0, 0, 0, 0), (10, 9, 2, 9)]), "RR"),
        outcome("CONT", "Days", entries("CONT", [(5, 0, 8, 6, 2, 9)]), "MD", 2),
        outcome("IV", "Relapse", entries("IV", [(0.8, 0.1)]), "Risk Ratio", 3, LOG_DATA="NO"),
        outcome("DICH", "Deaths", "", "RR", 4),
        '<OTHER_OUTCOME NO="5"><NAME>Costs</NAME><OTHER_DATA STUDY_ID="STD-0"/></OTHER_OUTCOME>',
    ]
    rows, reasons = read({"a.rm5": rm5({"Zinc vs sham": "".join(analyses)})}, options=(options := ReadOptions()))
    assert [row.source for row in rows] == ["Ash 2001"]
    assert reasons == [
        "Elm 2002 in analysis 1.1 is left out: no people in an arm, so RevMan gives it no weight either",
        "intervention_events (10) is above intervention_total (9)",
        "Ash 2001 in analysis 1.2 is left out: no standard deviation in an arm, so RevMan gives it no weight either",
        "Ash 2001 in analysis 1.3 is left out: a Risk Ratio that is not entered as its logarithm, and so cannot be pooled",
    ]
    assert options.notes[:2] == [
        "a.rm5: these analyses have no studies, and are not loaded: 1.4 Deaths.",
        "a.rm5: these analyses hold text in place of figures, and are not loaded: 1.5 Costs.",
    ]


def test_a_files_risk_of_bias_is_the_worst_of_its_domains():
    def item(name, *results):
        judged = (f'<QUALITY_ITEM_DATA_ENTRY STUDY_ID="STD-{at}" RESULT="{one}"/>' for at, one in enumerate(results))
        return (
            f"<QUALITY_ITEM><NAME>{name}</NAME><QUALITY_ITEM_DATA>{''.join(judged)}</QUALITY_ITEM_DATA></QUALITY_ITEM>"
        )

    quality = item("Sequence (selection bias)", "YES", "YES", "NO") + item("Blinding?", "YES", "UNKNOWN", "YES")
    rows, _ = read({"a.rm5": rm5({"Zinc": outcome("DICH", "Colds", entries("DICH", EVENTS[:4]), "RR")}, quality)})
    assert [row.facts.risk_of_bias for row in rows] == ["low", "some_concerns", "high", None]
    assert (rows[2].model_extra["bias_sequence"], rows[2].model_extra["bias_blinding"]) == ("high", "low")


@pytest.mark.parametrize(
    "files",
    [
        {"Zinc.zip": zipped(package())},
        {"any.ZIP": zipped({"Zinc/Zinc-article.pdf": b"%PDF", "Zinc/Zinc-data.zip": zipped(package())})},
        {"mac.zip": zipped(package() | {"__MACOSX/._Zinc-data-rows.csv": b"\0\5"})},
        package(),
        {name: text.replace(b"\n1,1,Colds,Adults", b"\n1.0,1.0,Colds,Adults") for name, text in package().items()},
        {"Zinc/Zinc-article.pdf": b"%PDF", "Zinc/Zinc-data.zip": zipped(package())},
    ],
    ids=["zip", "a review's zip", "zipped on a Mac", "folder", "saved by pandas", "a review's folder"],
)
def test_a_data_package_loads_with_its_methods_and_its_risk_of_bias(files):
    rows, reasons = read(files, options=(options := ReadOptions()))
    assert reasons == []
    assert {(claim.subject, claim.object): limits(one.effect) for claim, one in syntheses(rows).items()} == {
        ("Zinc", "Colds"): pytest.approx(RR, rel=1e-5),
        ("Zinc", "Days ill"): pytest.approx((0.64097, 0.243266, 1.68886), rel=1e-4),
    }
    assert [row.facts.risk_of_bias for row in rows[:4]] == ["low", "high", "some_concerns", None]
    assert options.notes[0].endswith("are not loaded: 1.3 Deaths.")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.rm5", b"<COCHRANE_REVIEW><ANALYSES", "not well-formed XML"),
        ("a.rm5", b"<html/>", "found <html>"),
        ("a.rm5", rm5({}), "holds no analysis"),
        ("a.rm5.gz", gzip.compress(b" " * (60 << 20), 1), "larger than 50 MB"),
        ("a.zip", zipped(package())[:-40], "damaged"),
        ("a.zip", zipped({"paper.pdf": b"%PDF"}), "found no .rm5 file, and no data package"),
        ("a.zip", zipped({"a.zip": zipped({"a.zip": zipped(package())})}), "found no .rm5 file"),
        ("a.zip", zipped({"a-data-rows.csv": b"Study"}), "lacks a-overall-estimates-and-settings.csv"),
        ("a.zip", zipped({"a-data-rows.csv": b" " * (60 << 20)}), "times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_whole_with_the_cause(name, content, cause):
    (refused,) = read_triples([(name, io.BytesIO(content))])
    assert (refused.file, cause in refused.reason) == (name, True)


def test_an_entity_brings_no_other_file_into_a_review(tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    review = rm5({"Zinc": outcome("DICH", "Colds &notes;", entries("DICH", EVENTS[:1]), "RR")})
    declared = f'<!DOCTYPE COCHRANE_REVIEW [<!ENTITY notes SYSTEM "{(tmp_path / "notes.txt").as_uri()}">]>'
    (row,), _ = read({"a.rm5": review.replace(b"\n", declared.encode(), 1)})
    assert (row.object[:5], "private" in row.object) == ("Colds", False)
