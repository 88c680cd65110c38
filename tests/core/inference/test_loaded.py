import weakref

from edgeproof.core.inference.encoders import Pieces
from edgeproof.core.inference.loaded import unload_idle
from edgeproof.core.trials.models import encoder


def test_a_model_stays_while_it_is_used_and_answers_alike_after_it_is_loaded_again():
    pieces, first = Pieces((101, 2175, 102), (0, 0, 0)), weakref.ref(encoder("names"))
    (before,) = encoder("names").vectors([pieces])
    unload_idle(3600)
    assert encoder("names") is first()
    unload_idle(0)
    assert first() is None
    assert (encoder("names").run(pieces) == before).all()
