from playwright.sync_api import expect

from tests.browser import card, press, visit
from tests.claims import triple
from tests.services.web.studies import trial


def test_a_search_finds_every_claim_and_is_filtered_counted_and_paged(stack, page):
    outcomes = ("LDL cholesterol", "HDL cholesterol", "total cholesterol")
    stack.write(*(trial("tarwi", outcome, f"tarwi {n}", -0.5 + n) for n, outcome in enumerate(outcomes)))
    stack.write(*(triple(f"tarwi no. {n:02}", "contains", "cholesterol", documents=["unstored"]) for n in range(50)))
    stack.write(triple("tarwi seed", "contains", "lupanine", documents=["unstored"]))
    visit(page, "Claims")
    page.get_by_label("Any words").fill("cholesterol Tarwi")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 to 50 of 53 claims")).to_be_visible()
    page.get_by_role("link", name="Next page").scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("tbody tr")).to_have_count(3)
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(50)
    assert page.evaluate("scrollY") == scrolled > 0
    page.get_by_role("link", name="tarwi no. 45").click()
    expect(page.locator("header")).to_contain_text("no evidence")
    expect(page.locator("header")).not_to_contain_text("likely true")
    assert page.evaluate("scrollY") == 0

    page.go_back()
    for verdict in ("supported", "refuted"):
        page.get_by_label(verdict).check()
    press(page, "Search")
    expect(page.locator("tbody .badge")).to_have_text(["refuted", "supported", "refuted"])
    page.get_by_label("Object", exact=True).fill("LDL")
    press(page, "Search")
    expect(page.locator("tbody a")).to_have_text(["tarwi decreases LDL cholesterol"])
    found = stack.client.search("cholesterol", limit=1000)
    assert {one.object for one in found if one.subject == "tarwi"} == set(outcomes)


def test_one_claim_is_typed_and_judged_and_a_quoted_table_is_drawn_as_one(stack, page):
    table = "| Painter | Born in |\n| --- | --- |\n| Edda Vinterberg was born in | Aalborg |"
    stack.add({"id": "painters", "text": f"Some painters.\n\n{table}"})
    visit(page, "Claims")
    if not page.get_by_label("Does what").is_visible():
        page.get_by_text("Check a new claim").press("Enter")
    for label, value in (("What", "Edda Vinterberg"), ("Does what", "birthPlace"), ("To what", "Aalborg")):
        page.get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Enter")
    expect(page.locator("header .badge")).to_have_text("supported")
    expect(card(page, "Passages").get_by_role("columnheader")).to_have_text(["Painter", "Born in"])
    expect(card(page, "Passages")).not_to_contain_text("|")


def test_documents_are_searched_by_title_and_text_and_sorted(stack, page):
    stack.add(
        {"id": "k1", "title": "Kaniwa in the field", "text": "A crop.", "year": 2001, "participants": 90},
        {"id": "k2", "title": "A hardy grain", "text": "Kaniwa survives frost.", "year": 2019, "participants": 30},
        {"id": "k3", "title": "Of kaniwa flour", "text": "It is dark.", "year": 2010, "participants": 60},
    )
    visit(page, "Documents")
    page.get_by_role("searchbox").fill("kaniwa")
    for sort, ids in (("title", ["k2", "k1", "k3"]), ("year", ["k2", "k3", "k1"]), ("size", ["k1", "k3", "k2"])):
        page.get_by_label("Sort by").select_option(sort)
        press(page, "Search")
        expect(page.locator("tbody small")).to_have_text(ids)


def test_a_claim_is_found_as_it_is_typed_or_as_the_list_shows_it(stack, page):
    rival = trial("huauzo β-glucan", "belching", "q1", 0, "has_no_effect_on", comparator="inulin")
    stack.write(rival, triple("huauzo β-glucan", "contains", "starch", negated=True, documents=["unstored"]))
    page.goto("/#/claims?subject=huauzo+beta-glucan+")
    expect(page.locator("tbody a")).to_have_count(2)
    shown = page.locator("tbody a").all_inner_texts()
    assert shown == ["huauzo β-glucan has no effect on belching against inulin", "huauzo β-glucan not contains starch"]
    for text, found in ((shown[0], shown[0]), (shown[1], shown[1]), ("huauzo beta-glucan has no effect", shown[0])):
        page.goto(f"/#/claims?text={text}")
        expect(page.get_by_label("Any words")).to_have_value(text)
        expect(page.locator("tbody a")).to_have_text([found])
    page.goto("/#/claims?object=+belching+&predicate=has+no+effect+on+&subject=huauzo+")
    expect(page.get_by_label("Any words")).to_have_value("")
    expect(page.locator("tbody a")).to_have_text(shown[:1])


def test_each_fault_of_a_protocol_is_shown_under_its_own_box(page):
    page.goto("/#/protocol")
    press(page, "Add an outcome")
    page.get_by_label("Short name").fill("naps")
    page.get_by_label("Outcome", exact=True).last.fill("sleep")
    page.get_by_label("Time of the outcome").last.fill("9 to 2 weeks")
    press(page, "Save and run")
    expect(page.get_by_role("group", name="Interventions").get_by_role("alert")).to_have_text("It is empty.")
    expect(page.locator("label:has([aria-invalid])", has_text="Time")).to_contain_text("ends before it begins")
    expect(page.get_by_label("Time of the outcome").last).to_have_attribute("aria-invalid", "true")


def test_older_jobs_are_on_the_next_page(stack, page):
    for number in range(26):
        stack.client.fetch([f"leaflet {number}"])  # It is no PMID, so nothing is fetched.
    visit(page, "Jobs")
    expect(page.locator("tbody a")).to_have_count(25)
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("tbody a").first).to_contain_text("leaflet 0")


def test_cypher_shows_large_numbers_and_the_order_of_columns_as_they_are(page):
    visit(page, "Cypher")
    page.get_by_label("Cypher").fill("RETURN 9007199254740995 AS id, [9007199254740997] AS `1999`, 2.0 AS `1987`")
    press(page, "Run")
    expect(page.get_by_role("columnheader")).to_have_text(["id", "1999", "1987"])
    expect(page.get_by_role("cell")).to_have_text(["9007199254740995", "[9007199254740997]", "2.0"])
