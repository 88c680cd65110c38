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
    """The settings of one project. docs/settings.md says what each means."""

    model_config = SettingsConfigDict(env_prefix="EDGEPROOF_", env_ignore_empty=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=lambda: user_data_path("edgeproof"))
    api_url: str | None = None
    api_key: SecretStr | None = None

    neo4j_uri: str | None = Field(None, validation_alias="neo4j_uri")
    neo4j_username: str = Field("neo4j", validation_alias="neo4j_username")
    neo4j_password: SecretStr = Field(SecretStr(""), validation_alias="neo4j_password")
    neo4j_database: str | None = Field(None, validation_alias="neo4j_database")
    redis_url: SecretStr | None = Field(None, validation_alias="redis_url")
    redis_password: SecretStr | None = None
    neo4j_heap: str = Field("1g", pattern=r"^\d+[mg]$")
    neo4j_page_cache: str = Field("512m", pattern=r"^\d+[mg]$")
    neo4j_options: dict[Annotated[str, Field(pattern=r"^[\w.]+$")], Annotated[str, Field(pattern=r"^.*$")]] = {}

    gds: bool = False
    user_cypher: bool = False
    requests_per_minute: int = Field(30_000, gt=0)
    largest_upload_mb: int = Field(4096, gt=0)

    method: Method = "cascade"
    merge_names: bool = True
    trivial_effects: dict[str, float] = {}
    device: str = "auto"
    own_sources: Names = []
    llm: Names = []
    llm_base_url: Pairs = {}
    llm_timeout: float = Field(120, gt=0)
    llm_max_tokens: int = Field(1024, gt=0)
    llm_requests_per_minute: int | None = Field(None, gt=0)
    llm_concurrency: int = Field(4, gt=0)
    llm_cached_replies: int = Field(200_000, ge=0)
    llm_prices: dict[str, tuple[float, float]] = {}
    local_llm_url: str | None = None
    base_rate: float | None = Field(None, gt=0, lt=1)
    escalate_below: float = Field(0.8, ge=0.5, le=1)
    consensus_of: Literal["direct", "guided", "guided_few_shot", "rag"] = "rag"
    tie_breaker: str | None = None
    larger_models: Pairs = {}

    sources: Annotated[list[Literal["pubmed", "europepmc", "searxng"]], NoDecode] = []
    pubmed_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    europepmc_url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    searxng_url: str | None = None
    ncbi_api_key: SecretStr | None = None
    ncbi_email: str | None = None

    watch_uri: str | None = None
    watch_username: str = "neo4j"
    watch_password: SecretStr = SecretStr("")
    watch_database: str | None = None
    sweep_seconds: float | None = Field(None, gt=0)

    webhooks: Names = []
    webhook_secret: SecretStr | None = None
    lease_seconds: float = Field(15, ge=2)
    max_attempts: int = Field(5, ge=1)
    work_seconds: float = Field(600, ge=5, le=10**7)
    work_memory_mb: int = Field(2048, gt=0)
    stall_seconds: float = Field(60, gt=0)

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
