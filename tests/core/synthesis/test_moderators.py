"""Made-up trials, with the figures of metafor's `rma(yi, vi, mods = ~ x)`."""

from dataclasses import astuple, replace

import pytest

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis import plots, sensitivity
from edgeproof.core.synthesis.moderators import regress
from edgeproof.core.synthesis.units import amount_in
from tests.trials import pooled

EFFECTS = (-0.12, -0.45, 0.11, -0.8, -0.05, -0.62, -1.4, -0.5)
VARIANCES = (0.02, 0.05, 0.01, 0.09, 0.03, 0.015, 0.12, 0.04)
AMOUNTS = (1, 3, 2.5, 4, 3, 6, 5, 0.5)


def trials(fact="dose", written=AMOUNTS):
    rows = zip(EFFECTS, VARIANCES, written, strict=False)
    return [StudyFacts("rct", measure="SMD", estimate=y, se=v**0.5, **{fact: x and str(x)}) for y, v, x in rows]


def test_the_line_its_test_and_what_it_leaves_are_metafors():
    found = regress(pooled(*trials()), "dose")
    assert astuple(found.slope) == pytest.approx((-0.123866, 0.0797774, -0.280227, 0.0324947, 0.120507), rel=2e-4)
    assert astuple(found.intercept)[:2] == pytest.approx((-0.0319601, 0.280279), rel=2e-4)
    assert (found.tau2, found.i2, found.r2, found.qm, found.residual.q) == pytest.approx(
        (0.120459, 79.8899, 16.6019, 2.41071, 28.1933), rel=2e-4
    )
    assert found.predict(4) == pytest.approx((-0.527425, -0.843718, -0.211132), rel=2e-4)
    assert found.points[0].weight == pytest.approx(0.142898, rel=2e-4)


def test_a_fixed_effect_leaves_no_room_for_heterogeneity():
    synthesis = pooled(*trials())
    found = regress(replace(synthesis, question=replace(synthesis.question, fixed_effect=True)), "dose")
    assert (found.slope.estimate, found.slope.se, found.i2) == pytest.approx((-0.111793, 0.0312355, 78.7183), rel=2e-4)


def test_subgroups_of_any_column_are_tested_as_separate_pools():
    groups, p_value = sensitivity.subgroups(pooled(*trials()), {f"s{n}": str(x > 2.7) for n, x in enumerate(AMOUNTS)})
    assert (*(one.effect.estimate for one in groups), p_value) == pytest.approx(
        (-0.135864, -0.604586, 0.0757291), rel=2e-4
    )


def test_doses_in_other_units_years_and_other_columns_give_the_same_slope():
    slope = regress(pooled(*trials()), "dose").slope.estimate
    doses = (
        "1 g/day",
        "3,000 mg daily",
        "2,5 g/day",
        "2 g twice daily",
        "3 g/day",
        "6 grams per day",
        "5g/d",
        ".5 g/day",
    )
    found = regress(pooled(*trials("dose", doses)), "dose")
    assert (found.slope.estimate, found.unit, found.left_out) == (pytest.approx(slope), "g/day", ())
    dated = pooled(*(replace(one, year=1990 + int(2 * x)) for one, x in zip(trials(), AMOUNTS, strict=True)))
    assert regress(dated, "year").slope.estimate == pytest.approx(slope / 2)
    assert regress(dated, {f"s{n}": -x for n, x in enumerate(AMOUNTS)}, "latitude").slope.estimate == pytest.approx(
        -slope
    )


def test_a_slope_over_time_has_the_studies_that_the_pool_keeps_apart():
    synthesis = pooled(*trials("duration", [f"{x * 4:g} weeks" for x in AMOUNTS[:-1]] + ["day 14"]))
    found = regress(synthesis, "duration")
    assert len(synthesis.entries) < len(found.points) == 8
    assert (found.slope.estimate, found.unit) == (pytest.approx(-0.123866 / 4, rel=2e-4), "weeks")


def test_a_study_with_no_usable_value_is_listed_and_too_few_are_refused():
    found = regress(pooled(*trials("dose", ("1 g", "2 g", "3 g", "2-4 g", "high", "400 IU", None))), "dose")
    assert [reason for _, reason in found.left_out] == [
        "its dose (2-4 g) is not one number",
        "its dose (high) is not one number",
        "its dose (400 IU) is not in g",
        "its dose is not known",
    ]
    for doses, cause in (
        (("1 g", "2 g", "low"), "there are 2. s2: its dose"),
        (("1 g", "1000 mg", "1 g"), "same dose"),
    ):
        with pytest.raises(InputError, match=cause):
            regress(pooled(*trials("dose", doses)), "dose")
    with pytest.raises(InputError, match="no amount"):
        regress(pooled(*trials()), "blinding")


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e400", "1 to 2", "10 mg + 5 mg", "<5"])
def test_what_is_not_one_number_is_no_amount(text):
    assert amount_in(text) is None


def test_the_bubble_plot_gives_the_slope_and_its_unit():
    found = regress(pooled(*trials("dose", [f"{x} g" for x in AMOUNTS])), "dose")
    drawing = plots.bubble("Oats", found, "svg").decode()
    assert all(words in drawing for words in ("dose (g)", f"Slope {found.slope.estimate:.3g}", "8 studies"))
