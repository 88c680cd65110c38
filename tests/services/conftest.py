from contextlib import closing

import pytest

from edgeproof.graph.database import Database
from edgeproof.graph.migrations import purge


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
