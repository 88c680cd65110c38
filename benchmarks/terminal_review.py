"""A review of real papers by the commands of docs/protocols.md: what it gets right unaided, and the edits that end it.

A script stands for the reviewer, with the model-labelled answers of mood.tsv. It overrules the screening where that is
wrong, and decides every cell in the spreadsheet. An edit is one box of the spreadsheet that is filled in or typed over.
"""

from collections import Counter
from pathlib import Path

import openpyxl
import yaml

from edgeproof.client import models

from datasets import parser
from harness import Stack, fresh_stack
from reviewing import Label, LabelledReview, is_same, readings, right_candidate, tell_effort, tell_findings

MOOD = LabelledReview(
    yaml.safe_load("""
        name: mood
        title: Treatments without drugs for low mood, anxiety and stress
        intervention:
          - {name: cognitive behavioural therapy, also: [CBT]}
          - behavioural therapy
          - {name: mindfulness, also: [mind-body bridging]}
          - {name: stress management, also: [stress reduction]}
          - self-management
          - music therapy
          - cranial stimulation
        comparator: [control]
        designs: [rct]
        outcomes:
          - {name: depression, also: [depressive symptoms]}
          - anxiety
          - perceived stress
          - psychological distress
          - sleep disturbance
    """),
    ineligible="5434251 5193306 2474681 4666048 3717042 4444307 5734249 5295802 3878347 5373675 65527 5225191 1810369 "
    "5425769 5769199 5984593",
    without_pairs="5139951 3696875 5842245 3636659 5053082",
)


def listed(stack: Stack, command: str, kind: type) -> list:
    return [kind.model_validate(row) for row in stack.rows("protocol", command, MOOD.name)]


def edits_for(cell: models.GridCell, label: Label | None) -> tuple[str, dict[str, object]]:
    """Return the way in which a cell is decided, and what is written in its row."""
    if not label:
        return "not reported", {"decision": "not reported"}
    if place := right_candidate(cell, label):
        return "candidate", {"decision": place}
    changes = (
        {name: value for name, value in one.items() if not is_same(name, getattr(cell, name), value)}
        for one in readings(label)
    )
    is_change = label["change"] == "yes"
    return "typed", min(changes, key=len) | ({"change": is_change} if bool(cell.change) != is_change else {})


def decide_cells(stack: Stack, grid: list[models.GridCell], file: Path) -> None:
    stack.run("protocol", "grid", MOOD.name, "--save", file)
    book, cells = openpyxl.load_workbook(file), {(one.document, one.outcome): one for one in grid}
    (header, *rows), ways, spent = book["grid"].rows, Counter(), Counter()
    for row in ({name.value: box for name, box in zip(header, row, strict=True)} for row in rows):
        key = row["document"].value, row["outcome"].value
        way, edits = edits_for(cells[key], MOOD.labels.get(key))
        for name, value in edits.items():
            row[name].value = value
        ways[way], spent[way] = ways[way] + 1, spent[way] + len(edits)
    book.save(file)
    stack.run("protocol", "apply", MOOD.name, file)
    MOOD.check_decided(listed(stack, "grid", models.GridCell))
    tell_effort(ways, spent, "edits")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--reports", type=Path, help="A folder for the Word reports, before and after confirming.")
    given = options.parse_args()
    with fresh_stack() as (stack, folder):

        def tell(when: str) -> None:
            tell_findings(listed(stack, "findings", models.ProtocolFinding), when)
            if given.reports:
                stack.run("protocol", "report", MOOD.name, given.reports / f"{when}.docx")

        (file := folder / "mood.yaml").write_text(yaml.safe_dump(MOOD.protocol))
        stack.run("protocol", "run", file, *MOOD.unpacked(given.data, folder))
        wrong = MOOD.tell_screening(listed(stack, "studies", models.Screened))
        tell("as screened")
        for document in wrong:
            command = "include" if document in MOOD.eligible else "exclude"
            stack.run("protocol", command, MOOD.name, document, "--reason", "As its methods show.")
        MOOD.tell_unaided(grid := listed(stack, "grid", models.GridCell))
        tell("nothing confirmed")
        decide_cells(stack, grid, folder / "grid.xlsx")
        print(f"commands: run, studies, {len(wrong)} to overrule the screening, grid --save and apply")
        tell("all confirmed")


if __name__ == "__main__":
    main()
