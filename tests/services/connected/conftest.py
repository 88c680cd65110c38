import pytest

from tests import connected


@pytest.fixture(scope="package")
def outside(tmp_path_factory):
    """The project of `tests.connected`, with its chat models, sources, webhook and trace collector."""
    with connected.running(tmp_path_factory.mktemp("outside")) as stack:
        yield stack
