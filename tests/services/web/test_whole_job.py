"""From a folder of papers to a summary of findings, in the browser. The client only picks the examples."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests import stacks
from tests.browser import card, downloaded, job_state, press, signed_in, visit


def a_pooled_mean(client):
    """Return a decrease that rests on one result with both arms' means, and that result.

    A lower mean leaves it a decrease. A correction that changed the direction would replace the claim.
    """
    results = [one for reading in client.readings() for one in reading.results if one.intervention_sd and one.effect]
    return next(
        (claim, result)
        for claim in client.claims(verdict="supported")
        for result in results
        if claim.predicate == "decreases"
        and (claim.effect_estimate, claim.evidence_studies) == (pytest.approx(result.effect.estimate), 1)
        and (claim.evidence_sources, claim.object) == ([result.document], result.outcome)
        and result.effect.estimate == pytest.approx(result.intervention_mean - result.comparator_mean)
        and [claim.claim_id] == [one.claim_id for one in client.rank(outcome=claim.object, predicate="decreases")]
    )


def open_paper(page, name):
    visit(page, "Documents")
    page.get_by_role("searchbox").fill(name)
    press(page, "Search")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.locator("tbody a").click()


def findings(page, claim):
    """Rank the claim's outcome, and return its row of the downloaded workbook, and the sources that count."""
    visit(page, "Rankings")
    expect(page.get_by_text("Choose an outcome")).to_be_visible()
    page.get_by_label("What").fill(claim.predicate)
    page.get_by_label("Outcome").fill(claim.object)
    press(page, "Rank")
    with downloaded(page, "Download workbook").open("rb") as file:
        sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(file)]
    rows, studies = ([dict(zip(head, row, strict=True)) for row in rest] for head, *rest in sheets)
    (row,) = (one for one in rows if one["claim_id"] == claim.claim_id)
    return row, [one["source"] for one in studies if one["claim_id"] == claim.claim_id and one["role"] != "left out"]


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_papers_become_a_corrected_summary_of_findings_that_outlasts_a_restart(browser, data, tmp_path):
    with stacks.running(tmp_path) as stack:
        key = stack.client.add_key("Sam", "write").secret
        with signed_in(browser, stack, key) as page:
            page.get_by_role("link", name="Upload papers").click()
            page.get_by_label("Document files").set_input_files(sorted((data / "inputs" / "jats").iterdir()))
            press(page, "Add documents")
            expect(job_state(page)).to_have_text("done", timeout=1_000_000)
            read = card(page, "Documents").locator("[data-heading=Read]")
            expect(read).to_contain_text(["result"] * 20)

            corrected, result = a_pooled_mean(stack.client)
            mean = round(result.intervention_mean - result.intervention_sd, 4)
            open_paper(page, result.document)
            ids = [one.id for one in stack.client.reading(result.document).results]
            shown = page.locator(".result").nth(ids.index(result.id))
            press(shown, "Correct")
            shown.get_by_label("Intervention mean").fill(str(mean))
            press(shown, "Save")
            expect(page.get_by_text("judged again")).to_be_visible()

            lost = next(
                claim
                for claim in stack.client.claims(verdict="supported")
                if claim.evidence_studies == 1 and result.document not in claim.evidence_sources
            )
            paper = lost.evidence_sources[0]
            open_paper(page, paper)
            press(page, f"Retract {paper}")
            page.get_by_role("dialog").get_by_role("button").first.click()
            expect(card(page, "What changed")).to_contain_text(lost.object)

            before = findings(page, corrected), findings(page, lost)
            (row, sources), (lost_row, lost_sources) = before
            assert (row["estimate"], sources) == (pytest.approx(mean - result.comparator_mean), [result.document])
            assert (lost_row["finding"], lost_sources) == ("unverified", [])

        stack.run("down")
        stack.connect()
        with stack.driver, stack.client, signed_in(browser, stack, key) as page:
            assert (findings(page, corrected), findings(page, lost)) == before
            open_paper(page, result.document)
            expect(page.get_by_text("corrected by Sam")).to_be_visible()
            open_paper(page, paper)
            expect(page.get_by_role("button", name="Undo the retraction")).to_be_visible()
            visit(page, "Jobs")
            told = [f"Sam retracted {paper}", f"Sam corrected {result.document}", "Sam extracted", "Sam added"]
            expect(page.locator("tbody a")).to_contain_text(told)
