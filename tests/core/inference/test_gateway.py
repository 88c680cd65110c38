"""Each provider's ways, at its HTTP boundary."""

import time
from email.utils import formatdate
from functools import partial

import pytest

from edgeproof.core.inference.gateway import BudgetSpentError, Connection, Gateway, ModelFailedError
from edgeproof.core.inference.providers import Endpoint, endpoint_of
from edgeproof.core.inference.reply import CutShortError, json_object
from edgeproof.services.settings import Settings
from edgeproof.services.stack.doctor import chat_models
from tests.outside import ChatServer, MemoryLedger, Response, Stopped

TRUE = '{"verdict": "true"}'
RESPONSES_API = "openai:gpt-5-pro"
PROVIDERS = pytest.mark.parametrize("model", ["openai:m", RESPONSES_API, "anthropic:m", "ollama:m"])


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    monkeypatch.setattr("edgeproof.core.inference.providers.sleep", (slept := []).append)
    return slept


def ask(server, model, text="A.", ledger=None, divisible=False, **options):
    endpoint_of(RESPONSES_API, server.url).needs_responses_api = True
    gateway = Gateway(Connection({"": server.url}, **options), ledger or MemoryLedger())
    return gateway.ask(model, [("human", text)], None, partial(json_object, key="verdict"), divisible)


def openai_error(message, code, status=400):
    return Response({"error": {"message": message, "type": "invalid_request_error", "code": code}}, status)


def cap_of(request):
    body = request.json | request.json.get("options", {})
    (cap,) = (
        body[name]
        for name in ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
        if name in body
    )
    return cap


def thinker(tokens):
    """A model that thinks for this many tokens before each answer."""

    def answer(request):
        if request.path.endswith("/responses") and "max_tokens" in request.json:
            return openai_error("Unknown parameter: 'max_tokens'.", "unknown_parameter")
        cap = cap_of(request)
        return Stopped(TRUE, "stop", tokens) if tokens + 10 <= cap else Stopped("", "length", cap - 10)

    return ChatServer(answer)


def in_turn(*replies):
    remaining = iter(replies)
    return ChatServer(lambda _: next(remaining))


@pytest.mark.parametrize(
    ("model", "refusal"),
    [
        ("openai:o3", openai_error("Unsupported value: 'temperature' does not support 0 with this model.", "unsupported_value")),
        ("anthropic:m", Response({"type": "error", "error": {"type": "invalid_request_error", "message": "`temperature` is deprecated for this model."}}, 400)),
    ],
)  # fmt: skip
def test_a_model_that_refuses_a_temperature_is_not_sent_one_again(model, refusal):
    with ChatServer(lambda request: refusal if "temperature" in request.json else TRUE) as server:
        assert [ask(server, model, text)[1].calls for text in "AB"] == [1, 1]
    assert [request.json.get("temperature") for request in server.requests] == [0, None, None]


def test_a_model_whose_client_refuses_a_temperature_answers():
    with in_turn(TRUE) as server:
        assert ask(server, "anthropic:claude-sonnet-5-5")[0] == {"verdict": "true"}
    assert "temperature" not in server.requests[0].json


@PROVIDERS
def test_a_model_that_thinks_is_given_room_and_cut_off_only_once(model):
    with thinker(3000) as server:
        first, second = (ask(server, model, text)[1] for text in "AB")
    assert (first.calls, first.output_tokens, second.calls, second.output_tokens) == (2, 1024 + 3010, 1, 3010)


@pytest.mark.parametrize(
    "cut_off", [Stopped("<think>" + "so " * 1000, "length", 1014), Stopped('{"verd', "length", 1014)]
)
def test_thinking_is_noticed_in_tags_and_before_half_an_answer(cut_off):
    with in_turn(cut_off, TRUE) as server:
        ask(server, "ollama:m")
    assert [cap_of(request) for request in server.requests] == [1024, 8192]


@PROVIDERS
def test_endless_thinking_fails_with_the_setting_to_raise_and_is_not_asked_for_again(model):
    ledger = MemoryLedger()
    with (
        thinker(50_000) as server,
        pytest.raises(ModelFailedError, match=r"after 8192 tokens. Raise EDGEPROOF_LLM_MAX_TOKENS"),
    ):
        ask(server, model, ledger=ledger)
    assert (ledger.usage.calls, ledger.replies) == (2, {})


def test_a_cut_off_is_paid_for_once_and_forgotten_when_the_cap_is_raised():
    ledger = MemoryLedger()
    with in_turn(Stopped('{"verdict": "tr', "length"), TRUE) as server:
        for _ in range(2):
            with pytest.raises(CutShortError):
                ask(server, "openai:m", ledger=ledger, divisible=True)
        assert len(server.requests) == 1
        assert ask(server, "openai:m", ledger=ledger, divisible=True, max_tokens=2048)[1].calls == 1
        assert ask(server, "openai:m", ledger=ledger, divisible=True)[1].cached_calls == 1


def test_a_cut_off_that_was_cached_without_its_cap_is_asked_again():
    ledger = MemoryLedger()
    with in_turn(TRUE, TRUE) as server:
        ask(server, "openai:m", ledger=ledger)
        ledger.replies = dict.fromkeys(ledger.replies, "")
        assert ask(server, "openai:m", ledger=ledger, divisible=True)[1].calls == 1


def test_ollamas_context_holds_the_prompt_and_the_reply_and_never_shrinks():
    with ChatServer(lambda _: TRUE) as server:
        ask(server, "ollama:m")
        ask(server, "ollama:m", max_tokens=6000)
        ask(server, "ollama:m", "word " * 6000)
        ask(server, "ollama:m")
    assert [request.json["options"]["num_ctx"] for request in server.requests] == [4096, 8192, 12288, 12288]


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        *((RESPONSES_API, reason) for reason in ("length", "content_filter", "reasoning_deadline_exceeded")),
        ("anthropic:m", "model_context_window_exceeded"),
    ],
)
def test_an_incomplete_reply_is_no_answer_even_if_it_parses(model, reason):
    ledger = MemoryLedger()
    with ChatServer(lambda _: Stopped(TRUE, reason)) as server, pytest.raises(ModelFailedError, match="cut short"):
        ask(server, model, ledger=ledger)
    assert ledger.replies == {}
    assert server.requests[0].path.endswith("/responses" if model == RESPONSES_API else "/messages")


@PROVIDERS
def test_a_rate_limit_with_no_retry_after_is_waited_out_for_two_minutes(model, waits):
    limited = Response({"error": "slow down"}, 429)
    with ChatServer(lambda _: TRUE if sum(waits) > 65 else limited) as server:
        assert ask(server, model)[1].calls == 1
    waits.clear()
    with ChatServer(lambda _: limited) as server, pytest.raises(ModelFailedError):
        ask(server, model)
    assert (len(server.requests), 120 < sum(waits) < 130) == (8, True)


def test_retry_after_is_obeyed_in_seconds_or_as_a_date(waits):
    asked = ("90", formatdate(time.time() + 200, usegmt=True), "soon")
    with in_turn(*(Response({}, 429, {"retry-after": value}) for value in asked), TRUE) as server:
        ask(server, "openai:m")
    assert waits == [90, pytest.approx(200, abs=60), pytest.approx(4.25, abs=0.25)]


@pytest.mark.parametrize(
    "response",
    [
        openai_error("You are out of credit.", "insufficient_quota", 429),
        Response({}, 429, {"retry-after": "86400"}),
        openai_error("max_tokens is too large: 1024.", "invalid_value"),
    ],
)
def test_what_waiting_cannot_mend_fails_at_once(response):
    with ChatServer(lambda _: response) as server, pytest.raises(ModelFailedError):
        ask(server, "openai:m")
    assert len(server.requests) == 1


@PROVIDERS
def test_only_one_layer_retries(model):
    with ChatServer(lambda _: Response({"error": "down"}, 503)) as server, pytest.raises(ModelFailedError):
        ask(server, model)
    assert len(server.requests) == 4


def test_a_spent_budget_stops_the_call_and_is_no_failure_of_the_model():
    class Spent(MemoryLedger):
        def admit(self, model):
            raise BudgetSpentError

    with in_turn() as server, pytest.raises(BudgetSpentError):
        ask(server, "openai:m", ledger=Spent())
    assert server.requests == []


def test_a_compatible_server_gets_the_cap_under_the_name_that_it_knows():
    def caps(server):
        return [{name: value for name, value in r.json.items() if name.startswith("max_")} for r in server.requests]

    with in_turn(TRUE) as older:
        ask(older, "openai:m")
    refusal = openai_error(
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "unsupported_parameter"
    )
    with in_turn(refusal, TRUE, TRUE) as newer:
        ask(newer, "openai:m", "A.")
        ask(newer, "openai:m", "B.")
    assert caps(older) == [{"max_tokens": 1024}]
    assert caps(newer) == [{"max_tokens": 1024}, *[{"max_completion_tokens": 1024}] * 2]
    assert not Endpoint("openai:m", "https://api.openai.com/v1").is_compatible_server


def routes(server):
    return [request.path.rpartition("/")[2] for request in server.requests]


@pytest.mark.parametrize("model", ["openai:tiny-codex-7b", "openai:gpt-5.2-pro"])
def test_a_compatible_server_is_sent_chat_completions_whatever_the_model_is_called(model):
    with in_turn(TRUE) as server:
        assert ask(server, model)[0] == {"verdict": "true"}
    assert routes(server) == ["completions"]


@pytest.mark.parametrize(
    "refusal",
    [
        Response("Not Found", 404),
        openai_error("Use v1/responses for this model.", None),
        openai_error("The requested operation is unsupported.", None),
    ],
)
def test_a_model_with_no_chat_completions_is_asked_through_the_responses_api_from_then_on(refusal):
    with ChatServer(lambda request: TRUE if request.path.endswith("/responses") else refusal) as server:
        assert [ask(server, "openai:tiny-codex-7b", text)[1].calls for text in "AB"] == [1, 1]
    assert routes(server) == ["completions", "responses", "responses"]


def test_a_model_that_is_not_there_yet_is_named_as_the_cause_and_keeps_its_route():
    with in_turn(openai_error("No model m is loaded.", None, 404), Response("Not Found", 404), TRUE) as server:
        with pytest.raises(ModelFailedError, match="No model m is loaded"):
            ask(server, "openai:m")
        ask(server, "openai:m")
    assert routes(server) == ["completions", "responses", "completions"]


@pytest.mark.parametrize(
    ("server", "ok", "said"),
    [
        (partial(thinker, 0), True, "answers, in 10 output tokens"),
        (partial(thinker, 3000), True, "thinks first, so it may use 8192 tokens"),
        (partial(thinker, 50_000), False, "still thinking"),
        (partial(ChatServer, lambda _: "Yes!"), False, "no usable reply"),
        (partial(ChatServer, lambda _: Response({"error": "slow down"}, 429)), False, "429"),
    ],
)
def test_doctor_passes_only_a_model_that_gives_a_usable_answer(server, ok, said, waits):
    with server() as running:
        (found,) = chat_models(Settings(llm="anthropic:m", llm_base_url=running.url))
    assert (found.ok, said in found.detail, bool(found.fix), waits) == (ok, True, not ok, [])
