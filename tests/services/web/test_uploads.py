import pytest
from playwright.sync_api import expect

from tests.browser import card, job_state, press, send, visit
from tests.claims import edges

DROP = """([zone, files]) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_dropped_papers_are_read_and_what_was_left_out_is_shown(page):
    visit(page, "Upload")
    files = {"lulo.txt": "Lulo grows in the Andes.", "torn.pdf": "not a PDF"}
    page.evaluate(DROP, [page.locator(".drop").first.element_handle(), files])
    expect(page.get_by_role("heading", level=1)).to_contain_text("Sam extracted claims from lulo")
    expect(card(page, "Left out")).to_contain_text("torn.pdf")
    expect(card(page, "Documents").locator("tbody tr")).to_contain_text(["0 results"])


def test_a_dropped_folder_gives_its_papers_at_every_depth_but_no_hidden_file(page, tmp_path):
    (tmp_path / "older").mkdir()
    for name in ("feijoa.txt", "older/tamarillo.txt", ".DS_Store"):
        (tmp_path / name).write_text(f"Notes on {name}.")
    visit(page, "Upload")
    zone, browser = page.locator(".drop").first.bounding_box(), page.context.new_cdp_session(page)
    dragged = {
        "x": zone["x"] + 9,
        "y": zone["y"] + 9,
        "data": {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1},
    }
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", dragged | {"type": step})
    expect(job_state(page)).to_have_text("done")
    assert sorted(card(page, "Documents").locator("tbody a").all_inner_texts()) == ["feijoa.txt", "tamarillo.txt"]
    expect(card(page, "Left out")).to_have_count(0)


def test_a_tables_columns_are_mapped_on_the_page_and_its_job_leads_to_its_own_claims(stack, page):
    visit(page, "Upload")
    table = "Treatment;Endpoint;Paper;How many\nyacon;bloating;Y1;120\nmashua;bloating;M1;80\n"
    send(page, "Triple files", "tubers.csv", table, "Validate triples")
    expect(page.get_by_label("Column Treatment")).to_have_value("subject")
    for column, name in (("Endpoint", "object"), ("Paper", "source"), ("How many", "participants")):
        page.get_by_label(f"Column {column}").select_option(name)
    expect(page.get_by_label("The object of every row")).to_be_hidden()
    page.get_by_label("The predicate of every row").fill("increases")
    press(page, "Load with these columns")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sam loaded tubers.csv")
    expect(job_state(page)).to_have_text("done")
    page.get_by_role("link", name="Search all 2 claims of this job").click()
    expect(page.get_by_text("Only the claims of one job")).to_be_visible()
    expect(page.locator("tbody a")).to_have_text(["mashua increases bloating", "yacon increases bloating"])
    (row,) = (one for one in stack.client.claim(edges(stack, "yacon")[0]["claim_id"]).attestations if one.file)
    assert (row.source, row.facts["participants"]) == ("Y1", 120)


def test_a_table_with_no_header_keeps_its_first_row(stack, page):
    visit(page, "Upload")
    send(page, "Triple files", "bare.csv", "Peru,ulluco,grownIn\nPeru,maca,grownIn\n", "Validate triples")
    page.get_by_label("The first row is data").check()
    for column, name in (("Peru", "object"), ("ulluco", "subject"), ("grownIn", "predicate")):
        page.get_by_label(f"Column {column}").select_option(name)
    press(page, "Load with these columns")
    expect(card(page, "Claims").locator("tbody tr")).to_have_count(2)
    assert [edge["object"] for edge in edges(stack, "ulluco")] == ["Peru"]


def test_a_file_whose_rows_are_all_rejected_fails_with_the_cause(page):
    visit(page, "Upload")
    send(page, "Triple files", "blank.csv", "subject,predicate,object\noca,,Peru\nahipa,,Peru\n", "Validate triples")
    expect(job_state(page)).to_have_text("failed")
    expect(card(page, "Left out").locator("tbody tr")).to_have_count(2)
    visit(page, "Jobs")
    row = page.get_by_role("row").filter(has_text="Sam loaded blank.csv")
    expect(row).to_contain_text("Nothing was loaded. blank.csv line 2: no predicate")


@pytest.mark.parametrize(
    ("subject", "table", "columns", "measure", "estimate"),
    [
        (
            "tocosh",
            "subject,predicate,object,source,Ill,Of,Ill too,Out of\n{0},A1,10,100,20,100\n{0},A2,20,200,40,200\n",
            {"ill": "intervention_events", "of": "intervention_total"}
            | {"ill_too": "comparator_events", "out_of": "comparator_total"},
            None,
            0.5,
        ),
        (
            "canistel",
            "subject,predicate,object,source,Mean,SD,N,Mean,SD,N\n{0},C1,3,1,40,5,1,40\n{0},C2,4,1,30,6,1,30\n",
            {
                f"{header}#{place}": f"{arm}_{name}"
                for place, arm in ((1, "intervention"), (2, "comparator"))
                for header, name in (("Mean", "mean"), ("SD", "sd"), ("N", "total"))
            },
            None,
            -2,
        ),
        (
            "sapote",
            "subject,predicate,object,source,Odds,From,To\n{0},L1,0.4,0.2,0.8\n{0},L2,0.4,0.25,0.64\n",
            {"odds": "estimate", "from": "ci_low", "to": "ci_high"},
            "odds ratio",
            0.4,
        ),
    ],
    ids=["own names", "repeated headers", "odds ratios"],
)
def test_numbers_under_a_tables_own_headers_are_mapped_and_pooled(
    stack, page, subject, table, columns, measure, estimate
):
    visit(page, "Upload")
    send(page, "Triple files", f"{subject}.csv", table.format(f"{subject},decreases,wheezing"), "Validate triples")
    for column, name in columns.items():
        page.get_by_label(f"Column {column}", exact=True).select_option(name)
    if measure:
        page.get_by_label("The measure of every estimate").select_option(label=measure)
    page.get_by_label("The design of every study").select_option("rct")
    press(page, "Load with these columns")
    expect(job_state(page)).to_have_text("done")
    claim = stack.client.claim(edges(stack, subject)[0]["claim_id"])
    assert (claim.effect_estimate, claim.evidence_studies) == (pytest.approx(estimate, abs=0.001), 2)
    assert {one.facts["design"] for one in claim.attestations if one.file} == {"rct"}


def test_papers_are_read_though_the_page_is_reloaded_while_they_are_stored(stack, page):
    visit(page, "Upload")
    page.route("**/v1/jobs/*", lambda _: None)  # The page never hears that they are stored.
    with page.expect_request("**/v1/jobs/*"):
        send(page, "Document files", "guava.txt", "Guava ripens in March.", "Add documents")
    page.reload()
    page.unroute_all(behavior="ignoreErrors")
    visit(page, "Jobs")
    page.get_by_role("link", name="Sam extracted claims from guava.txt").click()
    expect(card(page, "Documents").locator("tbody tr")).to_contain_text(["0 results"])
