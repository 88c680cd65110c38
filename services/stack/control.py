"""Starting and stopping a project's local servers."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx
import psutil
from filelock import FileLock

from edgeproof.core.domain.errors import EdgeproofError, UnavailableError
from edgeproof.services.settings import Settings, celery_connection, variable, with_password
from edgeproof.services.stack.children import OURS
from edgeproof.services.stack.home import Home, identify
from edgeproof.services.stack.supervisor import stop, stop_children

START_SECONDS = 300
EXITS_THAT_MEAN_FAILURE = 3
"""A process may exit once or twice while it waits for another. One that exits this often will not start."""
_OF_NEO4J = ("neo4j_heap", "neo4j_page_cache", "gds")
_PROVIDERS = ("OPENAI_", "ANTHROPIC_", "OLLAMA_", "OTEL_")


def _say(message: str) -> None:
    print(message, file=sys.stderr)


class Stack:
    """The local servers and workers of one project."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.home = settings, Home(settings.home)

    def _is_ours(self, name: str) -> bool:
        """Return whether a variable only repeats what `edgeproof env` printed, and so names no other server."""
        given, secrets = os.environ.get(name), self.home.read("secrets")
        if name.startswith("NEO4J_"):
            on_loopback = (self.settings.neo4j_uri or "").startswith("bolt://127.0.0.1:")
            return on_loopback and os.environ.get("NEO4J_PASSWORD") == secrets.get("neo4j", False)
        if name == "EDGEPROOF_API_URL" and given == self._api_url():
            return True
        return name.startswith("EDGEPROOF_API_") and os.environ.get("EDGEPROOF_API_KEY") == secrets.get("api", False)

    def _api_url(self) -> str:
        return f"http://127.0.0.1:{self.home.read('ports').get('api')}"

    @property
    def remote(self) -> bool:
        """Whether commands go to an API that is run elsewhere."""
        return bool(self.settings.api_url) and not self._is_ours("EDGEPROOF_API_URL")

    def _given(self) -> dict[str, str]:
        """Return the settings that the user gave, as environment variables."""
        names = {variable(name) for name in Settings.model_fields} - {"EDGEPROOF_HOME", "EDGEPROOF_API_URL"}
        return {name: os.environ[name] for name in names if os.environ.get(name) and not self._is_ours(name)}

    def running(self) -> bool:
        """Return whether this project's supervisor is alive."""
        return "supervisor" in self.home.processes()

    def connections(self) -> dict[str, str]:
        """Return the addresses and secrets that `edgeproof env` prints."""
        environment = self.home.read("plan")["environment"]
        names = ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", "EDGEPROOF_API_KEY")
        return {name: environment[name] for name in names if name in environment} | {
            "EDGEPROOF_API_URL": self._api_url()
        }

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands from starting or stopping this project meanwhile."""
        self.home.create()
        with FileLock(self.home.folder / "command.lock"):
            yield

    def up(self, wait_until_ready: bool = True) -> None:
        """Start the servers, unless they are running with these settings.

        A setting that differs restarts them. Settings that this command leaves unset keep their running values.
        """
        with self.locked():
            given, providers = self._given(), {}
            if self.running():
                before = self.home.read("plan")["given"]
                if not (changed := sorted(name for name in given if given[name] != before.get(name))):
                    self._await("ready" if wait_until_ready else "health")
                    return
                _say(f"Restarting the servers, because {', '.join(changed)} changed.")
                given, providers = before | given, self.home.read("plan")["providers"]
            else:
                _say(f"Starting the servers for {self.home.folder}. Stop them with `edgeproof down`.")
            self.start(given, providers)

    def add_gds(self) -> None:
        """Restart the local Neo4j with the Graph Data Science plugin, and keep it from now on.

        A user's own Neo4j is left alone.
        """
        self.up()
        with self.locked():
            plan = self.home.read("plan")
            if "neo4j" in plan["commands"] and "EDGEPROOF_GDS" not in plan["environment"]:
                _say("Restarting Neo4j with the Graph Data Science plugin.")
                self.home.write("gds", {"wanted": True})
                self.start(plan["given"], plan["providers"])

    def down(self) -> bool:
        """Stop the servers, and return whether any were running."""
        with self.locked():
            return self.halt()

    def halt(self) -> bool:
        """Stop every process, even those left by a killed supervisor. The caller holds the lock."""
        processes = self.home.processes()
        if "supervisor" in processes:
            stop([processes["supervisor"]], 130)
        stop_children(self.home.processes())
        self.home.write("processes", {})
        return bool(processes)

    def start(self, given: dict[str, str], providers: dict[str, str]) -> None:
        """Start the servers afresh, and wait until they are ready. The caller holds the lock.

        `given` holds our settings, and `providers` the variables of chat model providers and of tracing.
        """
        providers = providers | {name: value for name, value in os.environ.items() if name.startswith(_PROVIDERS)}
        _check_own_servers(given)
        self.halt()
        plan = self._plan(given)
        self.home.write("plan", plan | {"given": given, "providers": providers})
        self.home.write("exits", {})
        ours = {variable(name) for name in Settings.model_fields}
        environment = {name: value for name, value in os.environ.items() if name not in ours}
        environment["EDGEPROOF_SETTINGS"] = os.devnull  # The plan has all that the file says.
        # Each process keeps the name that it is given, and its environment stays readable.
        environment |= {"NOSETPS": "1", "SPT_NOENV": "1"}
        command = [sys.executable, "-m", "edgeproof.services.stack.supervisor", str(self.home.folder)]
        with self.home.log("supervisor").open("ab") as log:
            supervisor = psutil.Popen(
                command,
                env=environment | providers | plan["environment"],
                cwd=self.home.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.home.write("processes", {"supervisor": identify(supervisor)} | self.home.read("processes"))
        try:
            self._await("ready", fresh=True)
        except EdgeproofError:
            self.halt()
            raise

    def _plan(self, given: dict[str, str]) -> dict[str, dict[str, str]]:
        """Return the commands that the supervisor is to run and their environment, fetching what is missing."""
        from edgeproof.services.stack import ollama, programs, servers

        if "NEO4J_URI" not in given:
            programs.neo4j_libraries()
        if "REDIS_URL" not in given:
            programs.redis_server()
        home, ports = self.home, self.home.claim_ports()
        commands: dict[str, list[str]] = {}
        environment = {"EDGEPROOF_API_KEY": home.secret("api"), "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": ""} | given
        if "NEO4J_URI" not in given:
            defaults = {"EDGEPROOF_USER_CYPHER": "true"} | ({"EDGEPROOF_GDS": "true"} if home.read("gds") else {})
            environment = defaults | environment
            # A restart keeps the settings that this command left unset.
            kept: dict[str, Any] = {n: environment[variable(n)] for n in _OF_NEO4J if variable(n) in environment}
            options = json.loads(environment.get(variable("neo4j_options"), "{}"))
            commands["neo4j"] = servers.neo4j_command(home, Settings(**kept, neo4j_options=options), ports["neo4j"])
            environment.pop("NEO4J_DATABASE", None)
            environment |= {
                "NEO4J_URI": f"bolt://127.0.0.1:{ports['neo4j']}",
                "NEO4J_USERNAME": "neo4j",
                "NEO4J_PASSWORD": home.secret("neo4j"),
            }
        if "REDIS_URL" not in given:
            commands["redis"] = servers.redis_command(home, ports["redis"])
            environment["REDIS_URL"] = f"redis://:{home.secret('redis')}@127.0.0.1:{ports['redis']}/0"
        environment["EDGEPROOF_HOME"] = str(home.folder)
        environment["EDGEPROOF_LOCAL_LLM_URL"] = f"http://127.0.0.1:{ports['ollama']}"
        if home.read("ollama") and "EDGEPROOF_LLM" not in given:
            commands["ollama"] = ollama.ollama_command(ports["ollama"])
        for role in ("api", "model", "io", "sweeper"):
            commands[role] = [*OURS, role]
        commands["api"] += ["--port", str(ports["api"])]
        return {"commands": commands, "environment": environment}  # type: ignore[dict-item]

    def _await(self, probe: str, fresh: bool = False) -> None:
        """Wait for the API's `health` or `ready` probe. If a process keeps exiting, raise with the end of its log."""
        deadline, cause = time.monotonic() + START_SECONDS, "the API does not answer"
        before = {} if fresh else self.home.read("exits")
        with httpx.Client(trust_env=False, timeout=20) as http:
            while time.monotonic() < deadline:
                with suppress(httpx.TransportError, ValueError):
                    # A stalled watcher must not lock out the commands, such as the one that stops its watch.
                    response = http.get(f"{self._api_url()}/v1/{probe}", params={"watcher": False})
                    if response.is_success:
                        return
                    cause = response.json().get("detail", cause)
                exits = self.home.read("exits").items()
                failing = [name for name, count in exits if count - before.get(name, 0) >= EXITS_THAT_MEAN_FAILURE]
                if failing or not self.running():
                    log = self.home.log((*failing, "supervisor")[0])
                    last = "\n".join(log.read_text(errors="replace").strip().splitlines()[-3:])
                    raise UnavailableError(f"{log.stem} does not start. {log} ends:\n{last[-1500:]}")
                time.sleep(0.1)
        raise UnavailableError(
            f"The servers are not ready after {START_SECONDS} s: {cause}. See {self.home.folder / 'logs'}."
        )


def _check_own_servers(given: dict[str, str]) -> None:
    """Try the user's own Neo4j and Redis, so that a wrong address is reported before anything is stopped."""
    if "NEO4J_URI" in given:
        from edgeproof.graph import values
        from edgeproof.graph.database import Database

        login = (given.get("NEO4J_USERNAME", "neo4j"), given.get("NEO4J_PASSWORD", ""), given.get("NEO4J_DATABASE"))
        database = Database(given["NEO4J_URI"], *login)
        try:
            values.get(database, "format")
        finally:
            database.close()
    if "REDIS_URL" in given:
        import redis

        celery_connection(url := with_password(given["REDIS_URL"], given.get("EDGEPROOF_REDIS_PASSWORD")))
        try:
            redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=5).ping()
        except (redis.RedisError, ValueError) as error:
            raise UnavailableError(f"The Redis at REDIS_URL cannot be used: {error}") from error
