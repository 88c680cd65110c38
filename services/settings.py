"""Every setting. Each is read from the environment, as EDGEPROOF_ and its name in capitals, or else from a file."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from edgeproof.client.models import Method
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.measure import RATIOS, parse_measure
from edgeproof.core.judges.registry import METHODS

Names = Annotated[list[str], NoDecode]
Pairs = Annotated[dict[str, str], NoDecode]
LOCAL_MODEL = "ollama:edgeproof-smollm2-1.7b"
"""What the local stack extracts with when no chat model is set."""
UNPREFIXED = ("neo4j_uri", "neo4j_username", "neo4j_password", "neo4j_database", "redis_url")
_AS_JSON = ("llm_prices", "neo4j_options", "trivial_effects")
_LEAST_LIKENESS = 60
"""Out of 100. Below this, two names share little more than chance would give them."""
_REDIS_SOCKET_OPTIONS = (
    "socket_timeout socket_connect_timeout socket_keepalive health_check_interval retry_on_timeout client_name "
    "max_connections"
).split()
"""The options of REDIS_URL, besides `db` and those for TLS, that both redis-py and Celery can honour."""


def variable(name: str) -> str:
    """Return the environment variable of a setting."""
    return name.upper() if name in UNPREFIXED else f"EDGEPROOF_{name.upper()}"


def with_password(url: str, password: str | None) -> str:
    """Return a Redis URL with a password put in, escaped. A password that the URL already has is kept."""
    start = re.match(r"(\w+://)(?:([^:@/]*):?@)?(?!.*@)", url)
    if not password or not start:
        return url
    return f"{start[1]}{start[2] or ''}:{quote(password, safe='')}@{url[start.end() :]}"


def celery_connection(url: str) -> tuple[str, dict[str, Any] | None, dict[str, Any]]:
    """Return REDIS_URL as Celery's `broker_url`, `broker_use_ssl` and `broker_transport_options`.

    Celery's own parser refuses options and schemes that redis-py takes. So only redis-py reads the URL, and Celery
    is handed what it found.
    """
    from redis.connection import parse_url

    try:
        found: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
    except ValueError:  # Its message may quote part of the password.
        raise InputError(
            "REDIS_URL cannot be read. Write redis://[user:password@]host[:port][/db], or rediss:// or unix://, "
            "and put a password that has punctuation in EDGEPROOF_REDIS_PASSWORD."
        ) from None
    found.pop("connection_class", None)
    user, password = (quote(found.pop(name, ""), safe="") for name in ("username", "password"))
    login, database, tls = f"{user}:{password}@" if password else "", found.pop("db", 0), None
    if url.lower().startswith("unix:"):
        address = f"redis+socket://{login}{quote(found.pop('path', ''))}?virtual_host={database}"
    else:
        host = found.pop("host", "localhost")
        address = f"redis://{login}{f'[{host}]' if ':' in host else host}:{found.pop('port', 6379)}/{database}"
    if url.lower().startswith("rediss:"):
        tls = {"ssl_cert_reqs": "required"} | {name: found.pop(name) for name in list(found) if name.startswith("ssl_")}
    if unknown := [name for name in found if name not in _REDIS_SOCKET_OPTIONS]:
        raise InputError(
            f"REDIS_URL cannot have the option {unknown[0]}. It may have db, {', '.join(_REDIS_SOCKET_OPTIONS)} and, "
            "with rediss://, the ssl_ options."
        )
    return address, tls, found


class Settings(BaseSettings):
    """The settings of one project. scripts/reference.py makes the tables of docs/settings.md from these fields."""

    model_config = SettingsConfigDict(
        env_prefix="EDGEPROOF_", env_ignore_empty=True, hide_input_in_errors=True, use_attribute_docstrings=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("edgeproof"))
    """The folder that holds one project. Unless set, it is in your data folder. `--home` sets it too."""
    api_url: str | None = None
    """The address of an API that runs elsewhere. Commands then start nothing."""
    api_key: SecretStr | None = None
    """The key that commands send, and that `edgeproof serve` accepts. The local servers make their own."""
    user_cypher: bool = False
    """Whether the API runs read-only Cypher that callers write. On the local Neo4j it does, unless you set this.
    Named queries always run."""
    requests_per_minute: int = Field(30_000, gt=0)
    """The most requests that one key may make to one API process."""
    largest_upload_mb: int = Field(4096, gt=0)
    """The largest upload that the API accepts."""

    neo4j_uri: str | None = Field(None, validation_alias="neo4j_uri")
    """[Your own Neo4j](operations.md#your-own-servers), in which to store the project. Unless set, one is started."""
    neo4j_username: str = Field("neo4j", validation_alias="neo4j_username")
    """The user of your own Neo4j."""
    neo4j_password: SecretStr = Field(SecretStr(""), validation_alias="neo4j_password")
    """That user's password."""
    neo4j_database: str | None = Field(None, validation_alias="neo4j_database")
    """The database there. Unless set, it is that user's default."""
    redis_url: SecretStr | None = Field(None, validation_alias="redis_url")
    """Your own Redis, which wakes the workers. Projects may share one. Unless set, one is started."""
    redis_password: SecretStr | None = None
    """Its password as it is, unescaped. It is used if `REDIS_URL` holds none."""
    neo4j_heap: str = Field("1g", pattern=r"^\d+[mg]$")
    """The local Neo4j's memory for transactions and queries."""
    neo4j_page_cache: str = Field("512m", pattern=r"^\d+[mg]$")
    """The local Neo4j's memory for the graph's files."""
    neo4j_options: dict[Annotated[str, Field(pattern=r"^[\w.]+$")], Annotated[str, Field(pattern=r"^.*$")]] = {}
    """More of the local Neo4j's configuration, as JSON: `{"db.checkpoint": "periodic"}`. It outranks ours."""
    gds: bool = False
    """Whether Graph Data Science may be used. `edgeproof analyse` turns it on for the local Neo4j."""

    method: Method = "cascade"
    """The [method](verdicts.md#methods) whose verdicts go on the edges."""
    merge_names: bool = True
    """Whether [names](names.md) that differ only in spelling, dose or form are merged as they arrive."""
    trivial_effects: dict[str, float] = {}
    """For each measure, the largest effect that is too small to matter, as JSON.
    [Pooling](pooling.md#the-verdict) has the defaults."""
    device: str = "auto"
    """Where the entailment model that scores an extraction runs: `cpu`, or a PyTorch device such as `cuda:1` or
    `mps`."""
    own_sources: Names = []
    """Sites and documents that the graph was built from. They do not count as evidence for it."""
    base_rate: float | None = Field(None, gt=0, lt=1)
    """The share of your claims that are true, which `verdict_probability` starts from. Unless set, it is
    [estimated](verdicts.md#the-base-rate). 0.5 is even odds."""
    escalate_below: float = Field(0.8, ge=0.5, le=1)
    """The cascade asks chat models when the local judge is less sure than this. At 1 it asks about every claim that
    has a passage."""
    consensus_of: Literal["direct", "guided", "guided_few_shot", "rag"] = "rag"
    """The method by which each model votes under `consensus`."""
    tie_breaker: str | None = None
    """A further chat model, which decides tied votes."""
    larger_models: Pairs = {}
    """Pairs of `model=larger model`. With no tie breaker, a larger model decides ties."""

    llm: Names = []
    """The [chat models](chat-models.md) to use, each as `provider:model`. A provider's key goes in its usual
    variable, such as `OPENAI_API_KEY`."""
    llm_base_url: Pairs = {}
    """One address for all models, or pairs of `provider=address`. Unless set, it is the provider's."""
    llm_timeout: float = Field(120, gt=0)
    """Seconds to wait for a reply."""
    llm_max_tokens: int = Field(1024, gt=0)
    """The cap on a reply's length. A model that thinks gets eight times as much."""
    llm_requests_per_minute: int | None = Field(None, gt=0)
    """The most calls to each provider, by all workers together. Unless set, there is no limit."""
    llm_concurrency: int = Field(4, gt=0)
    """How many claims, and how many documents, one `io` worker asks about at once."""
    llm_cached_replies: int = Field(200_000, ge=0)
    """The most replies that are cached. The oldest are dropped first."""
    llm_prices: dict[str, tuple[float, float]] = {}
    """The prices of a million tokens, as JSON: `{"provider:model": [input, output]}`. Other models count as free."""
    local_llm_url: str | None = None
    """The address of the local Ollama, which extracts when no chat model is set. The local servers set it."""

    sources: Annotated[list[Literal["pubmed", "europepmc", "searxng"]], NoDecode] = []
    """Where to search outside the project: any of `pubmed`, `europepmc` and `searxng`."""
    pubmed_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    """PubMed's address."""
    europepmc_url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    """Europe PMC's address."""
    clinicaltrials_url: str = "https://clinicaltrials.gov/api/v2"
    """ClinicalTrials.gov's address. It is called only for the NCT numbers that you give."""
    searxng_url: str | None = None
    """The address of your SearXNG, which must allow the JSON format."""
    ncbi_api_key: SecretStr | None = None
    """Sent to PubMed with each request. It raises the rate limit."""
    ncbi_email: str | None = None
    """Sent to PubMed with each request."""

    watch_uri: str | None = None
    """The Neo4j whose edges are [watched](validate-on-write.md), if it is not the project's."""
    watch_username: str = "neo4j"
    """The user of that Neo4j."""
    watch_password: SecretStr = SecretStr("")
    """That user's password."""
    watch_database: str | None = None
    """The database whose edges are watched, if it is another one."""
    sweep_seconds: float | None = Field(None, gt=0)
    """The pause between sweeps, each of which reads every watched edge to find changes. Unless set, sweeping takes at
    most a tenth of the time."""
    webhooks: Names = []
    """Addresses that are told when a verdict changes."""
    webhook_secret: SecretStr | None = None
    """The key that signs those messages."""

    lease_seconds: float = Field(15, ge=2)
    """How long a worker may be silent before another takes over its work."""
    max_attempts: int = Field(5, ge=1)
    """How often a piece of work is tried before it is listed as failed."""
    work_seconds: float = Field(600, ge=5, le=10**7)
    """How long one piece of work may take. Calls to chat models, reading, and whole-project tasks get ten times
    this."""
    work_memory_mb: int = Field(2048, gt=0)
    """How far a worker may grow beyond its size at the start."""
    stall_seconds: float = Field(60, gt=0)
    """How long a lane's work may wait, with none of it moving, or the watcher go without a look for new edges, before
    `status` says so. The lanes `consult` and `task` get ten times this."""

    @field_validator("own_sources", "llm", "sources", "webhooks", mode="before")
    @classmethod
    def _comma_separated(cls, value: Any) -> Any:
        return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value

    @field_validator("llm_base_url", "larger_models", mode="before")
    @classmethod
    def _comma_separated_pairs(cls, value: Any) -> Any:
        """Read `a=b,c=d` as a mapping. An address with no name is stored under the empty name."""
        if not isinstance(value, str):
            return value
        parts = (part.strip() for part in value.split(","))
        return dict(("", part) if part.startswith("http") else part.partition("=")[::2] for part in parts)

    @field_validator("llm")
    @classmethod
    def _provider_and_model(cls, models: list[str]) -> list[str]:
        if not all(all(model.partition(":")) for model in models):
            raise ValueError("write each as provider:model, such as ollama:gemma2:9b")
        return models

    @field_validator("trivial_effects")
    @classmethod
    def _by_measure_or_unit(cls, bands: dict[str, float]) -> dict[str, float]:
        named = {parse_measure(name) or name: band for name, band in bands.items()}
        for name, band in named.items():
            if not 0 <= band < 1e15 or (band == 0 and name in RATIOS):
                raise ValueError(f"{name} is {band:g}. Give a ratio such as 1.25, or the size of a difference")
        return named

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if problem := self.lacks_for(self.method):
            raise ValueError(problem)
        if "searxng" in self.sources and not self.searxng_url:
            raise ValueError("the source searxng needs EDGEPROOF_SEARXNG_URL")
        if self.webhooks and not self.webhook_secret:
            raise ValueError("EDGEPROOF_WEBHOOKS needs EDGEPROOF_WEBHOOK_SECRET to sign with")
        return self

    @model_validator(mode="after")
    def _password_into_redis_url(self) -> Self:
        if self.redis_url and self.redis_password:
            url, password = self.redis_url.get_secret_value(), self.redis_password.get_secret_value()
            self.redis_url = SecretStr(with_password(url, password))
        return self

    def lacks_for(self, method: str) -> str | None:
        """Return a message saying which chat models a method still needs, or None if it can run."""
        needed = METHODS[method].chat_models
        if len(self.llm) < needed:
            return f"the method {method} needs {'a chat model' if needed == 1 else 'several models'} in EDGEPROOF_LLM"
        return None


def _as_variable(name: str, value: Any) -> str:
    """Return a value from the settings file as the text of its environment variable."""
    if isinstance(value, dict):
        return json.dumps(value) if name in _AS_JSON else ",".join(f"{key}={item}" for key, item in value.items())
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _suggestion(name: str) -> str:
    """Return a sentence that names the setting most like a misspelt one, or nothing if none is near."""
    from rapidfuzz import fuzz, process

    typed = name.lower().removeprefix("edgeproof_")
    near = process.extractOne(typed, list(Settings.model_fields), scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)
    return f" Is it {near[0]}?" if near else ""


def _read_file() -> None:
    """Copy the settings file into the environment, so that the processes we start inherit it.

    Variables that are already set are kept.
    """
    home = Path(os.environ.get("EDGEPROOF_HOME") or user_data_path("edgeproof")).expanduser()
    named = os.environ.get("EDGEPROOF_SETTINGS")
    if not (file := Path(named or home / "edgeproof.toml")).exists() and not named:
        return
    try:
        found = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Bad settings: {file}: {error}") from None
    for name, value in found.items():
        if name not in Settings.model_fields:
            raise InputError(f"Bad settings: {file}: there is no setting {name}.{_suggestion(name)}")
        if not os.environ.get(variable(name)):
            os.environ[variable(name)] = _as_variable(name, value)


def load_settings() -> Settings:
    """Return the settings from the environment and the file, or raise InputError naming each bad one."""
    _read_file()
    try:
        return Settings()
    except ValidationError as error:
        problems = (
            (f"{variable(str(p['loc'][0]))}: " if p["loc"] else "") + p["msg"].removeprefix("Value error, ")
            for p in error.errors()
        )
        raise InputError(f"Bad settings: {'; '.join(problems)}.") from None
    except SettingsError as error:
        raise InputError(f"Bad settings: {error}. It must be JSON.") from None
