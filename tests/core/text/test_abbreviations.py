import pytest

from edgeproof.core.domain.document import Document
from edgeproof.core.text.abbreviations import abbreviations


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("They ate resistant starch (RS) daily.", {"RS": "resistant starch"}),
        ("They were put in a control condition (Control) for a week.", {}),
    ],
)
def test_a_word_in_brackets_does_not_stand_for_a_phrase_that_holds_it(text, defined):
    assert abbreviations(Document("d", text)) == defined
