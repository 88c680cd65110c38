"""A review in the browser, from an empty project to its report. The tests share one project, and build on each other."""

import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from edgeproof.client import models
from tests import stacks
from tests.browser import card, downloaded, job_state, press, signed_in, visit
from tests.reviews import COHORT, OTHER, paper

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
NAME, LDL, TITLE = "bran & lipids?", "LDL cholesterol", "Sorghum bran <b>for</b> cholesterol"
PAPERS = {
    "abara": paper("Abara"),
    "bex": paper("Bex", (3.0, 3.4), (9, 4), 50, "Flatulence", (12, 26)),
    "cole": paper("Cole", (3.2, 3.7), (7, 6), 30, "Trapped wind", (6, 52)),
    "cohort": COHORT,
    "fonio": OTHER,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, bare_server, indexed):
    """An empty project on a Neo4j that has planned most statements already, which takes a new one half a minute."""
    with indexed.session() as session:
        session.run("MATCH (n) DETACH DELETE n").consume()
    uri, password = bare_server
    with stacks.running(tmp_path_factory.mktemp("review"), NEO4J_URI=uri, NEO4J_PASSWORD=password) as running:
        running.key = running.client.add_key("Sam", "write").secret
        yield running


@pytest.fixture
def page(browser, project):
    with signed_in(browser, project, project.key) as opened:
        yield opened


def upload(page, papers):
    visit(page, "Upload")
    files = [{"name": f"{name}.md", "mimeType": "text/plain", "buffer": text.encode()} for name, text in papers.items()]
    page.get_by_label("Document files").set_input_files(files)
    page.get_by_label("Read trials' results into claims").uncheck()
    press(page, "Add documents")
    expect(job_state(page)).to_have_text("done", timeout=300_000)


def view(page, name):
    if not page.locator(".views").count():
        visit(page, "Protocols")
        page.get_by_role("link", name=TITLE).click()
    page.locator(".views").get_by_role("link", name=name).click()
    expect(page.locator(".views [aria-current]")).to_have_text(name)
    expect(page.locator("body.loading, .banner.running")).to_have_count(0, timeout=300_000)


def cell(page, study, outcome):
    return page.get_by_role("row").filter(has_text=study).locator(f"[data-heading='{outcome}'] a")


def stored(project, study, outcome):
    return project.client.cell(NAME, f"{study}.md", outcome).cell


def answered(page, key):
    """Press a key, and wait for the cell after it."""
    before = page.locator("[data-keys] > *").element_handle()
    page.keyboard.press(key)
    before.wait_for_element_state("hidden")


def test_a_protocol_is_typed_mended_and_run_on_uploaded_papers(project, page):
    upload(page, PAPERS)
    visit(page, "Protocols")
    page.get_by_role("link", name="New protocol").click()
    press(page, "Add an outcome")
    press(page, "Add an outcome")
    for label, at, value in (
        ("Short name", 0, NAME),
        ("Title of the report", 0, TITLE),
        ("Intervention", 0, "sorghum bran"),
        ("Outcome", 1, LDL),
        ("Time of the outcome", 1, "soon"),
        ("Outcome", 2, "bloating"),
        ("Other names of the outcome", 2, "flatulence, gas"),
        ("Subgroup", 0, "risk of bias"),
    ):
        page.get_by_label(label, exact=True).nth(at).fill(value)
    press(page, "Save and run")
    expect(page.locator("label:has(:focus)").get_by_role("alert")).to_contain_text('"soon" is not a time')
    page.locator(":focus").fill("4 to 12 weeks")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)
    expect(page.get_by_role("link", name="3 included")).to_be_visible(timeout=300_000)
    expect(page.get_by_role("img", name="Flow diagram")).to_be_visible()
    outcomes = project.client.protocol(NAME).protocol.outcomes
    assert [(one.name, one.also, one.time) for one in outcomes] == [
        (LDL, [], "4 to 12 weeks"),
        ("bloating", ["flatulence", "gas"], None),
    ]

    view(page, "Protocol")
    page.get_by_label("Important effect of the outcome").first.fill("0.2 mmol/L")
    press(page, "Save a new version")
    expect(page.locator(".views [aria-current]")).to_have_text("Screening")
    view(page, "Protocol")
    expect(card(page, "History").locator("tbody tr")).to_contain_text([f"Changed in outcomes: {LDL}", "first version"])


def test_screening_is_overruled_with_a_reason(project, page):
    view(page, "Screening")
    row = page.locator(".screened", has_text="Bex")
    for action, reason, included in (("Exclude", "Its bran was roasted.", 2), ("Include", "Roasted will do.", 3)):
        press(row, action)
        page.get_by_label("Reason, which").fill(reason)
        page.keyboard.press("Enter")
        expect(row).to_contain_text(f"{reason} Decided by Sam.")
        expect(page.get_by_role("link", name=f"{included} included")).to_be_visible()
        expect(page.locator(".banner.running")).to_have_count(0)
    page.get_by_role("link", name="2 excluded").click()
    expect(page.locator(".screened b")).to_contain_text(["cohort", "fonio"])


def test_a_cell_is_answered_by_two_clicks_on_a_table_and_taken_back(project, page):
    view(page, "Grid")
    cell(page, "cole", "bloating").click()
    expect(page.locator("[data-cell]")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("wind; headache")
    for figure in ("7 (23.3)", "6 (20.0)"):
        press(page.get_by_role("region", name="The paper"), figure)
    expect(page.get_by_role("button", name="Confirm these")).to_be_focused()
    for events, total in (("9", "60"), ("7", "30")):  # A third figure is joined as another dose, and taken back.
        press(page.get_by_role("region", name="The paper"), "2 (6.7)")
        expect(page.get_by_label("Intervention total")).to_have_value(total)
        expect(page.get_by_label("Intervention events")).to_have_value(events)
    expect(page.get_by_role("button", name="Confirm these")).to_be_focused()
    answered(page, "Enter")
    expect(page.locator(".last")).to_contain_text("7/30 vs 6/30")
    expect(page.get_by_role("img", name="Forest plot: bloating")).to_be_visible()
    assert project.client.findings(NAME, "bloating")[0].studies == 3

    answered(page, "z")
    expect(page.locator("[data-cell]")).to_have_attribute("data-cell", "cole.md")
    assert stored(project, "cole", "bloating").open


def test_typed_numbers_are_checked_and_another_persons_answer_is_not_replaced_unasked(project, page):
    view(page, "Grid")
    cell(page, "abara", "bloating").click()
    expect(page.locator(".candidate").first.locator("mark")).to_contain_text(["12 (30.0)", "5 (12.5)"])
    press(page.locator(".candidate").first, "Mend")
    page.get_by_label("Intervention events").fill("130")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("above intervention_total")
    project.client.answer(NAME, models.CellAnswer(document="abara.md", outcome="bloating", not_reported=True))
    page.get_by_label("Intervention events").fill("13")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("said that it is not reported")
    assert stored(project, "abara", "bloating").state == "missing"
    press(page, "Overrule it")
    expect(page.locator(".last")).to_contain_text("13/40 vs 5/40")


def test_the_grid_goes_to_a_workbook_and_back_with_its_conflicts_named(project, page, tmp_path):
    view(page, "Grid")
    with downloaded(page, "Download the grid").open("rb") as file:
        book = openpyxl.load_workbook(file)
    head, *rows = book.active.rows
    for row in (dict(zip((one.value for one in head), cells, strict=True)) for cells in rows):
        if row["document"].value == "bex.md":
            row["decision"].value = "confirm"
    book.save(tmp_path / "grid.xlsx")
    project.client.answer(NAME, models.CellAnswer(document="bex.md", outcome="bloating", not_reported=True))
    page.get_by_label("The workbook").set_input_files(tmp_path / "grid.xlsx")
    press(page, "Apply it")
    expect(page.get_by_text("1 row applied, and 1 not.")).to_be_visible()
    expect(cell(page, "bex", "bloating")).to_have_text("not reported")
    press(page, "Overrule the conflicts with my rows")
    expect(cell(page, "bex", "bloating")).to_have_text("9/50 vs 4/50confirmed")


def test_the_open_cells_come_in_the_order_of_their_impact_at_one_key_each(project, page):
    view(page, "Grid")
    page.get_by_role("link", name="Check the 3 open cells").click()
    for _ in range(3):
        first = project.client.grid(NAME, order="impact")[0]
        expect(page.locator("[data-cell]")).to_contain_text(f"{first.study_name}: {first.outcome}")
        answered(page, "1" if first.outcome == LDL else "n")
    expect(page.get_by_text("Every cell is decided")).to_be_visible()
    assert [one.effect_confirmed for one in project.client.findings(NAME)] == [1, 1]


def test_a_risk_of_bias_and_a_domain_of_grade_are_overruled(project, page):
    view(page, "Risk of bias")
    rating = page.get_by_role("row").filter(has_text="abara").locator("[data-heading='Allocation concealed']")
    rating.get_by_role("button").click()
    page.get_by_role("dialog").get_by_label("Risk of bias").select_option("high")
    page.get_by_label("Reason, which").fill("The list hung on the wall.")
    press(page, "Save")
    expect(rating).to_have_text("highby Sam")

    view(page, "Findings")
    expect(card(page, f"Sensitivity: {LDL}")).to_contain_text("confirmed only")
    domain = page.get_by_role("row").filter(has=page.get_by_role("cell", name="indirectness", exact=True))
    press(domain, "Overrule")
    page.get_by_role("dialog").get_by_label("Rating", exact=True).select_option("serious")
    page.get_by_label("Reason, which").fill("Only one kind of bran.")
    press(page, "Save")
    expect(domain).to_contain_text("Only one kind of bran.Rated by Sam")
    expect(card(page, "Summary of findings").locator("tbody tr").first).to_contain_text("indirectness")


def test_a_new_paper_changes_a_conclusion_and_the_page_says_so(project, page):
    upload(page, {"eze": paper("Eze", (3.1, 3.5), (2, 70), 200)})
    view(page, "Changes")
    latest = card(page, "What changed a conclusion").locator("tbody tr").first
    expect(latest).to_contain_text("bloating")
    expect(latest).to_contain_text("Sam added eze.md")


def test_the_report_is_downloaded_with_what_the_person_decided(project, page):
    view(page, "Findings")
    with zipfile.ZipFile(downloaded(page, "Report as Word")) as word:
        texts = word.read("word/document.xml").decode(), downloaded(page, "Report as HTML").read_text("utf-8")
    for text in texts:
        assert [
            said for said in ("Only one kind of bran.", "The list hung on the wall.", "eze") if said not in text
        ] == []
