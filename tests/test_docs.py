import re
import runpy
import shlex
import tomllib
from pathlib import Path

import typer

from edgeproof.core.domain.schema import parse_schema
from edgeproof.core.formats.vocabulary import read_vocabulary
from edgeproof.graph.queries import named
from edgeproof.services.cli.main import app
from edgeproof.services.settings import Settings, variable
from tests.claims import triple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(page for page in (ROOT / "docs").glob("*.md") if page.name != "commands.md")]
DOCS = "\n".join(page.read_text() for page in PAGES)
PROVENANCE = (ROOT / "docs" / "provenance.md").read_text()


def blocks(language, text=DOCS):
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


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


def test_the_examples_work(stack, monkeypatch, capsys, tmp_path):
    stack.run("demo")
    stack.write(triple("nilotinib", "INHIBITS", "KIT", source="mined", passage="KIT was inhibited by nilotinib."))
    for text in set(blocks("cypher")) - set(blocks("cypher", PROVENANCE)):
        assert stack.client.query(text).rows
    monkeypatch.chdir(tmp_path)
    for page in ("query", "ranking", "input"):  # The other pages' commands need the reader's own files.
        for line in "".join(blocks("sh", (ROOT / "docs" / f"{page}.md").read_text())).splitlines():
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
