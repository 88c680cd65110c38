import pytest

from edgeproof.core.trials.reader import reading_of
from tests.sheets import first, table, trial

BASELINE = (
    "Table 1. Baseline characteristics\n\n| Mean ± SD | Teff (n = 40) | Placebo (n = 36) |\n"
    "| Age, years | 51.2 ± 6.1 | 52.4 ± 5.8 |\n| Weight, kg | 81.5 ± 9.2 | 80.7 ± 8.8 |\n\n"
    "Table 2. Outcomes at 12 weeks\n\n| Mean ± SD | Teff (n = 40) | Placebo (n = 36) |\n"
    "| Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7 |\n| Ferritin | 61.3 ± 11.6 | 55.2 ± 12.7 |\n\n"
)


@pytest.mark.parametrize(
    "headers",
    [
        "Teff boys (n = 22) | Teff girls (n = 18) | Placebo boys (n = 19) | Placebo girls (n = 17)",
        "Teff fasting | Placebo fasting | Teff fed | Placebo fed",
        "Teff | Placebo | Total | Teff versus placebo",
    ],
)
def test_the_headers_of_one_odd_table_make_no_further_arms(headers):
    odd = (
        f"Table 3. Insulin\n\n| Mean ± SD | {headers} |\n| Insulin | 9.1 ± 2.6 | 9.8 ± 2.7 | 9.4 ± 2.2 | 8.7 ± 2.4 |\n"
    )
    arms = reading_of(trial(BASELINE + odd)).arms
    assert [(arm.size, arm.control) for arm in arms] == [(40, False), (36, True)]


def test_doses_of_one_thing_are_arms_of_their_own():
    opening = "# Psyllium: a randomised trial\n\nAdults were randomised to three groups: 2 g/day or 4 g/day of psyllium, or placebo.\n\n"
    rows = (
        "Mean ± SD | 2 g/day (n = 30) | 4 g/day (n = 32) | Placebo (n = 31)",
        "LDL | 3.1 ± 0.6 | 2.8 ± 0.5 | 3.4 ± 0.7",
    )
    document = table(*rows, opening=opening)
    assert [arm.size for arm in reading_of(document).arms] == [30, 32, 31]
    assert first(document, "LDL", "psyllium 4 g/day")["intervention_mean"] == 2.8


def test_a_coded_column_is_the_arm_that_the_text_gives_its_figures_to():
    opening = (
        "# Millet or barley: a randomised trial\n\nAdults were randomised to millet (n = 25) or barley (n = 28).\n\n"
        "## Results\n\nFerritin was 61.3 ± 11.6 in the barley group and 55.2 ± 12.7 in the millet group.\n\n"
    )
    rows = "Mean ± SD | Group A (n = 28) | Group B (n = 25)", "Ferritin | 61.3 ± 11.6 | 55.2 ± 12.7"
    arms = reading_of(table(*rows, opening=opening)).arms
    assert {arm.name.lower(): arm.size for arm in arms} == {"barley": 28, "millet": 25}
    assert all(0 < one < 1 for arm in arms for _, one in arm.name_probabilities)
    assert all(arm.name in dict(arm.name_probabilities) for arm in arms)


def test_an_arms_size_is_not_that_of_a_few_who_were_scanned():
    rows = "".join(
        f"| {organ} fat | 4.{at} ± 0.6 | 5.{at} ± 0.7 |\n" for at, organ in enumerate(("Liver", "Muscle") * 4)
    )
    scans = f"Table 3. Scans\n\n| Mean ± SD | Teff (n = 6) | Placebo (n = 7) |\n{rows}"
    arms = reading_of(trial(BASELINE + scans)).arms
    assert [arm.size for arm in arms] == [40, 36]
    assert all(0.5 < arm.size_probability <= 1 for arm in arms)
