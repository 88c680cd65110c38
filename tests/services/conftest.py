from contextlib import closing

import pytest

from edgeproof.graph.database import Database
from edgeproof.graph.migrations import purge
from tests import night_cough


@pytest.fixture(scope="package")
def indexed(bare_server):
    """A Neo4j whose indexes stay until these tests end. Making them is slow, and has every statement planned again."""
    with closing(Database(bare_server[0], "neo4j", bare_server[1])) as database:
        yield database
        purge(database)


@pytest.fixture
def worker(indexed, theirs, monkeypatch):
    """An empty project with no processes, whose work the test does step by step."""
    from tests import workers

    monkeypatch.setattr(workers.validation, "BATCH_SECONDS", 600)
    monkeypatch.setattr(workers.validation, "LIVE_SECONDS", 600)
    return workers.Worker(indexed)


@pytest.fixture(scope="session")
def cough(stack, tmp_path_factory):
    """The shared stack, with the network and the moderated claim of `tests.night_cough`."""
    folder = tmp_path_factory.mktemp("networks")
    night_cough.load(stack, folder, "cough", night_cough.ARMS)
    night_cough.load(stack, folder, "girth", night_cough.MODERATED)
    return stack
