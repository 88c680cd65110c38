"""Finding Java, Redis and Neo4j, and fetching those that are missing into the user's cache."""

import asyncio
import filecmp
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

from filelock import FileLock
from rich.console import Console

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.inference.files import cache_folder

NEO4J_VERSION = "5.26.30"
GDS_VERSION = "2.13.9"
_NEO4J = [("org.neo4j", "neo4j", NEO4J_VERSION)]
_GDS = [
    ("org.neo4j.gds", artifact, GDS_VERSION)
    for artifact in ("proc", "proc-sysinfo", "opengds-extension", "open-model-catalog", "open-write-services")
]
Artifacts = list[tuple[str, str, str]]


def _pom(artifacts: Artifacts) -> str:
    dependency = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    return f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>edgeproof</groupId><artifactId>neo4j-server</artifactId><version>1</version>
  <dependencies>{"".join(dependency.format(*artifact) for artifact in artifacts)}</dependencies>
</project>
"""


def once(name: str, what: str, fetch: Callable[[Path], None]) -> Path:
    """Return a folder of the cache, filling it with `fetch` the first time.

    The folder is marked when it is complete, so an interrupted fetch starts over.
    """
    folder = cache_folder() / name
    if not (folder / ".complete").exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not (folder / ".complete").exists():
                print(f"Downloading {what} into {folder} (once).", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    fetch(folder)
                except Exception as error:
                    raise UnavailableError(
                        f"Could not download {what}: {str(error)[:600]}\nCheck the connection and run "
                        "the command again, or set NEO4J_URI, REDIS_URL or EDGEPROOF_LLM to a server of your own."
                    ) from error
                (folder / ".complete").touch()
    return folder


def from_conda_forge(name: str, *packages: str) -> Path:
    """Return a cached folder in which these conda-forge packages are installed."""

    async def install(folder: Path) -> None:
        import rattler

        records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, cache_folder() / "packages", show_progress=sys.stderr.isatty())

    return once(name, f"{name} from conda-forge", lambda folder: asyncio.run(install(folder)))


def _java_tools() -> Path:
    return from_conda_forge("java", "openjdk 21.*", "maven 3.*")


def java() -> Path:
    """Return a Java that Neo4j 5 runs on: the machine's if it is 17 or 21, or else a fetched one."""
    if found := shutil.which("java"):
        said = subprocess.run([found, "-version"], capture_output=True, text=True, check=False).stderr
        if re.search(r'version "(17|21)[."]', said):
            return Path(found)
    return _java_tools() / "lib" / "jvm" / "bin" / "java"


def redis_server() -> Path:
    """Return the machine's redis-server, or else a fetched one."""
    found = shutil.which("redis-server")
    return Path(found) if found else from_conda_forge("redis", "redis-server >=7") / "bin" / "redis-server"


def _maven(scratch: Path) -> tuple[str, dict[str, str]]:
    """Return the path of Maven, and the environment to run it in."""
    if found := shutil.which("mvn"):
        return found, dict(os.environ)
    home = _java_tools() / "lib" / "jvm"
    environment = {**os.environ, "JAVA_HOME": str(home)}
    if bundle := os.environ.get("SSL_CERT_FILE"):  # As behind a company's proxy. Java ignores it.
        store, source = scratch / "trusted.p12", files("edgeproof.services.stack") / "Trust.java"
        subprocess.run([home / "bin" / "java", str(source), bundle, store], check=True)
        trust = f"-Djavax.net.ssl.trustStore={store} -Djavax.net.ssl.trustStorePassword=public"
        environment["MAVEN_OPTS"] = f"{environment.get('MAVEN_OPTS', '')} {trust}"
    return str(_java_tools() / "bin" / "mvn"), environment


def _fetch(artifacts: Artifacts, folder: Path) -> None:
    """Download some Maven artifacts and all that they depend on into a folder."""
    with tempfile.TemporaryDirectory() as scratch:
        maven, environment = _maven(Path(scratch))
        environment["MAVEN_OPTS"] = f"-XX:TieredStopAtLevel=1 {environment.get('MAVEN_OPTS', '')}"
        (Path(scratch) / "pom.xml").write_text(_pom(artifacts))
        command = [
            *(maven, "--batch-mode", "--update-snapshots", "--strict-checksums"),
            f"-Dmaven.repo.local={cache_folder() / 'maven'}",
            # Most of the time goes in waiting for a thousand small files. Maven 3.9 also fetches their POMs at once.
            *("-Dmaven.artifact.threads=16", "-Daether.dependencyCollector.impl=bf"),
            "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
            *(f"-DoutputDirectory={folder}", "-DincludeScope=runtime"),
        ]
        errors, count = [], 0
        with (
            subprocess.Popen(
                command, cwd=scratch, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            ) as run,
            Console(stderr=True).status("Neo4j") as status,
        ):
            for line in run.stdout or ():
                count += "Downloaded from" in line
                status.update(f"Neo4j: {count} of about 1,000 files")
                if not line.startswith(("[INFO]", "[WARNING]")):
                    errors.append(line.strip())
        if run.returncode:
            raise UnavailableError(errors[0] if errors else f"Maven ended with status {run.returncode}")
    shutil.rmtree(cache_folder() / "maven", ignore_errors=True)


def neo4j_libraries() -> Path:
    """Return the folder of Neo4j's jars, fetching them the first time.

    Neo4j is GPL-3.0. It is downloaded as its makers publish it, and runs as its own process.
    """
    return once(f"neo4j-{NEO4J_VERSION}", f"Neo4j {NEO4J_VERSION} from Maven Central (130 MB)", partial(_fetch, _NEO4J))


def gds_libraries() -> Path:
    """Return the folder of the open Graph Data Science plugin, which is also GPL-3.0.

    It holds only the jars that Neo4j itself lacks.
    """

    def fetch(folder: Path) -> None:
        _fetch(_NEO4J + _GDS, folder)
        # Group ids are not in the file names, so a jar is Neo4j's only if its content is the same.
        for jar in neo4j_libraries().glob("*.jar"):
            if (folder / jar.name).exists() and filecmp.cmp(jar, folder / jar.name, shallow=False):
                (folder / jar.name).unlink()

    neo4j_libraries()
    return once(f"gds-{GDS_VERSION}", f"Graph Data Science {GDS_VERSION} from Maven Central", fetch)


if __name__ == "__main__":  # scripts/demo runs this while the packages are being installed.
    neo4j_libraries()
    redis_server()
    java()
