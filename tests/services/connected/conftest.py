import pytest

from tests import connected
from tests.browser import chromium, signed_in


@pytest.fixture(scope="package")
def outside(tmp_path_factory):
    """The project of `tests.connected`, with its chat models, sources, webhook and trace collector."""
    with connected.running(tmp_path_factory.mktemp("outside")) as stack:
        yield stack


@pytest.fixture(scope="module")
def browser():
    """It ends with its module, since it holds the event loop that another module's agent needs."""
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, outside):
    """Signed in as a writer named Robin."""
    with signed_in(browser, outside, outside.client.add_key("Robin", "write").secret) as opened:
        yield opened
