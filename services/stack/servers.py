"""Configuring the local Neo4j and Redis."""

import subprocess
import sys
from pathlib import Path
from typing import IO

from edgeproof.core.domain.errors import EdgeproofError
from edgeproof.core.inference.runtime import cores
from edgeproof.services.settings import Settings
from edgeproof.services.stack import programs
from edgeproof.services.stack.home import Home, write_private

_SHRINKS_AT_REST = (
    "-XX:G1PeriodicGCInterval=30000",
    "-XX:MinHeapFreeRatio=20",
    "-XX:MaxHeapFreeRatio=40",
)
"""After 30 s with no collection, Java makes one and gives back the heap that it does not need."""


def _java(*options: str, plugins: Path | None = None) -> list[str]:
    opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
    path = ":".join(f"{folder}/*" for folder in (programs.neo4j_libraries(), plugins) if folder)
    return [str(programs.java()), *opens, *options, "-Dfile.encoding=UTF-8", "-cp", path]


def _for_this_machine() -> list[str]:
    """Return the options of Java that depend on the machine."""
    options = ["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []
    if cores() <= 2:
        # The optimising compiler would take one of the two cores for minutes, and doubles Neo4j's cost meanwhile.
        options += ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"]
    return options


def neo4j_admin(home: Home, *arguments: str, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None) -> None:
    """Run Neo4j's admin tool. Its arguments go through a private file, since others can read a command line."""
    folder = home.folder / "neo4j"
    write_private(listed := folder / "arguments", "\n".join(["org.neo4j.cli.AdminTool", *arguments]))
    try:
        run = subprocess.run(
            [*_java("-Xmx512m", "-XX:TieredStopAtLevel=1"), f"@{listed}"],
            env={"NEO4J_HOME": str(folder), "NEO4J_CONF": str(folder / "conf")},
            stdin=stdin,
            stdout=stdout or subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
    finally:
        listed.unlink()
    if run.returncode:
        raise EdgeproofError(
            f"Neo4j's {' '.join(arguments[:2])} failed: {run.stderr.decode(errors='replace')[-500:].strip()}"
        )


def neo4j_command(home: Home, settings: Settings, port: int) -> list[str]:
    """Write Neo4j's configuration and first password, and return the command that runs it."""
    folder = home.folder / "neo4j"
    folder.mkdir(mode=0o700, exist_ok=True)
    for name in ("conf", "import"):
        (folder / name).mkdir(exist_ok=True)
    options = {
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.listen_address": f"127.0.0.1:{port}",
        "server.bolt.advertised_address": f"127.0.0.1:{port}",
        "server.http.enabled": "false",
        "server.https.enabled": "false",
        "server.directories.import": "import",  # Unset, LOAD CSV could read any file.
        "server.memory.pagecache.size": settings.neo4j_page_cache,
        "dbms.security.auth_enabled": "true",
        "dbms.usage_report.enabled": "false",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "256M size",
        "db.checkpoint": "volume",  # Bounds the time that recovery takes after a crash.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # Otherwise every stop waits 5 s for nothing.
        "internal.cypher.use_parameter_size": "false",  # Otherwise each size of list or text has its own plan made.
    }
    if plugins := programs.gds_libraries() if settings.gds else None:
        options |= {"server.directories.plugins": str(plugins), "dbms.security.procedures.unrestricted": "gds.*"}
    options |= settings.neo4j_options
    write_private(folder / "conf" / "neo4j.conf", "".join(f"{name}={value}\n" for name, value in options.items()))
    if not (folder / "data" / "dbms" / "auth.ini").exists():
        neo4j_admin(home, "dbms", "set-initial-password", home.secret("neo4j"))
    memory = (f"-Xmx{settings.neo4j_heap}", "-XX:+ExitOnOutOfMemoryError", *_SHRINKS_AT_REST)
    return [
        *_java(*memory, *_for_this_machine(), plugins=plugins),
        "org.neo4j.server.CommunityEntryPoint",
        *(f"--home-dir={folder}", f"--config-dir={folder / 'conf'}", "--console-mode"),
    ]


def redis_command(home: Home, port: int) -> list[str]:
    """Write Redis's configuration, and return the command that runs it.

    Redis keeps nothing on disk, since all that it holds can be made again from Neo4j.
    """
    options = f'bind 127.0.0.1\nport {port}\nrequirepass {home.secret("redis")}\nsave ""\n'
    write_private(file := home.folder / "redis.conf", options)
    return [str(programs.redis_server()), str(file)]
