import pytest

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.inference.files import ENTAILMENT, ensure_model
from tests.outside import Response, Server


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "message"),
    [
        (403, f"refuses {ENTAILMENT}"),
        (400, f"Could not prepare the model {ENTAILMENT}"),
    ],
)
def test_a_model_that_cannot_be_had_is_named_with_the_cause(status, message, tmp_path, monkeypatch):
    with Server(lambda request: Response({"error": "no"}, status)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        for name in ("HF_HOME", "HF_HUB_CACHE", "EDGEPROOF_CACHE"):
            monkeypatch.setenv(name, str(tmp_path / name))
        with pytest.raises(UnavailableError, match=message):
            ensure_model(ENTAILMENT)
    assert {path.suffix for path in (tmp_path / "EDGEPROOF_CACHE" / "models").iterdir()} <= {".lock"}
