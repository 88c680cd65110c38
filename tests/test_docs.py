import re
from pathlib import Path

import typer

from edgeproof.core.schema import parse_schema
from edgeproof.graph.queries import named
from edgeproof.services.cli.main import app
from edgeproof.services.settings import Settings, variable

ROOT = Path(__file__).parents[1]
DOCS = "\n".join(page.read_text() for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))))


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)
    assert found
    return found


def test_every_setting_command_and_named_query_is_documented():
    commands = typer.main.get_command(app).commands
    names = [*map(variable, Settings.model_fields), *named()]
    assert [name for name in names if f"`{name}`" not in DOCS] == []
    assert [name for name in commands if not re.search(rf"edgeproof {name}\b|`{name}`", DOCS)] == []


def test_the_examples_work(stack, monkeypatch, capsys):
    stack.run("demo")
    for text in blocks("cypher"):
        assert stack.client.query(text).rows
    for text in blocks("yaml"):
        assert parse_schema(text, "docs").predicates
    for name, value in stack.env.items():
        monkeypatch.setenv(name, value)
    for text in blocks("python"):
        exec(text, {})
    assert capsys.readouterr().out == "refuted quarantined\n"
