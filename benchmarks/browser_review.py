"""A review of real papers in Chromium: what it gets right unaided, and the keys and clicks that decide every cell.

A script stands for the reviewer, with the model-labelled answers of harms.tsv. It takes a candidate if one is right,
or else clicks the table's figures, or else types. Every key and click is counted, each typed digit too. In that file,
`cells` is the table, the row, and the columns of the intervention, the comparator and any other doses, all from 0.
"""

import re
from collections import Counter
from pathlib import Path

import yaml
from playwright.sync_api import Locator, Page, expect

from edgeproof.client import Client, models

from datasets import parser
from harness import fresh_stack
from reviewing import LabelledReview, right_candidate, tell_effort, tell_findings

# isort: split
from tests.browser import chromium, job_state, press, signed_in, visit

DRUGS = (
    "fluticasone furoate, donepezil, AZD3199, melatonin, budesonide, rebamipide, parecoxib, duloxetine, "
    "lisdexamfetamine, paroxetine, canagliflozin, evogliptin"
)
ANY = {"name": "any adverse event", "also": ["treatment-emergent adverse events"]}
PROTOCOL = {"name": "harms", "title": "Common harms of drugs against placebo", "intervention": DRUGS.split(", ")}
PROTOCOL |= {"comparator": "placebo", "outcomes": ["headache", "nausea", ANY, "serious adverse events"]}
INELIGIBLE = "4794082 5801240 4565804 3488813 5070060 3544619 2412870 3666902 5768281 3633335 4575302 5049622 5815470"
HARMS = LabelledReview(PROTOCOL, INELIGIBLE)
BOXES = [f"{arm} {part}" for arm in ("Intervention", "Comparator") for part in ("events", "total")]
LONG = 900_000


class Reviewer:
    """Answers the cell on the page, and counts what that takes."""

    def __init__(self, page: Page) -> None:
        self.page, self.actions = page, 0

    def keys(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.actions += len(keys)

    def click(self, target: Locator, times: int = 1) -> None:
        target.click(click_count=times)
        self.actions += times

    def pick(self, table: str, row: str, columns: list[str]) -> None:
        shown = self.page.locator(f"details[data-table='{table}']")
        figures = [shown.locator(f"[data-place='{row} {column}']") for column in columns]
        if not figures[0].count():
            self.click(shown.locator("summary" if shown.get_attribute("open") is None else "button.small"))
        for at, figure in enumerate(figures):
            self.click(figure)
            if at:
                expect(self.page.locator("form.current:not([aria-busy])")).to_be_visible()

    def mend(self, numbers: list[str]) -> None:
        """Type the numbers that the form does not have already, and send it."""
        for name, number in zip(BOXES, numbers, strict=True):
            box = self.page.get_by_label(name)
            if (had := box.input_value()) == number:
                continue
            focused = self.page.evaluate("document.activeElement.ariaLabel")
            if name.endswith("total") and focused == name.replace("total", "events"):
                self.keys("Tab")
            elif focused != name:
                self.click(box, 2 if had else 1)
            self.keys(*number)
        self.keys("Enter")

    def answer(self, cell: models.GridCell) -> str:
        """Return the way in which the cell was answered."""
        if not (label := HARMS.labels.get((cell.document, cell.outcome))):
            self.keys("n")
            return "not reported"
        if place := right_candidate(cell, label):
            self.keys(str(place))
            return "candidate"
        if label["cells"]:
            table, row, *columns = label["cells"].split()
            self.pick(table, row, columns)
        else:
            self.keys("e")
        self.mend(re.findall(r"\d+", label["right"])[:4])
        return "clicked" if label["cells"] else "typed"


def screen(page: Page, client: Client) -> None:
    """Count what the screening included, and overrule it where it is wrong."""
    wrong = HARMS.tell_screening(client.screening("harms"))
    tell_findings(client.findings("harms"), "as screened")
    for document in wrong:
        press(page.locator(".screened", has_text=document), "Include" if document in HARMS.eligible else "Exclude")
        page.get_by_label("Reason, which").fill("As its methods show.")
        page.keyboard.press("Enter")
        expect(page.locator(".screened", has_text=document)).to_contain_text("As its methods show.")
        expect(page.locator(".banner.running")).to_have_count(0, timeout=LONG)


def decide_cells(page: Page, client: Client, shots: Path | None) -> None:
    page.locator(".views").get_by_role("link", name="Grid").click()
    page.get_by_role("link", name="open cells").click()
    reviewer, ways, spent = Reviewer(page), Counter(), Counter()
    for number in range(sum(one.open for one in client.grid("harms"))):
        heading = page.locator("[data-cell]").element_handle()
        outcome = heading.inner_text().rpartition(": ")[2]
        cell, before = client.cell("harms", heading.get_attribute("data-cell"), outcome).cell, reviewer.actions
        if shots:
            page.screenshot(path=shots / f"{number:02}-{cell.document}.png")
        way = reviewer.answer(cell)
        heading.wait_for_element_state("hidden")
        ways[way], spent[way] = ways[way] + 1, spent[way] + reviewer.actions - before
        print(f"  {cell.document}, {outcome}: {cell.state}, {way}, {reviewer.actions - before}", flush=True)
    expect(page.get_by_text("Every cell is decided")).to_be_visible()
    HARMS.check_decided(client.grid("harms"))
    tell_effort(ways, spent, "keys and clicks")


def review(page: Page, client: Client, papers: list[Path], shots: Path | None) -> None:
    visit(page, "Upload")
    page.get_by_label("Document files").set_input_files(papers)
    page.get_by_label("Read trials' results into claims").uncheck()
    press(page, "Add documents")
    expect(job_state(page)).to_have_text("done", timeout=LONG)
    page.goto("/#/protocol")
    file = {"name": "harms.yaml", "mimeType": "text/plain", "buffer": yaml.safe_dump(PROTOCOL).encode()}
    page.get_by_label("A protocol in YAML").set_input_files(file)
    press(page, "Load and run")
    expect(page.get_by_role("link", name=f"{len(papers)} screened")).to_be_visible(timeout=LONG)
    expect(page.locator(".banner.running")).to_have_count(0, timeout=LONG)
    screen(page, client)
    HARMS.tell_unaided(client.grid("harms"))
    tell_findings(client.findings("harms"), "nothing confirmed")
    decide_cells(page, client, shots)
    tell_findings(client.findings("harms"), "all confirmed")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--shots", type=Path, help="A folder for a picture of each cell.")
    given = options.parse_args()
    with fresh_stack() as (stack, folder), chromium() as browser:
        key = stack.client.add_key("Sam", "write").secret
        with signed_in(browser, stack, key) as page:
            review(page, stack.client, HARMS.unpacked(given.data, folder), given.shots)


if __name__ == "__main__":
    main()
