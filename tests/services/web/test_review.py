from playwright.sync_api import expect

from tests.browser import press
from tests.services.web.studies import trial


def queue_of(page, claims):
    """Open Review with the real queue cut down to these claims, in this order, since other tests share it."""
    ids = [one.claim_id for one in claims]

    def ours(route):
        queued = {one["claim_id"]: one for one in route.fetch(url=f"{route.request.url}0").json()}
        route.fulfill(json=[queued[id_] for id_ in ids if id_ in queued])

    page.route("**/review-queue?*", ours)
    page.goto("/#/review")


def test_a_deleted_claim_is_passed_over_skips_are_counted_and_rows_show_as_studies(stack, page):
    claims = stack.write(*(trial(f"jicama {n}", "grogginess", f"Jicama trial {n}", -0.7) for n in range(4)))
    queue_of(page, claims)
    expect(page.locator("[data-claim]")).to_contain_text("jicama 0")
    study = page.locator("[data-keys] tbody tr", has_text="Jicama trial 0")
    expect(study).to_contain_text("−0.70")

    stack.client.wait(stack.client.remove("Jicama trial 1"))
    for key, shown in (("t", "jicama 2"), ("s", "jicama 3")):
        page.keyboard.press(key)
        expect(page.locator("[data-claim]")).to_contain_text(shown)
    page.keyboard.press("s")
    expect(page.get_by_text("2 skipped")).to_be_visible()
    page.keyboard.press("f")
    press(page, "Go through them again")
    expect(page.locator("[data-claim]")).to_contain_text("jicama 2")
    assert [one.value["verdict"] for one in stack.client.claim(claims[0].claim_id).reviews] == ["supported"]
