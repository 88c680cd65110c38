from concurrent.futures import ThreadPoolExecutor, wait

from edgeproof.core.inference.runtime import pausing_with
from edgeproof.core.trials.likeness import encoded
from edgeproof.services.validate.scheduling import precedence
from edgeproof.services.validate.scheduling.precedence import Precedence


def encode(turns, lane, name):
    with pausing_with(turns.patience(lane)):
        return encoded([name])


def test_a_model_waits_for_a_more_urgent_lane_and_for_no_other(monkeypatch):
    monkeypatch.setattr(precedence, "LONGEST_TURN", 600)
    turns = Precedence(600)
    with ThreadPoolExecutor(1) as pool:
        with turns.turn("soon"):
            bulk = pool.submit(encode, turns, "bulk", "a name that waits")
            assert encode(turns, "live", "a name that goes first")
            assert encode(turns, "soon", "a name that has the turn")
            assert not wait([bulk], 0.2).done
        assert bulk.result()


def test_work_goes_on_once_its_patience_is_used_up(monkeypatch):
    monkeypatch.setattr(precedence, "LONGEST_TURN", 600)
    turns = Precedence(0.01)
    with turns.turn("live"):
        assert encode(turns, "bulk", "a name that has waited enough")
