"""One reply from a chat model, whichever provider serves it.

Models differ in the options that they accept and in whether they think before they answer. No list of models stays
current, so each model's ways are learnt from its replies and kept for as long as the process runs.
"""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from time import sleep
from typing import Any, Literal

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential, wait_random

from edgeproof.core.inference.reply import without_reasoning
from edgeproof.core.inference.retry_after import seconds_asked

Message = tuple[str, str]
Shape = dict[str, Any] | None
"""A reply's JSON Schema."""
TRIES = 4
RATE_LIMITED_TRIES = 8
"""Seven waits add up to two minutes, which outlasts a limit that is counted by the minute."""
LONGEST_WAIT = 300.0
"""Seconds. If a provider asks for longer, the call fails and does not hold up a worker."""
SMALLEST_CONTEXT = 4096
CHARACTERS_PER_TOKEN = 3
"""Low for English, so that a prompt full of numbers still fits in the context that is set aside for it."""
_BACKOFF = wait_exponential(max=60) + wait_random(0, 0.5)
_TOO_LONG = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_INTERRUPTED = {"content_filter", "refusal", "pause_turn", "schema_enforcement_failed", "error"}
_UNKNOWN_OPTION = re.compile(r"(?i)unsupported|not supported|unknown|unrecogni[sz]ed|not permitted")
_NO_SUCH_ROUTE = (404, 405, 501)
_OTHER_ROUTE = re.compile(r"(?i)\bresponses\b|\boperation\b")
"""How OpenAI, and then Azure, say that a model has no chat completions."""


@dataclass
class Endpoint:
    """A model at an address, with what has been learnt about it."""

    model: str
    base_url: str | None
    takes_temperature: bool = True
    takes_max_tokens: bool = True
    """Whether an OpenAI-compatible server knows the cap by its older name."""
    needs_responses_api: bool = False
    """Whether an OpenAI-compatible server has no chat completions for this model."""
    thinks: bool = False
    context: int = SMALLEST_CONTEXT
    """Ollama's `num_ctx`. It only grows, because Ollama reloads the model each time it changes."""

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def is_compatible_server(self) -> bool:
        """Whether it speaks OpenAI's protocol at an address that is not OpenAI's."""
        address = self.base_url or os.environ.get("OPENAI_API_BASE") or os.environ.get("OPENAI_BASE_URL")
        return self.provider == "openai" and bool(address) and "api.openai.com" not in str(address)

    @property
    def is_compatible_chat(self) -> bool:
        """Whether it is sent chat completions at an address that is not OpenAI's."""
        return self.is_compatible_server and not self.needs_responses_api


@dataclass(frozen=True)
class Completion:
    """What a model sent back, and how it ended."""

    text: str
    ending: Literal["whole", "too long", "interrupted"]
    reason: str
    """The provider's own word for the ending."""
    input_tokens: int
    output_tokens: int
    seconds: float

    @property
    def ran_out_thinking(self) -> bool:
        """Whether thinking used up the cap: it was cut off, with fewer characters of answer than tokens paid for."""
        return self.ending == "too long" and len(without_reasoning(self.text)) < max(self.output_tokens, 1)


@lru_cache(maxsize=256)
def endpoint_of(model: str, base_url: str | None) -> Endpoint:
    """Return this process's record of a model at an address."""
    return Endpoint(model, base_url)


@lru_cache(maxsize=32)
def _client(model: str, **options: Any) -> Any:
    """Return LangChain's client of a model, with the provider's own retries off so that they do not multiply ours."""
    from langchain.chat_models import init_chat_model

    provider, _, name = model.partition(":")
    if provider == "ollama":
        options["client_kwargs"] = {"timeout": options.pop("timeout")}
    else:
        options["max_retries"] = 0
    return init_chat_model(name, model_provider=provider, **options)


def _invoke(endpoint: Endpoint, messages: list[Message], shape: Shape, max_tokens: int, timeout: float) -> Any:
    """Send one request, with the options under the names that this provider knows."""
    options: dict[str, Any] = {"timeout": timeout} | ({"base_url": endpoint.base_url} if endpoint.base_url else {})
    request: dict[str, Any] = {}
    if endpoint.takes_temperature:
        options["temperature"] = 0
    if endpoint.provider == "ollama":
        # Ollama silently drops the start of whatever does not fit in its context.
        needed = sum(len(text) for _, text in messages) // CHARACTERS_PER_TOKEN + max_tokens
        endpoint.context = max(endpoint.context, -(-needed // SMALLEST_CONTEXT) * SMALLEST_CONTEXT)
        options |= {"num_predict": max_tokens, "num_ctx": endpoint.context}
        request = {"format": shape} if shape else {}
    elif endpoint.is_compatible_chat and endpoint.takes_max_tokens:
        # LangChain would rename it to max_completion_tokens, which such servers may refuse or ignore.
        request = {"extra_body": {"max_tokens": max_tokens}}
    else:
        options["max_tokens"] = max_tokens
    if endpoint.is_compatible_server:
        # LangChain would go by the model's name, which says nothing of what another server offers.
        options["use_responses_api"] = endpoint.needs_responses_api
    if endpoint.is_compatible_server and not os.environ.get("OPENAI_API_KEY"):
        options["api_key"] = "none"  # The client insists on one, and local servers want none.
    return _client(endpoint.model, **options).invoke(messages, **request)


def _invoke_responses_api(endpoint: Endpoint, refusal: Exception, *request: Any) -> Any:
    """Send the Responses API a request that chat completions refused. Raise `refusal` if it has no such route."""
    try:
        reply = _invoke_adapting(replace(endpoint, needs_responses_api=True), *request)
    except Exception as error:
        if getattr(error, "status_code", None) in _NO_SUCH_ROUTE:
            raise refusal from None
        raise
    endpoint.needs_responses_api = True
    return reply


def _invoke_adapting(endpoint: Endpoint, *request: Any) -> Any:
    """Send a request, and send it again without any option that the model refuses. Refusals are not billed."""
    while True:
        temperature, chat = endpoint.takes_temperature, endpoint.is_compatible_chat
        old_name = chat and endpoint.takes_max_tokens
        try:
            return _invoke(endpoint, *request)
        except Exception as error:  # Each provider's client has exceptions of its own.
            status = getattr(error, "status_code", None)
            # LangChain itself raises ValueError for the models that it knows to refuse an option.
            refused = isinstance(error, ValueError) or status in (400, 422)
            if refused and temperature and "temperature" in str(error).lower():
                endpoint.takes_temperature = False
            elif refused and old_name and "max_tokens" in str(error) and _UNKNOWN_OPTION.search(str(error)):
                endpoint.takes_max_tokens = False
            elif chat and (status in _NO_SUCH_ROUTE or (status == 400 and _OTHER_ROUTE.search(str(error)))):
                return _invoke_responses_api(endpoint, error, *request)
            else:
                raise


def _asked_wait(error: BaseException | None) -> float | None:
    """Return the seconds that an error's Retry-After header asks for, or None."""
    return seconds_asked(getattr(getattr(error, "response", None), "headers", {}).get("retry-after", ""))


def _may_pass(error: BaseException) -> bool:
    """Return whether trying again soon can help. It cannot when an account has run out of credit."""
    if getattr(error, "code", None) == "insufficient_quota" or (_asked_wait(error) or 0) > LONGEST_WAIT:
        return False
    if (status := getattr(error, "status_code", None)) is None:
        return any(word in type(error).__name__ for word in ("Timeout", "Connect", "Read", "Protocol"))
    return bool(status in (408, 409, 429) or status >= 500)


def _wait(state: RetryCallState) -> float:
    asked = _asked_wait(state.outcome.exception() if state.outcome else None)
    return _BACKOFF(state) if asked is None else asked


def _out_of_tries(state: RetryCallState) -> bool:
    rate_limited = getattr(state.outcome and state.outcome.exception(), "status_code", None) == 429
    return state.attempt_number >= (RATE_LIMITED_TRIES if rate_limited else TRIES)


def _completion(reply: Any, seconds: float) -> Completion:
    about, counts = reply.response_metadata, reply.usage_metadata or {}
    # OpenAI's Responses API has a status where the others have a reason for stopping.
    unfinished = about.get("status") not in (None, "completed")
    reason = str(
        (about.get("incomplete_details") or {}).get("reason")
        or next(filter(None, map(about.get, ("finish_reason", "stop_reason", "done_reason", "status"))), None)
    )
    return Completion(
        str(reply.text),
        "too long" if reason in _TOO_LONG else "interrupted" if unfinished or reason in _INTERRUPTED else "whole",
        reason,
        counts.get("input_tokens", 0),
        counts.get("output_tokens", 0),
        seconds,
    )


def complete(
    endpoint: Endpoint,
    messages: list[Message],
    shape: Shape,
    *,
    max_tokens: int,
    timeout: float,
    admit: Callable[[], None],
    patient: bool = True,
) -> Completion:
    """Return a model's reply, or raise the provider's error. `admit` is called before each try, and may raise.

    If `patient`, a provider that is busy or out of reach is tried again. This is the only layer that retries.
    """

    def attempt() -> Completion:
        started = time.perf_counter()
        reply = _invoke_adapting(endpoint, messages, shape, max_tokens, timeout)
        return _completion(reply, time.perf_counter() - started)

    retry = retry_if_exception(lambda error: patient and _may_pass(error))
    return Retrying(sleep, _out_of_tries, _wait, retry, before=lambda _: admit(), reraise=True)(attempt)
