import pytest

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.inference.fetch import ensure_entailment
from edgeproof.core.inference.files import ENTAILMENT, SPARE_ENTAILMENT
from tests.outside import Response, Server


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "tried", "message"),
    [
        (403, [ENTAILMENT, SPARE_ENTAILMENT], f"refuses {SPARE_ENTAILMENT}"),
        (400, [ENTAILMENT], f"Could not prepare the model {ENTAILMENT}"),
    ],
)
def test_only_a_refusal_by_the_hub_leads_to_the_spare_model(status, tried, message, tmp_path, monkeypatch, capfd):
    with Server(lambda request: Response({"error": "no"}, status)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        for name in ("HF_HOME", "HF_HUB_CACHE", "EDGEPROOF_CACHE"):
            monkeypatch.setenv(name, str(tmp_path / name))
        with pytest.raises(UnavailableError, match=message):
            ensure_entailment()
    assert [name for name in (ENTAILMENT, SPARE_ENTAILMENT) if any(name in r.path for r in hub.requests)] == tried
    assert ("takes its place" in capfd.readouterr().err) == (status == 403)
    assert {path.suffix for path in (tmp_path / "EDGEPROOF_CACHE" / "models").iterdir()} <= {".lock"}
