"""Posting events to the user's addresses, signed as the Standard Webhooks specification says."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import partial

import httpx
import standardwebhooks
from standardwebhooks.webhooks import EmptyWebhookSecretError

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import digest
from edgeproof.core.inference.retry_after import seconds_asked
from edgeproof.graph import values
from edgeproof.services.runtime import events
from edgeproof.services.runtime.project import Project

log = logging.getLogger(__name__)
LONGEST_PAUSE = 300
"""Seconds between attempts at most, unless the receiver asks for more."""
LONGEST_ASKED_PAUSE = 6 * 3600
"""A longer Retry-After is cut to this, so that one wrong header cannot silence an address for good."""


def _signer(secret: str) -> standardwebhooks.Webhook:
    """Return the signer for a secret. The key is the base64 after `whsec_`, or else the secret's own bytes."""
    try:
        # HMAC pads a key with zero bytes, so one zero byte signs as the empty key does, which the library refuses.
        if secret in ("", "whsec_"):
            return standardwebhooks.Webhook(b"\0")
        return standardwebhooks.Webhook(secret if secret.startswith("whsec_") else secret.encode())
    except (ValueError, EmptyWebhookSecretError) as error:
        raise InputError("EDGEPROOF_WEBHOOK_SECRET starts with whsec_, but what follows is not base64.") from error


def _asked_pause(response: httpx.Response) -> float:
    """Return the seconds that the response's Retry-After asks for, or 0 if it has none that can be read."""
    return min(LONGEST_ASKED_PAUSE, seconds_asked(response.headers.get("retry-after", "")) or 0)


class Receiver:
    """One address that events are posted to."""

    def __init__(self, url: str, secret: str) -> None:
        self.url, self._signer = url, _signer(secret)
        self._http = httpx.Client(timeout=10)
        self._failures = 0
        self.pause = 0.0
        """The seconds to wait before the next attempt."""
        self.gone = False
        """Whether it has answered 410, which asks for no more events."""

    def send(self, event: models.Event) -> bool:
        """Post one event, and return whether it was accepted. If not, `pause` and `gone` say what to do next."""
        body, name, now = event.model_dump_json(), f"event_{event.event}", datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": name,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(name, now, body),
        }
        try:
            self._http.post(self.url, content=body, headers=headers).raise_for_status()
        except httpx.HTTPError as error:
            self._failures += 1
            self.pause = min(LONGEST_PAUSE, 0.25 * 2 ** min(self._failures, 12))
            if isinstance(error, httpx.HTTPStatusError):
                self.pause = max(self.pause, _asked_pause(error.response))
                self.gone = error.response.status_code == httpx.codes.GONE
            fields = {"host": httpx.URL(self.url).host, "cause": type(error).__name__, "failures": self._failures}
            log.warning(
                "webhook gone; no more events are sent" if self.gone else "webhook failed", extra={"fields": fields}
            )
            return False
        self._failures, self.pause = 0, 0.0
        return True

    def deliver(self, waiting: Iterable[models.Event], delivered: Callable[[int], None]) -> None:
        """Post events in order, and tell `delivered` the number of each one that is accepted.

        The first failure ends the turn, after its pause. Nothing is posted to an address that is gone.
        """
        for event in () if self.gone else waiting:
            if not self.send(event):
                time.sleep(0 if self.gone else self.pause)
                return
            delivered(event.event)


class Webhook:
    """Delivers every event to one address, in order and at least once. Its place is kept in the graph."""

    def __init__(self, project: Project, url: str, secret: str) -> None:
        self._project, self._receiver, self._cursor = project, Receiver(url, secret), f"webhook/{digest(url)}"
        if values.get(project.graph, self._cursor) is None:
            values.put(project.graph, self._cursor, events.latest(project))

    def _waiting(self) -> Iterator[models.Event]:
        while page := events.since(self._project, values.get(self._project.graph, self._cursor)):
            yield from page

    def deliver(self) -> None:
        """Post the events that the address has not had yet."""
        self._receiver.deliver(self._waiting(), partial(values.put, self._project.graph, self._cursor))
