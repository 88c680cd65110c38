import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest
import typer

from edgeproof.core.domain.schema import parse_schema
from edgeproof.core.formats.vocabulary import read_vocabulary
from edgeproof.graph.queries import named
from edgeproof.services.cli.main import app
from edgeproof.services.settings import Settings, variable
from tests import stacks
from tests.claims import triple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(page for page in (ROOT / "docs").glob("*.md") if page.name != "commands.md")]
DOCS = "\n".join(page.read_text() for page in PAGES)
PROVENANCE, VALIDATE = ((ROOT / "docs" / f"{name}.md").read_text() for name in ("provenance", "validate"))


def blocks(language, text=DOCS):
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


def follow(stack, text):
    """Run a guide's commands. Each line that it shows must be printed, though it may leave columns out."""
    for block in blocks("console", text):
        for command, shown in re.findall(r"(?m)^\$ edgeproof (.*)\n((?:(?!\$ ).*\n)*)", block):
            done = stack.run(*shlex.split(command), COLUMNS="300")
            printed = done.stdout + done.stderr
            for line in filter(str.strip, shown.splitlines()):
                cells = ".*".join(rf"(?<!\S){re.escape(cell)}(?!\S)" for cell in re.split(r" {2,}", line.strip()))
                assert re.search(cells, printed), f"`edgeproof {command}` did not print\n{line}\nbut\n{printed}"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A working folder with the examples, which takes the files that commands save."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_reference_of_commands_and_settings_is_current():
    pages = runpy.run_path(ROOT / "scripts" / "reference.py")["pages"]()
    stale = [page.name for page, text in pages.items() if page.read_text(encoding="utf-8") != text]
    assert not stale, f"Out of date: {', '.join(stale)}. Renew them with: python scripts/reference.py"


def test_every_link_leads_to_a_page_and_a_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (*PAGES, ROOT / "CHANGELOG.md"):
        for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_every_file_of_the_code_that_the_docs_name_is_there():
    named = set(
        re.findall(r"\b((?:core|graph|gnn|services|cypher|tests|benchmarks|scripts|examples)/[\w/.-]*[\w/])", DOCS)
    )
    assert [path for path in sorted(named) if not (ROOT / path).exists()] == []


def test_every_setting_command_and_named_query_is_documented():
    commands = typer.main.get_command(app).commands
    names = [*map(variable, Settings.model_fields), *named()]
    assert [name for name in names if f"`{name}`" not in DOCS] == []
    assert [name for name in commands if not re.search(rf"edgeproof {name}\b|`{name}`", DOCS)] == []


def test_every_command_in_the_docs_has_the_options_that_it_is_given():
    commands = typer.main.get_command(app).commands
    for line in re.findall(r"(?m)(?:^(?:\$ )?|`)edgeproof ([a-z][^`#\n]*)", DOCS):
        name, *rest = line.split()
        command = commands[name]
        if hasattr(command, "commands") and rest:
            command = command.commands[rest[0]]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in rest if word.startswith("--")} <= known, line


def test_the_tutorial_prints_what_it_shows(stack, clone):
    follow(stack, (ROOT / "docs" / "tutorial.md").read_text())
    assert (clone / "sleep.xlsx").exists()


@pytest.mark.slow
def test_the_guide_to_validating_prints_what_it_shows(clone):
    """It reports on a whole graph and watches every type, so it needs a project of its own."""
    watching, later = VALIDATE.split("A few seconds later")
    loading, watching = watching.split("## Watch")
    with stacks.running(clone / "home") as stack:
        follow(stack, loading)
        stack.cypher(*blocks("cypher", watching))
        follow(stack, watching)
        stacks.eventually(lambda: len(stack.cypher("MATCH ()-[r:WORKS_FOR {verdict_state: 'done'}]->() RETURN 1")) == 2)
        follow(stack, later)


def test_the_examples_work(stack, monkeypatch, capsys, clone):
    stack.run("demo")
    for page in ("ranking", "query"):
        follow(stack, (ROOT / "docs" / f"{page}.md").read_text())
    stack.write(triple("nilotinib", "INHIBITS", "KIT", source="mined", passage="KIT was inhibited by nilotinib."))
    for text in set(blocks("cypher")) - set(blocks("cypher", PROVENANCE + VALIDATE)):
        assert stack.client.query(text).rows
    for line in "".join(blocks("sh", (ROOT / "docs" / "input.md").read_text())).splitlines():
        stack.run(*shlex.split(line)[1:])
    assert read_vocabulary(blocks("yml")[0].encode(), "words.yml").terms
    assert Settings(**tomllib.loads(blocks("toml")[0])).llm
    for text in blocks("yaml"):
        assert parse_schema(text, "docs").predicates
    for name, value in stack.env.items():
        monkeypatch.setenv(name, value)
    for text in blocks("python"):
        exec(text, {})
    assert capsys.readouterr().out == "refuted quarantined\n"


def test_the_provenance_page_works_from_top_to_bottom_on_the_demo(stack):
    stack.run("demo")
    answers = []
    for language, text in re.findall(r"(?s)```(sh|cypher)\n(.*?)```", PROVENANCE):
        if language == "cypher":
            answers.append(stack.client.query(text).rows)
            assert answers[-1], text
        else:
            for line in text.splitlines():
                stack.run(*shlex.split(line)[1:])
    assert {"was": "refuted", "now": "unverified", "lost": ["ILLUMINATE"], "gained": []} in answers[-1]
    assert stack.cypher("MATCH ()-[r]->() WHERE type(r) STARTS WITH 'EDGEPROOF_' RETURN type(r) LIMIT 1") == []


def test_every_provenance_relationship_is_documented_counted_and_unlinked():
    def types(text):
        return set(re.findall(r"EDGEPROOF_[A-Z_]+", text))

    statements = {path.stem: path.read_text() for path in (ROOT / "cypher" / "provenance").iterdir()}
    made = types("".join(statements.values()))
    assert made == types(statements["counts"]) == types(statements["delete_links"])
    assert made == types(blocks("mermaid", PROVENANCE)[0])
