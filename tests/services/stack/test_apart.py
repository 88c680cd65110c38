"""Workers as on a second machine: they know two addresses, and neither side may open the other's files."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests import every_job, stacks
from tests.stacks import eventually

WORKERS = ("model", "io", "sweeper")
GUARD = """import os, sys

def refuse(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and isinstance(path := arguments[0], (str, bytes, os.PathLike)):
        if os.path.abspath(os.fsdecode(path)).startswith({0!r}):
            raise FileNotFoundError(f"{{path}} is on the other machine")

sys.addaudithook(refuse)
"""


def machine(folder, other):
    """Returns the environment of a machine whose files are all in `folder`, and whose Python cannot open `other`."""
    for name in ("site", "tmp"):
        (folder / name).mkdir(parents=True)
    (folder / "site" / "sitecustomize.py").write_text(GUARD.format(str(other)))
    path = os.pathsep.join(filter(None, (str(folder / "site"), os.environ.get("PYTHONPATH"))))
    return {"PYTHONPATH": path, "TMPDIR": str(folder / "tmp")}


@pytest.mark.slow
def test_every_kind_of_job_is_done_by_workers_that_share_no_folder_with_the_servers(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    with stacks.running(first / "home", **machine(first, second)) as stack, ExitStack() as workers:
        plan = stack.home.read("plan")
        stack.home.write("plan", plan | {"commands": {n: c for n, c in plan["commands"].items() if n not in WORKERS}})
        for name in WORKERS:
            stack.home.processes()[name].terminate()
        eventually(lambda: stack.home.processes().keys().isdisjoint(WORKERS))
        addresses = {name: plan["environment"][name] for name in ("NEO4J_URI", "NEO4J_PASSWORD", "REDIS_URL")}
        elsewhere = machine(second, first) | {"HOME": str(second), "EDGEPROOF_CACHE": str(second / "cache")}
        environment = stacks.Stack(second / "home", **addresses, **elsewhere).environment
        listing = subprocess.run(
            [sys.executable, "-c", f"open({str(first / 'home' / 'plan.json')!r})"], env=environment, capture_output=True
        )
        assert b"on the other machine" in listing.stderr
        for role in ("all", "sweeper"):
            worker = subprocess.Popen([stacks.COMMAND, "worker", role], env=environment, cwd=second)
            workers.enter_context(worker)
            workers.callback(worker.terminate)
        found = every_job.run(stack, first)
        assert stack.home.processes().keys().isdisjoint(WORKERS)
    assert found == {
        "ingest": {"Bergen": "supported", "Lima": "refuted"},
        "gate": "supported",
        "watch": "supported",
        "documents": 2,
        "read": True,
        "extract": True,
        "correction": ["study"],
        "protocol": ("decreases", 2),
        "train": True,
        "export": True,
    }
    assert not (second / "home").exists()
