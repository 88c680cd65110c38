import re
import subprocess
import sys
from pathlib import Path

import typer
from typer.testing import CliRunner

from edgeproof.services.cli.main import app


def test_help_lists_every_command_once_under_its_job():
    listed = {}
    for section in CliRunner().invoke(app, ["--help"]).output.split("\n\n"):
        heading, _, rows = section.partition(":\n")
        listed[heading] = re.findall(r"(?m)^  ([a-z][\w-]*) ", rows)
    assert sorted(name for names in listed.values() for name in names) == sorted(typer.main.get_command(app).commands)
    assert listed["Try it"] == ["demo"]
    assert {"rank", "explain"} <= set(listed["Rank by evidence"])
    assert {"up", "down", "doctor"} <= set(listed["Run the servers"])


def test_the_version_is_the_changelogs_newest():
    newest = re.search(r"(?m)^## (\d\S+)", (Path(__file__).parents[3] / "CHANGELOG.md").read_text())[1]
    done = CliRunner().invoke(app, ["--version"])
    assert (done.exit_code, done.output) == (0, f"edgeproof {newest}\n")


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from edgeproof.services.cli.main import app; app(['--help'], standalone_mode=False); "
        "print({'httpx', 'mcp', 'neo4j', 'numpy', 'redis', 'rich', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")
