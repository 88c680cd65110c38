"""What docker-compose.yml has Neo4j's container run, tried on the local Neo4j's programs."""

import os
import shlex
import subprocess
from pathlib import Path

import neo4j
import pytest
import yaml

from edgeproof.services.settings import Settings
from edgeproof.services.stack.home import Home
from edgeproof.services.stack.servers import neo4j_command
from tests.stacks import eventually

PASSWORD = "-up/down/$HOME 'n' \"true\""


@pytest.mark.slow
def test_neo4j_starts_with_a_password_that_has_slashes_and_other_punctuation(tmp_path):
    service = yaml.safe_load((Path(__file__).parents[3] / "docker-compose.yml").read_text())["services"]["neo4j"]
    (variable,) = (name for name, value in service["environment"].items() if "NEO4J_PASSWORD" in value)
    home = Home(tmp_path / "home")
    home.create()
    port, folder = home.claim_ports()["neo4j"], home.folder / "neo4j"
    server = neo4j_command(home, Settings.model_construct(), port)
    (folder / "data" / "dbms" / "auth.ini").unlink()
    admin = shlex.join([*server[: server.index("-cp") + 2], "org.neo4j.cli.AdminTool"])
    for name, line in {"neo4j": shlex.join(server), "neo4j-admin": f'{admin} "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\nexec {line}\n")
        (tmp_path / name).chmod(0o700)
    environment = os.environ | {"NEO4J_HOME": str(folder), "NEO4J_CONF": str(folder / "conf"), variable: PASSWORD}
    environment["PATH"] = f"{tmp_path}:{environment['PATH']}"
    command = [word.replace("$$", "$") for word in service["command"]]
    with home.log("neo4j").open("wb") as log, subprocess.Popen(command, env=environment, stdout=log) as running:
        try:
            eventually(lambda: running.poll() is not None or b"Started." in home.log("neo4j").read_bytes(), 180)
            with neo4j.GraphDatabase.driver(f"bolt://127.0.0.1:{port}", auth=("neo4j", PASSWORD)) as driver:
                assert driver.execute_query("RETURN 7 AS days").records[0]["days"] == 7
        finally:
            running.kill()
