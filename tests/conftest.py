import os
from contextlib import closing
from functools import partial
from pathlib import Path

import neo4j
import pytest
from hypothesis import settings

from tests import connected, stacks

os.environ.setdefault("JAVA_TOOL_OPTIONS", stacks.SHORT_LIVED_JAVA)
# Servers start in the background, and must not see what a test is doing to the environment just then.
stacks.Stack.inherited = dict(os.environ)
stacks.Stack.forks = True
stacks.Stack.neo4j_options = stacks.PLANS_KEPT
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def entailment():
    from edgeproof.core.inference.entailment import Entailment, load_encoder

    return Entailment(load_encoder())


@pytest.fixture(scope="session")
def data():
    """The public data sets, which are not part of the repository."""
    if not (folder := os.environ.get("EDGEPROOF_DATA")):
        pytest.skip("EDGEPROOF_DATA is not set")
    return Path(folder).resolve()


# Tests share this project, and one test's claims must not move the probabilities of another's.
_shared = partial(stacks.running, EDGEPROOF_BASE_RATE="0.5")
SERVERS = {"bare_server": stacks.bare_neo4j, "stack": _shared, "outside": connected.running}
"""The fixtures whose servers are started ahead, in the order in which the tests come to them."""


@pytest.fixture(scope="session", autouse=True)
def servers(request, tmp_path_factory):
    """Starts the SERVERS that the selected tests will need. Gives a function that takes one by its name."""
    needed = {name for item in request.session.items for name in item.fixturenames}
    with closing(stacks.Ahead()) as ahead:
        for name in (name for name in SERVERS if name in needed):
            ahead.start(name, SERVERS[name](tmp_path_factory.mktemp(name)))
        yield lambda name: ahead.take(name, SERVERS[name](tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="session")
def stack(servers):
    """One project with no chat model. Tests keep apart by using names of their own."""
    with servers("stack") as running:
        yield running


@pytest.fixture(scope="session")
def bare_server(servers):
    with servers("bare_server") as login:
        yield login


@pytest.fixture
def theirs(bare_server):
    """Runs Cypher on the user's own Neo4j, which starts each test empty."""
    uri, password = bare_server
    with neo4j.GraphDatabase.driver(uri, auth=("neo4j", password), notifications_min_severity="OFF") as driver:

        def run(text, /, **parameters):
            return [record.data() for record in driver.execute_query(text, parameters).records]

        run("MATCH (n) DETACH DELETE n")
        yield run
