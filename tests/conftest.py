import os
from pathlib import Path

import httpx
import neo4j
import pytest
from hypothesis import settings

from tests import stacks

os.environ.setdefault("JAVA_TOOL_OPTIONS", stacks.SHORT_LIVED_JAVA)
# Servers must not see what a test is doing to the environment when they start.
stacks.Stack.inherited = dict(os.environ)
stacks.Stack.forks = True
stacks.Stack.neo4j_options = stacks.PLANS_KEPT
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def grounding():
    from edgeproof.core.judges.grounding.model import GroundingModel

    return GroundingModel()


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


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of a test's id. A gzip or zip holds its time, and the test processes must agree on the ids."""
    return argname if isinstance(val, bytes) else None


SHARED = ("stack", "outside", "bare_server", "own")
"""The fixtures that start servers for many tests, those with the most work first."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests of one set of servers together in one process, and hand out the longest groups first."""

    def rank(item):
        return next((at for at, name in enumerate(SHARED) if name in item.fixturenames), len(SHARED))

    items.sort(key=lambda item: (rank(item), bool(item.get_closest_marker("last"))))
    for item in items:
        item.add_marker(pytest.mark.xdist_group([*SHARED, item.path.stem][rank(item)]))


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One project with no chat model. Tests keep apart by using names of their own."""
    # One test's claims must not move the probabilities of another's.
    # A new server's first sweep is slow, and by default the next would wait nine times as long.
    settings = {"EDGEPROOF_BASE_RATE": "0.5", "EDGEPROOF_SWEEP_SECONDS": "0.5"}
    with stacks.running(tmp_path_factory.mktemp("stack"), **settings) as running:
        yield running


@pytest.fixture
def http(stack):
    headers = {"Authorization": f"Bearer {stack.env['EDGEPROOF_API_KEY']}"}
    with httpx.Client(base_url=stack.env["EDGEPROOF_API_URL"], headers=headers, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="session")
def bare_server(tmp_path_factory):
    with stacks.bare_neo4j(tmp_path_factory.mktemp("bare")) as login:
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
