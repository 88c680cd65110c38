from playwright.sync_api import expect

from tests.browser import card, press
from tests.claims import triple
from tests.services.web.studies import trial


def test_every_change_of_verdict_names_its_cause(stack, page):
    stack.add({"id": "quispe", "text": "Ilda Quispe was born in Cusco."})
    (claim,) = stack.write(triple("Ilda Quispe", "birthPlace", "Cusco"))
    page.goto(f"/#/claim/{claim.claim_id}")
    press(page, "Retract quispe")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert not stack.client.document("quispe").retracted
    press(page, "Retract quispe")
    press(page.get_by_role("dialog"), "Retract")
    expect(card(page, "What changed").locator(".badge")).to_have_text(["supported", "unverified"])
    card(page, "What changed").get_by_role("link").click()
    expect(page.locator("header")).to_contain_text("Last change: Sam retracted quispe.")
    assert stack.client.claim(claim.claim_id).verdict_reason.endswith("Retracted: quispe.")

    page.goto(f"/#/document/{stack.client.document('quispe').key}")
    press(page, "Undo the retraction of quispe")
    press(page, "Let it count again")
    expect(card(page, "What changed").locator(".badge")).to_have_text(["unverified", "supported"])
    card(page, "What changed").get_by_role("link").click()
    press(page, "False")
    expect(card(page, "History")).to_contain_text("Reviewed by Sam.")
    press(page, "Undo")
    expect(card(page, "History")).to_contain_text("The review was undone.")
    stack.add({"id": "almanac", "text": "The weaver Ilda Quispe was born in Cusco in 1950."})
    rows = stack.client.query(name="claim_history", parameters={"claim_id": claim.claim_id}).rows
    assert [row["cause"] for row in reversed(rows)] == [
        "First judged.",
        "Sam retracted quispe.",
        "Sam undid the retraction of quispe.",
        "Reviewed by Sam.",
        "The review was undone.",
        "owner added documents. New evidence: almanac.",
    ]


def test_a_rows_source_is_retracted_and_counts_again(stack, page):
    claim, _ = stack.write(
        trial("naranjilla", "hoarseness", "NAR-1", -0.5), trial("naranjilla", "hoarseness", "NAR-2", 0.5)
    )
    page.goto(f"/#/claim/{claim.claim_id}")
    press(page, "Retract NAR-2")
    press(page.get_by_role("dialog"), "Retract")
    expect(card(page, "What changed").locator(".badge")).to_have_text(["conflicting", "supported"])
    press(page, "Undo the retraction of NAR-2")
    press(page, "Let it count again")
    expect(card(page, "What changed").locator(".badge")).to_have_text(["supported", "conflicting"])


def test_the_page_asks_whether_the_document_or_its_study_is_meant(stack, page):
    stack.add(
        {"id": "babaco-summary", "pmcid": "PMC77001", "text": "A summary."},
        {"id": "PMC77001", "title": "Babaco and sneezing", "text": "A randomised trial, registered as NCT07700100."},
        {"id": "babaco-later", "text": "A randomised trial, NCT07700100, a year later."},
    )
    sources = ("babaco-summary", "PMC77001", "babaco-later")
    claim, *_ = stack.write(*(trial("babaco", "sneezing", source, -0.5) for source in sources))

    def retracted():
        return [stack.client.document(name).retracted for name in sources]

    page.goto(f"/#/claim/{claim.claim_id}")
    press(page, "Retract babaco-summary")
    expect(page.get_by_role("dialog")).to_contain_text("Babaco and sneezing")
    press(page, "Only this document")
    expect(page.get_by_text("The same study is also reported in")).to_be_visible()
    expect(card(page, "What changed")).to_be_visible()
    assert (retracted(), stack.client.claim(claim.claim_id).verdict) == ([True, False, False], "supported")

    page.goto(f"/#/claim/{claim.claim_id}")
    press(page, "Retract babaco-later")
    press(page, "Retract the whole study")
    expect(card(page, "What changed").locator(".badge")).to_have_text(["supported", "unverified"])
    assert retracted() == [True, True, True]
    press(page, "Undo the retraction of babaco-later")
    press(page, "Let it count again")
    expect(card(page, "What changed").locator(".badge")).to_have_text(["unverified", "supported"])
    assert retracted() == [False, False, False]
