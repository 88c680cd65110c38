"""The pages, in real Chromium."""

from playwright.sync_api import expect

from edgeproof.client import models
from tests.browser import card, job_state, press, send, visit
from tests.claims import edges, triple
from tests.stacks import write_rows

HOSTILE = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"


def test_a_wrong_key_is_refused_and_the_right_one_shows_its_name_and_role(outside, browser):
    key = outside.client.add_key("Robin", "write").secret
    with browser.new_page() as page:
        page.goto(outside.env["EDGEPROOF_API_URL"])
        for typed, shown in (("wrong", "That key is not known"), (key, "Robin · write")):
            page.get_by_label("API key").fill(typed)
            press(page, "Sign in")
            expect(page.get_by_text(shown)).to_be_visible()


def test_from_upload_to_verdict_review_audit_and_a_new_reference(outside, page):
    claims = "subject,predicate,object,documents\nIda Brandt,birthPlace,Lund,ida.txt\nIda Brandt,,Lund,\n"
    for label, name, text, button in (
        ("Document files", "ida.txt", f"😀 {HOSTILE}\nIda Brandt {HOSTILE[:11]}> was born in Lund.", "Add documents"),
        ("Triple files", "ida.csv", claims, "Validate triples"),
    ):
        visit(page, "Upload")
        send(page, label, name, text, button)
        expect(page.locator("[role=status] .badge")).to_contain_text("done")
    expect(page.get_by_text("ida.csv line 3")).to_be_visible()

    visit(page, "Claims")
    page.get_by_label("Any words").fill("Ida Brandt")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Ida Brandt birthPlace Lund").click()
    expect(page.locator("header .badge")).to_have_text("supported")
    expect(page.locator("mark").first).to_contain_text("<img src=x > was born in Lund.")
    page.get_by_role("button", name="False").click()
    expect(page.get_by_text("Reviewed by Robin.", exact=True)).to_be_visible()
    assert [edge["verdict"] for edge in edges(outside, "Ida Brandt")] == ["refuted"]
    page.get_by_role("link", name="ida.txt", exact=True).first.click()
    expect(page.locator(".text")).to_contain_text(HOSTILE)
    assert (page.title(), page.locator("main img, main script").count()) == ("Edgeproof", 0)

    visit(page, "Audits")
    page.get_by_label("Name").fill("lives")
    send(page, "Triples, or none", "gold.csv", "s,p,o\nIda Brandt,birthPlace,Lund\n", "Add reference")
    expect(page.get_by_role("cell", name="lives@1")).to_be_visible()
    page.get_by_label("Reference", exact=True).select_option("lives@1")
    send(page, "Run's file", "run.csv", "s,p,o\nIda Brandt,birthPlace,Lund\nPer Holm,birthPlace,Ystad\n", "Score")
    expect(page.get_by_text("1 of 1:")).to_be_visible()
    page.keyboard.press("1")
    expect(page.get_by_text("upper bound").first).to_be_visible()
    page.get_by_role("button", name="Make a new reference version").click()
    expect(page.get_by_text("Made lives@2, with 2 triples.")).to_be_visible()


def test_the_queue_is_worked_from_the_keyboard_and_each_decision_can_be_undone(outside, page):
    outside.write(*(triple(f"Lost isle {n}", "partOf", "Atlantis", documents=["none"]) for n in range(2)))
    first, second = outside.client.review_queue(2)
    earlier = outside.client.claim(first.claim_id).reviews
    visit(page, "Review")
    for key, claim in (("t", second), ("z", first)):
        page.keyboard.press(key)
        expect(page.locator("h1 a")).to_have_attribute("href", f"#/claim/{claim.claim_id}")
    (review,) = (one for one in outside.client.claim(first.claim_id).reviews if one not in earlier)
    assert (review.who, review.value["verdict"], review.undone_by) == ("Robin", "supported", "Robin")
    for name in ("Overview", "Rankings", "Documents", "Cypher"):
        visit(page, name)
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("columnheader", name="r.verdict")).to_be_visible()


def test_a_paper_is_annotated_over_the_models_output(outside, page):
    client = outside.client
    outside.extracted["Quinoa"] = [triple("quinoa", "contains", name) for name in ("saponins", "iron")]
    outside.add({"id": "quinoa", "text": "😀 Quinoa contains saponins and iron.\nIt also holds folate."})
    client.wait(client.extract(models.Extraction(documents=["quinoa"])))
    page.goto(f"{outside.env['EDGEPROOF_API_URL']}/#/document/{client.document('quinoa').key}")
    page.locator(".item", has_text="iron").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("deleted")).to_be_visible()
    page.locator(".item", has_text="saponins").get_by_role("button", name="Edit").click()
    page.get_by_label("Object").fill("bitter saponins")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="bitter saponins")).to_be_visible()
    text = page.locator(".text")
    text.evaluate("text => getSelection().setBaseAndExtent(text.lastChild, 1, text.lastChild, text.lastChild.length)")
    text.dispatch_event("mouseup")
    for label, value in (("Subject", "quinoa"), ("Predicate", "contains"), ("Object", "folate")):
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("link", name="quinoa contains folate")).to_be_visible()
    assert [edge["object"] for edge in edges(outside, "quinoa")] == ["bitter saponins", "folate"]
    client.add_reference("annotated")
    assert {item.object: item.passage for item in client.reference("annotated")}["folate"] == "It also holds folate."


def test_a_papers_results_are_read_corrected_and_downloaded_beside_its_text(outside, page):
    client = outside.client
    text = (
        "😀 We randomly assigned 200 adults to mastic (n = 100) or placebo (n = 100).\n"
        "The rate of heartburn was lower with mastic than with placebo (10/100 vs 30/100; p = 0.001).\nThirst eased."
    )
    outside.add({"id": "mastic", "text": text, "design": "rct"})
    page.goto(f"{outside.env['EDGEPROOF_API_URL']}/#/document/{client.document('mastic').key}")
    page.get_by_role("button", name="Read it").click()
    result = page.locator(".result", has_text="heartburn")
    expect(result).to_contain_text("RR 0.33")
    result.get_by_role("button", name="30", exact=True).click()
    expect(page.locator("[data-show]")).to_contain_text("30")

    result.get_by_role("button", name="Correct").click()
    for events, shown in (("150", "is above intervention_total"), ("15", "RR 0.50")):
        page.get_by_label("Intervention events").fill(events)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text(shown)).to_be_visible()
    expect(result).to_contain_text("corrected by Robin")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert ",15,100," in download.value.path().read_text()
    result.get_by_role("button", name="Exclude").click()
    expect(result).to_contain_text("excluded by Robin")

    shown = page.locator(".text")
    shown.evaluate(
        "t => getSelection().setBaseAndExtent(t.lastChild, t.lastChild.length - 13, t.lastChild, t.lastChild.length)"
    )
    shown.dispatch_event("mouseup")
    page.get_by_label("Outcome").fill(HOSTILE)
    page.get_by_label("Intervention", exact=True).fill("mastic")
    page.get_by_label("Direction").select_option("decreases")
    page.get_by_role("button", name="Add result").click()
    expect(page.locator(".result", has_text=HOSTILE)).to_be_visible()
    assert client.reading("mastic").results[-1].quote == "Thirst eased."

    page.get_by_role("tab", name="Study and bias").click()
    page.get_by_label("Allocation concealed").select_option("high")
    expect(page.get_by_text("risk of bias: high")).to_be_visible()
    page.get_by_role("tab", name="Corrections").click()
    page.locator(".item", has_text="excluded: true").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("undone by Robin")).to_be_visible()
    first = client.reading("mastic").results[0]
    assert (first.excluded, first.intervention_events, page.title()) == (False, 15, "Edgeproof")


def test_papers_are_fetched_from_pubmed_and_read_and_an_unknown_one_is_listed(outside, page):
    visit(page, "Upload")
    page.get_by_label("PMIDs and PMCIDs").fill("PMID: 5151, 77")
    page.get_by_role("button", name="Fetch from PubMed").click()
    expect(job_state(page)).to_have_text("done")
    expect(card(page, "Left out").locator("tbody tr")).to_contain_text(["77"])
    expect(card(page, "Documents").locator("tbody tr")).to_contain_text(["Tiger nut and appetite: a randomised trial"])
    expect(card(page, "Claims").locator("tbody a")).to_contain_text(["decreases appetite"])


def test_a_panel_of_chat_models_is_chosen_to_score_a_run(outside, page, tmp_path):
    gold = [triple("white fonio", "decreases", "fatigue"), triple("teff", "decreases", "cramp")]
    outside.client.add_reference("cereals", [write_rows(tmp_path / "gold.jsonl", gold)])
    asked = len(outside.chat.requests)
    visit(page, "Audits")
    page.get_by_label("Reference", exact=True).select_option("cereals@1")
    page.get_by_label("Matching").select_option("panel")
    run = "s,p,o\nwhite fonio,decreases,evening fatigue\nteff,decreases,evening cramp\n"
    send(page, "Run's file", "run.csv", run, "Score")
    expect(page.get_by_role("heading", name="1 of 1:")).to_contain_text("teff")
    expect(card(page, "Figures")).to_contain_text("openai:careful + openai:yes-man + ollama:careful")
    assert {one.model for one in outside.chat.requests[asked:]} == {"careful", "yes-man"}
