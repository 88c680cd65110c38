import pytest

from edgeproof.core.protocols.protocol import Protocol
from edgeproof.graph.queue.searches import Run
from edgeproof.services.protocols.searches import is_due
from tests.reviews import PROTOCOL

HOUR = 3600


@pytest.mark.parametrize(
    ("every", "last", "hours", "due"),
    [
        (None, None, 0, False),
        ("week", None, 0, True),
        ("week", Run(0, "bran", "j", 3, 1), 167, False),
        ("weekly", Run(0, "bran", "j", 3, 1), 168, True),
        ("week", Run(0, "an earlier query", "j", 3, 1), 1, True),
        ("month", Run(0, "bran", "failed"), 1, False),
        ("month", Run(0, "bran", "failed"), 7, True),
    ],
)
def test_a_search_is_due_by_its_schedule_and_sooner_after_a_failure(every, last, hours, due):
    protocol = Protocol.model_validate(PROTOCOL | {"search": {"query": "bran", "every": every}})
    assert is_due(protocol, [last] if last else [], hours * HOUR) is due
