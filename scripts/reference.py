"""Write docs/commands.md, and the tables of docs/settings.md, from the code: `python scripts/reference.py`."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import typer
from pydantic import SecretStr
from pydantic.fields import FieldInfo

from edgeproof.services.cli.main import JOBS, app, command_names
from edgeproof.services.settings import Settings, variable

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- `python scripts/reference.py` writes the rest of this page from the code. -->"
HEADINGS = {
    "home": "The project",
    "neo4j_uri": "Its servers",
    "method": "Verdicts",
    "llm": "Chat models",
    "sources": "Searching for evidence",
    "watch_uri": "Watching a live graph",
    "lease_seconds": "Bounds on work",
}
"""The heading that starts at each of these settings."""


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def _table_head(*names: str) -> Iterator[str]:
    yield from ("", _row(names), "|---" * len(names) + "|")


def _parameters(context: Any) -> Iterator[str]:
    """Yield the table of a command's arguments and options, as `--help` gives them."""
    records = [record for one in context.command.params if (record := one.get_help_record(context))]
    if records:
        yield from _table_head("Takes", "Meaning")
        yield from (_row((f"`{name}`", meaning)) for name, meaning in records)


def _command(command: Any, name: str, parent: Any) -> Iterator[str]:
    """Yield a command's section, and those of the commands in it if it is a group."""
    context = typer.Context(command, parent, name)
    usage = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    yield from ("", f"### {context.command_path.removeprefix('edgeproof ')}", "")
    yield from (f"`{' '.join([context.command_path, *usage])}`", "", inspect.cleandoc(command.help or ""))
    yield from _parameters(context)
    for inner, one in getattr(command, "commands", {}).items():
        yield from _command(one, inner, context)


def commands() -> Iterator[str]:
    root: Any = typer.main.get_command(app)
    context = typer.Context(root, info_name="edgeproof")
    yield from ("", "## Before any command", *_parameters(context))
    for heading, modules in JOBS.items():
        yield from ("", f"## {heading}")
        for name in (name for module in modules for name in command_names(module.commands)):
            yield from _command(root.commands[name], name, context)


def _default(field: FieldInfo) -> str:
    """Return a setting's default as it would be typed, or nothing if it is empty or depends on the machine."""
    value = field.default
    if field.default_factory or isinstance(value, SecretStr) or value in (None, [], {}):
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def settings() -> Iterator[str]:
    for name, field in Settings.model_fields.items():
        if not field.description:
            raise ValueError(f"The setting {name} needs a docstring under it, in services/settings.py.")
        if name in HEADINGS:
            yield from ("", f"## {HEADINGS[name]}", *_table_head("Variable", "Default", "Meaning"))
        yield _row((f"`{variable(name)}`", _default(field), field.description))


def pages() -> dict[Path, str]:
    """Return what each page should hold. Its opening, above the mark, is written by hand and is kept."""
    generated = {DOCS / "commands.md": commands(), DOCS / "settings.md": settings()}
    return {
        page: "\n".join([page.read_text(encoding="utf-8").partition(MARK)[0] + MARK, *lines, ""])
        for page, lines in generated.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
