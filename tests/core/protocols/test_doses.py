from statistics import mean, stdev

import pytest

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.protocols.places import Place, as_one_arm

DOCUMENT = Document(
    "doses",
    """Table 1 Outcomes

| Outcome | Low (n = 3) | High (n = 3) | Unsized |
|---|---|---|---|
| Pain, mean ± SD | 2.0 ± 1.0 | 7.0 ± 2.0 | 5.0 ± 1.0 |
| Falls, n (%) | 1 (33.3) | 2 (66.7) | 0 |
""",
)


def joined(*places):
    return as_one_arm(Sheet(), DOCUMENT, [[Place(0, *place)] for place in places])


def test_doses_are_joined_as_if_their_people_were_one_arm():
    people = [1, 2, 3, 5, 7, 9]
    expected = {"intervention_total": 6, "intervention_mean": mean(people), "intervention_sd": stdev(people)}
    assert joined((1, 1), (1, 2)) == pytest.approx(expected)
    assert joined((2, 1), (2, 2)) == {"intervention_total": 6, "intervention_events": 3}


@pytest.mark.parametrize(("other", "cause"), [((1, 3), "column 4 of table 1 lacks"), ((2, 2), "some have means")])
def test_doses_that_cannot_be_joined_are_refused(other, cause):
    with pytest.raises(InputError, match=cause):
        joined((1, 1), other)
