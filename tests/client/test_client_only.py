"""The package in client-only/, which has the client, the adapters and the MCP server without the rest."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import anyio
import mcp
import pytest
from packaging.requirements import Requirement

from tests.claims import triple

ROOT = Path(__file__).parents[2]
PACKAGE = tomllib.loads((ROOT / "client-only" / "pyproject.toml").read_text())
PUBLIC = "edgeproof.client, edgeproof.client.langchain, edgeproof.services.mcp.command, edgeproof.services.mcp.server"
LARGEST_MB = 60


def test_it_lists_every_module_that_it_imports():
    script = f"import sys, {PUBLIC}; print(*(n for n, m in sys.modules.items() if not hasattr(m, '__path__')))"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    listed = PACKAGE["tool"]["setuptools"]
    ours = {name for name in imported if name.startswith("edgeproof.")} - set(listed["py-modules"])
    assert {name for name in ours if name.rpartition(".")[0] not in listed["packages"]} == set()
    assert {name.partition(".")[0] for name in imported} & {"fastapi", "neo4j", "pandas", "rapidfuzz", "scipy"} == set()


def test_it_takes_the_versions_that_the_whole_product_takes():
    whole = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    extras = [one for group in PACKAGE["project"]["optional-dependencies"].values() for one in group]
    own = [Requirement(one).name for one in {*PACKAGE["project"]["dependencies"], *extras} - set(whole)]
    assert own == ["langchain-core"]  # The whole product has it through langchain.


def installed(folder, extra):
    """Returns the programs' folder of a new environment that has the package with this extra, built from a copy."""
    source, programs = folder / "source", folder / "environment" / "bin"
    for name in ("client-only", "client", "core", "services"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("weights", "build", "__pycache__"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python", "install", "--quiet", "--no-compile"]
    wanted = ["--constraint", ROOT / "constraints.txt", f"{source / 'client-only'}[{extra}]"]
    subprocess.run([*pip, *wanted], check=True)
    size = sum(file.stat().st_size for file in (programs.parent / "lib").rglob("*") if file.is_file()) / 1e6
    assert size < LARGEST_MB
    return programs


@pytest.fixture
def address(stack, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    stack.write(triple("Orsolya Brendt", "birthPlace", "Sopron", passage="Orsolya Brendt was born in Sopron."))
    return {name: stack.env[name] for name in ("EDGEPROOF_API_URL", "EDGEPROOF_API_KEY")}


@pytest.mark.slow
def test_the_mcp_server_is_small_and_serves_a_project_that_runs_elsewhere(address, tmp_path):
    command = mcp.StdioServerParameters(command=str(installed(tmp_path, "mcp") / "edgeproof-mcp"), env=address)

    async def converse():
        async with mcp.Client(command) as agent:
            return await agent.call_tool("check_claims", {"claims": [triple("Orsolya Brendt", "birthPlace", "Sopron")]})

    (claim,) = json.loads(anyio.run(converse).content[0].text)["claims"]
    assert claim["in_graph"]["verdict"] == "supported"


@pytest.mark.slow
def test_the_retriever_is_small_and_reads_a_project_that_runs_elsewhere(address, tmp_path):
    script = (
        "from edgeproof.client import Client; from edgeproof.client.langchain import SupportedClaims; "
        "print(SupportedClaims(client=Client()).invoke('Where was Orsolya Brendt born?')[0].page_content)"
    )
    python = installed(tmp_path, "langchain") / "python"
    assert "born in Sopron" in subprocess.check_output([python, "-c", script], env=address, text=True)
