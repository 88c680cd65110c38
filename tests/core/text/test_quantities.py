import pytest

from edgeproof.core.text.quantities import AMOUNT, DATE, same_amount, same_day


def test_dates_and_sums_are_found_and_not_taken_for_each_other():
    text = "On March 4th, 2021 it paid $1999, then €4.5bn in 2022 and 48 million euros, for 2 million users."
    assert [one[0] for one in DATE.finditer(text)] == ["March 4th, 2021", "2022"]
    assert [one[0] for one in AMOUNT.finditer(text)] == ["$1999", "€4.5bn", "48 million euros"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("2021-03-04T10:00:00Z", "4 March 2021", True),
        ("2021-03-04", "March 2021", True),
        ("2021-01-01", "June 2021", True),
        ("2021-03-04", "4/3/2021", True),
        ("2021-03-04", "5 March 2021", False),
        ("2021-05-01", "March 2021", False),
        ("2018", "March 2021", False),
    ],
)
def test_dates_agree_as_far_as_both_are_exact(one, other, same):
    assert same_day(one, other) == same


@pytest.mark.parametrize(
    ("one", "same"), [("48000000", True), ("4.8e7", True), ("48", True), ("EUR 48,000,000", True), ("€480m", False)]
)
def test_amounts_agree_in_any_notation(one, same):
    assert same_amount(one, "48 million euros") == same
