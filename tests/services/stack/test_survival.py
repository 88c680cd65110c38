import os
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.graph.database import Database
from edgeproof.services.settings import Settings
from edgeproof.services.stack import backup as backups
from edgeproof.services.stack import control
from tests import faults, kills, stacks
from tests.claims import edges, triple
from tests.stacks import eventually


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A stack that these tests may break. Two commands start it at once, past a stale pid and a taken port."""
    stack = stacks.Stack(tmp_path_factory.mktemp("home"), **faults.SETTINGS)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        stack.taken = taken.getsockname()[1]
        stack.home.write("ports", {"neo4j": stack.taken, "api": stack.taken})
        stack.home.write("processes", {"supervisor": [os.getpid(), 1.0]})
        try:
            with ThreadPoolExecutor(2) as pool:
                stack.said = [done.stderr for done in pool.map(stack.run, ["up", "up"])]
            stack.connect()
            yield stack
        finally:
            stack.run("down")


def test_two_commands_start_one_stack_on_loopback_with_private_secrets(own):
    assert sum("Starting the servers" in said for said in own.said) == 1
    assert own.taken not in own.home.read("ports").values()
    processes = own.home.processes().values()
    listening = {c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"}
    assert listening
    assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
    for name in ("secrets.json", "plan.json", "redis.conf"):
        assert stat.S_IMODE((own.home.folder / name).stat().st_mode) == 0o600
    lines = " ".join(word for process in processes for word in process.cmdline())
    assert not any(secret in lines for secret in own.home.read("secrets").values())


def test_a_shell_that_has_taken_in_env_still_means_the_local_servers(own):
    assert "servers" not in own.run("up", **own.env).stderr


def test_killing_every_process_loses_and_doubles_nothing(own, tmp_path):
    found, rounds, killed = faults.disturbed(own, tmp_path, 6)
    expected = faults.undisturbed(own, tmp_path, rounds)
    assert sorted(one.name for one in killed if one.in_flight) == sorted(kills.VICTIMS)
    assert {row["r"]["verdict"] for row in expected["edges"]} >= {"supported", "refuted"}
    assert [len(reading["corrections"]) for reading in expected["readings"]] == [2] * rounds
    assert "confirmed" in {row.get("state") for row in expected["review"]}
    assert len(expected["provenance"]) == len(expected["edges"]) == 14 * rounds + 2
    assert any("Sleep was also recorded. 2.0" in way for row in expected["provenance"] for way in row["paths"])
    assert found == expected


@pytest.mark.slow
def test_a_backup_restores_the_project_and_a_bad_one_changes_nothing(own, tmp_path):
    own.write(triple("kept", "near", "shore"))
    own.run("backup", backup := tmp_path / "project.dump")
    own.write(triple("later", "near", "shore"))
    (bad := tmp_path / "bad.dump").write_bytes(backup.read_bytes()[:2000])
    assert "unchanged" in own.run("restore", bad, "--yes", status=1).stderr
    assert len(edges(own, "later")) == 1
    with closing(Database(*(own.env[f"NEO4J_{name}"] for name in ("URI", "USERNAME", "PASSWORD")))) as elsewhere:
        later = elsewhere.version()
        own.run("restore", backup, "--yes")
        # A worker on another machine goes on, though the database has gone back.
        assert faults.persistently(elsewhere.version, (UnavailableError,)) != later
    own.driver.close()
    own.connect()
    assert (edges(own, "kept")[0]["verdict"], edges(own, "later")) == ("unverified", [])


@pytest.mark.slow
def test_a_backup_is_kept_and_named_when_the_servers_do_not_start_again(own, tmp_path, monkeypatch):
    def start(*_):
        raise UnavailableError("neo4j does not start.")

    monkeypatch.setattr(control.Stack, "start", start)
    monkeypatch.setattr(control.Stack, "up", lambda _: None)
    with pytest.raises(UnavailableError, match=r"project\.dump is a complete backup.*neo4j does not start"):
        backups.backup(control.Stack(Settings.model_construct(home=own.home.folder)), tmp_path / "project.dump")
    monkeypatch.undo()
    assert [file.name for file in tmp_path.iterdir()] == ["project.dump"]
    own.run("restore", tmp_path / "project.dump", "--yes")


def test_down_also_ends_what_a_killed_supervisor_left(own):
    processes = own.home.processes()
    processes.pop("supervisor").kill()
    own.run("down")
    eventually(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes.values()))
    assert "Not running" in own.run("status", status=1).stderr


@pytest.mark.slow
def test_the_users_own_servers_are_used_and_left_as_they_were(stack, bare_server, theirs, tmp_path):
    uri, password = bare_server
    redis_url = stack.home.read("plan")["environment"]["REDIS_URL"]
    settings = {"NEO4J_URI": uri.replace("bolt:", "neo4j:"), "NEO4J_DATABASE": "neo4j", "REDIS_URL": redis_url}
    wrong = stacks.Stack(tmp_path, **settings, NEO4J_PASSWORD="wrong")
    assert "refused the username or password" in wrong.run("up", status=1).stderr
    theirs("CREATE (:Entity {name: 'sage'})-[:near {mine: true}]->(:Place {name: 'wall'})")
    everything = "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN labels(n), properties(n), properties(r) ORDER BY n.name"
    before = theirs(everything), theirs("SHOW INDEXES YIELD name")
    with stacks.running(tmp_path, **settings, NEO4J_PASSWORD=password) as guest:
        assert guest.home.processes().keys().isdisjoint({"neo4j", "redis"})
        guest.run("watch", "near")
        guest.write(triple("sage", "near", "path"))
        eventually(lambda: len(theirs("MATCH ()-[r:near {verdict: 'unverified'}]->() RETURN r.claim_id")) == 2)
        guest.run("purge", "--yes")
    assert (theirs(everything), theirs("SHOW INDEXES YIELD name")) == before


def test_bad_settings_are_named(tmp_path):
    stack = stacks.Stack(tmp_path)
    assert "EDGEPROOF_LLM: write each as provider:model" in stack.run("up", status=1, EDGEPROOF_LLM="gemma").stderr
    assert "rag needs a chat model" in stack.run("up", status=1, EDGEPROOF_METHOD="rag").stderr
