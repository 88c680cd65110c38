"""The product as people get it without a clone: in a new environment, outside the checkout."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests import stacks

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
ENVIRONMENT = {name: value for name, value in stacks.Stack.inherited.items() if name != "PYTHONPATH"}
pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


def wheel(folder):
    """Builds the wheel from a copy of the tracked files, so that nothing of an earlier build gets into it."""
    for name in subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]:
        (copy := folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, copy)
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, folder / "source"], env=ENVIRONMENT, check=True)
    shutil.rmtree(folder / "source")
    (built,) = folder.glob("*.whl")
    return built


def git_url(_):
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    return f"git+{ROOT.as_uri()}@{commit}"


def install(source, folder):
    """Returns the programs' folder of a new environment that has the product and all that it asks for.

    Where `scripts/install` has put PyTorch's CPU build in the base Python, that one is used and not 5 GB of CUDA.
    """
    programs = folder / "environment" / "bin"
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", programs.parent], check=True
    )
    pins = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("torch==")]
    (folder / "constraints.txt").write_text("\n".join(pins))
    wanted = ["--no-compile", "--constraint", folder / "constraints.txt", source(folder)]
    subprocess.run([*PIP, "--python", programs / "python", "install", *wanted], env=ENVIRONMENT, check=True)
    return programs


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folders = {source: tmp_path_factory.mktemp(source.__name__) for source in (wheel, git_url)}
    with ThreadPoolExecutor() as pool:
        yield dict(zip(folders, pool.map(install, folders, folders.values()), strict=True))
    for folder in folders.values():
        shutil.rmtree(folder)


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs(installed, source, tmp_path):
    environment = stacks.Stack(tmp_path / "home").environment
    environment.pop("PYTHONPATH", None)

    def run(program, *arguments):
        command = [installed[source] / program, *arguments]
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    where = run("python", "-c", "import edgeproof.gnn; print(edgeproof.gnn.__file__)")
    assert Path(where.strip()).is_relative_to(installed[source].parent)
    try:
        shown = run("edgeproof", "demo")
    finally:
        run("edgeproof", "down")
    assert all(words in shown for words in ("How sure are we?", "supported", "LDL cholesterol", "published figures"))
