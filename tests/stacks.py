"""A real local stack in a folder of its own, driven as a user would drive it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import neo4j

from edgeproof.client import Client
from edgeproof.services.settings import Settings
from edgeproof.services.stack.home import Home
from edgeproof.services.stack.servers import neo4j_command
from tests.commands import run_forked

COMMAND = str(Path(sys.executable).with_name("edgeproof"))
INSTALLED = ("up", "down", "env")
"""These always run through the installed program, so that every stack's start and end tries it."""
SHORT_LIVED_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC -Xms400m -Xmn200m -XX:MetaspaceSize=256m "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)
"""Options for a Neo4j that will not live long enough to repay the optimising compiler. It starts a third sooner."""
PLANS_KEPT = {"dbms.cypher.min_replan_interval": "1h"}
"""A tiny graph keeps changing fourfold, and Neo4j would spend half its time on planning each statement again."""


def eventually(probe, seconds=90):
    """The first true value that `probe` gives. It is asked ever less often, to leave the cores to the work."""
    started = time.monotonic()
    while not (value := probe()):
        waited = time.monotonic() - started
        assert waited < seconds, f"still {value!r} after {seconds} s"
        time.sleep(min(0.05 + waited / 20, 0.25))
    return value


def write_rows(path, rows):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path


class Stack:
    inherited = os.environ
    """The environment that commands and servers start from."""
    forks = False
    """Whether commands are forked, which is quicker. Benchmarks leave it off, and so time the whole command."""
    neo4j_options = None

    def __init__(self, folder, **settings):
        self.home = Home(Path(folder))
        ours = ("EDGEPROOF_", "NEO4J_", "REDIS_", "OPENAI_", "ANTHROPIC_", "OTEL_")
        self.environment = {k: v for k, v in self.inherited.items() if not k.startswith(ours) or k == "EDGEPROOF_CACHE"}
        if self.neo4j_options:
            self.environment["EDGEPROOF_NEO4J_OPTIONS"] = json.dumps(self.neo4j_options)
        self.environment |= {"EDGEPROOF_HOME": str(folder), **settings}

    def run(self, *arguments, status=0, **settings):
        words, environment = list(map(str, arguments)), self.environment | settings
        if words[0] in INSTALLED or not self.forks:
            done = subprocess.run([COMMAND, *words], env=environment, capture_output=True, text=True)
        else:
            done = run_forked(words, environment)
        assert status is None or done.returncode == status, done.stderr + done.stdout
        return done

    def rows(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, "--format", "jsonl", **options).stdout.splitlines()]

    def connect(self):
        self.env = dict(line.split("=", 1) for line in self.run("env").stdout.splitlines())
        self.client = Client(self.env["EDGEPROOF_API_URL"], self.env["EDGEPROOF_API_KEY"])
        login = self.env["NEO4J_USERNAME"], self.env["NEO4J_PASSWORD"]
        self.driver = neo4j.GraphDatabase.driver(self.env["NEO4J_URI"], auth=login, notifications_min_severity="OFF")

    def cypher(self, text, /, **parameters):
        return [record.data() for record in self.driver.execute_query(text, parameters).records]

    def add(self, *rows):
        return self.client.wait(self.client.add_documents(rows))

    def write(self, *rows, **options):
        return self.client.write(rows, wait=90, **options).claims

    def settle(self):
        def idle():
            waiting = self.client.status().waiting
            return not any(count for lane, count in waiting.items() if lane not in ("failed", "paused"))

        eventually(idle)


@contextmanager
def running(folder, **settings):
    stack = Stack(folder, **settings)
    try:
        stack.connect()
        with stack.driver, stack.client:
            yield stack
    finally:
        stack.run("down")


@contextmanager
def bare_neo4j(folder):
    """A Neo4j that Edgeproof has never touched, as a user would have. Gives its address and password."""
    home = Home(Path(folder))
    home.create()
    port = home.claim_ports()["neo4j"]
    command = neo4j_command(home, Settings.model_construct(neo4j_options=Stack.neo4j_options or {}), port)
    with home.log("neo4j").open("wb") as log:
        server = subprocess.Popen(command, env=Stack.inherited, stdout=log, stderr=log)
    try:
        eventually(lambda: b"Started." in home.log("neo4j").read_bytes(), 180)
        yield f"bolt://127.0.0.1:{port}", home.secret("neo4j")
    finally:
        server.kill()
        server.wait()
