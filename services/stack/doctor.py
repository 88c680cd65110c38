"""The checks behind `edgeproof doctor`, each with the way to mend it. None starts or downloads anything."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

import psutil
import redis

from edgeproof.client import ApiError, Client
from edgeproof.core.domain.errors import EdgeproofError
from edgeproof.core.inference.files import cache_folder
from edgeproof.core.inference.gateway import Connection, NoUsableReplyError, check_model
from edgeproof.graph.database import Database
from edgeproof.graph.inspection import inspect_server
from edgeproof.services.settings import Settings, celery_connection, load_settings
from edgeproof.services.stack.control import Stack

NEEDED_MEMORY, NEEDED_DISK = 4 << 30, 3 << 30


@dataclass(frozen=True)
class Diagnosis:
    """The outcome of one check."""

    check: str
    ok: bool
    detail: str
    fix: str = ""


def _tried(name: str, check: Callable[[], str], fix: str) -> Diagnosis:
    """Run a check, and return its description, or its error with `fix`."""
    try:
        return Diagnosis(name, True, check())
    except (EdgeproofError, ApiError, redis.RedisError, ValueError) as error:
        return Diagnosis(name, False, str(error), fix)


def _begin(name: str, check: Callable[[threading.Event], str], fix: str, wait: float) -> Callable[[], Diagnosis]:
    """Start a check in the background, and return the function that waits for its outcome.

    The check sets the event when its server first answers. If that takes more than `wait` seconds, it has failed.
    """
    answered, deadline, outcome = threading.Event(), time.monotonic() + wait, Future[Diagnosis]()

    def run() -> None:
        try:
            outcome.set_result(_tried(name, partial(check, answered), fix))
        except Exception as error:
            outcome.set_exception(error)
        answered.set()

    def result() -> Diagnosis:
        if answered.wait(max(0, deadline - time.monotonic())):
            return outcome.result()
        slow = "If it is only slow, give a longer --wait. If it is frozen or out of reach, restart it."
        return Diagnosis(name, False, f"It has not answered for {wait:g} s.", slow)

    threading.Thread(target=run, daemon=True).start()
    return result


def _neo4j(uri: str, username: str, password: str, name: str | None, records: bool, answered: threading.Event) -> str:
    database = Database(uri, username, password, name)
    try:
        database.version()
        answered.set()
        return inspect_server(database, records)
    finally:
        database.close()


def _redis(url: str, _: threading.Event) -> str:
    celery_connection(url)
    server = redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=5)
    server.set("edgeproof.doctor", 1, ex=1)
    return f"Redis {server.info('server')['redis_version']}, which can be written to"


def _api(url: str | None, key: str | None, wait: float, answered: threading.Event) -> str:
    answered.set()  # The client keeps to the deadline, and the API says which server is silent.
    with Client(url, key, timeout=wait) as client:
        now = client.status(wait=wait)
        oldest = f"The oldest claim has waited {now.oldest_claim_seconds:g} s."
        doing = [f"{one.role}: {work.what} for {work.seconds:g} s." for one in now.processes for work in one.doing]
        details = [oldest] * bool(now.oldest_claim_seconds) + ["Validation is paused."] * now.paused + doing
        if not now.ready:
            raise EdgeproofError(" ".join([*now.problems, *details]))
        return ". ".join(filter(None, [f"ready, and the key's role is {client.me().role}", " ".join(details)]))


def _machine() -> Iterator[Diagnosis]:
    """Check the memory, the cache's disk and the local model."""
    memory = psutil.virtual_memory().total
    fix = "" if memory >= NEEDED_MEMORY * 0.9 else "Use a machine with 4 GB, or servers elsewhere."
    yield Diagnosis("memory", not fix, f"{memory >> 20} MB", fix)
    existing = next(folder for folder in (cache_folder(), *cache_folder().parents) if folder.exists())
    free, writable = shutil.disk_usage(existing).free, os.access(existing, os.W_OK)
    fix = (
        ""
        if free >= NEEDED_DISK and writable
        else "Set EDGEPROOF_CACHE to a folder that you can write, with 3 GB free."
    )
    yield Diagnosis("cache", not fix, f"{free >> 30} GB free in {cache_folder()}", fix)
    is_whole = (files("edgeproof.core.judges.grounding") / "weights" / "grounding.onnx").is_file()
    found = "the grounding model" if is_whole else "its weights are missing"
    yield Diagnosis("local judge", is_whole, found, "" if is_whole else "Install Edgeproof again.")


def chat_models(settings: Settings) -> Iterator[Diagnosis]:
    """Ask each chat model one question, under the project's own limits."""
    connection = Connection(settings.llm_base_url, settings.llm_timeout, settings.llm_max_tokens)
    others = [*settings.larger_models.values(), *filter(None, [settings.tie_breaker])]
    for model in dict.fromkeys([*settings.llm, *others]):
        provider, _, name = model.partition(":")
        try:
            yield Diagnosis(model, True, check_model(connection, model))
        except NoUsableReplyError as error:
            yield Diagnosis(model, False, str(error), "Raise EDGEPROOF_LLM_MAX_TOKENS, or choose another model.")
        except EdgeproofError as error:
            start = f"Start Ollama and run `ollama pull {name}`"
            fix = start if provider == "ollama" else f"Set {provider.upper()}_API_KEY"
            yield Diagnosis(model, False, str(error), f"{fix}, and check the name and EDGEPROOF_LLM_BASE_URL.")


def examine(wait: float) -> Iterator[Diagnosis]:
    """Check everything that the project needs. For a project elsewhere, only its API is checked.

    The servers are asked together, and one that is silent for `wait` seconds fails.
    """
    try:
        stack = Stack(load_settings())
    except EdgeproofError as error:
        yield Diagnosis("settings", False, str(error), "Correct it in the environment or the settings file.")
        return
    if stack.remote:
        yield _begin("API", partial(_api, None, None, wait), "Check EDGEPROOF_API_URL and EDGEPROOF_API_KEY.", wait)()
        return
    yield from _machine()
    if running := stack.running():
        for name, value in (stack.home.read("plan")["environment"] | stack.home.read("plan")["providers"]).items():
            os.environ.setdefault(name, value)
    now = load_settings()
    begun: list[Callable[[], Diagnosis]] = []

    def begin(name: str, check: Callable[[threading.Event], str], fix: str) -> None:
        begun.append(_begin(name, check, fix, wait))

    grant = "Check the address and password. It must be Neo4j 5.26 or later, with a user that may write"
    if now.neo4j_uri:
        login = now.neo4j_uri, now.neo4j_username, now.neo4j_password.get_secret_value(), now.neo4j_database
        begin("Neo4j", partial(_neo4j, *login, True), f"{grant} and create indexes (the role `architect`).")
    if now.watch_uri:
        login = now.watch_uri, now.watch_username, now.watch_password.get_secret_value(), now.watch_database
        begin("watched Neo4j", partial(_neo4j, *login, False), f"{grant} (the role `publisher`).")
    if now.redis_url:
        begin("Redis", partial(_redis, now.redis_url.get_secret_value()), "Check REDIS_URL and its password.")
    if running:
        url, key = (stack.connections()[f"EDGEPROOF_API_{part}"] for part in ("URL", "KEY"))
        check = partial(_api, url, key, wait)
        begin("API and workers", check, f"See {stack.home.folder / 'logs'}, then `edgeproof down` and `up`.")
    yield from (result() for result in begun)
    if not running:
        yield Diagnosis("API and workers", True, "not running; `edgeproof up` or any other command starts them")
    yield from chat_models(now)
