"""Pages that keep themselves up to date, when the server is slow to answer."""

from playwright.sync_api import expect

from tests.browser import job_state
from tests.claims import triple

SLOW_NETWORK = """() => {
  const quick = fetch;
  window.fetch = async (address, ...rest) => {
    if (address.startsWith("v1/me")) await new Promise((resolve) => setTimeout(resolve, 1500));
    return quick(address, ...rest);
  };
}"""


def first_as(page, address, **fields):
    """Have the first answer from this address say what it would have said a moment earlier."""
    page.route(address, lambda route: route.fulfill(json=route.fetch().json() | fields), times=1)


def test_a_claim_that_is_being_judged_gets_its_verdict_on_a_page_that_takes_over_a_second(stack, page):
    (claim,) = stack.write(triple("Ottilie Rask", "birthPlace", "Visby", documents=["unstored"]))
    page.evaluate(SLOW_NETWORK)
    first_as(page, f"**/claims/{claim.claim_id}?", verdict=None, verdict_reason=None, verdict_state="pending")
    loads = []
    page.on("request", lambda sent: "/neighbourhood" in sent.url and loads.append(sent))
    page.goto(f"/#/claim/{claim.claim_id}")
    expect(page.get_by_text("It is being judged")).to_be_visible()
    expect(page.locator("header .badge")).to_have_text("unverified")
    assert len(loads) == 2


def test_a_job_is_followed_to_its_end_on_a_page_that_takes_over_a_second(stack, page):
    job = stack.add({"id": "visby", "text": "A walled town."})
    page.evaluate(SLOW_NETWORK)
    first_as(page, f"**/jobs/{job.id}?", state="running")
    loads = []
    page.on("request", lambda sent: f"/jobs/{job.id}?" in sent.url and loads.append(sent))
    page.goto(f"/#/job/{job.id}")
    expect(job_state(page)).to_have_text("done")
    assert len(loads) >= 2
