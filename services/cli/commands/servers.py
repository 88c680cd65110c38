"""Commands for the servers."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from edgeproof.client import ApiError, models
from edgeproof.services.cli.output import Format, FormatOption, say, show
from edgeproof.services.cli.session import announce_upgrade, client_of, connect, local_stack

commands = typer.Typer()
Wait = Annotated[float, typer.Option(min=1, max=600, help="Seconds after which a silent server counts as down.")]
ANSWER_SECONDS = 2.5
"""With the command's own start, this gives an answer within five seconds."""


@commands.command()
def up() -> None:
    """Start the local servers, and return once they are healthy."""
    stack = local_stack()
    stack.up()
    announce_upgrade(client_of(stack))
    connections = stack.connections()
    say(f"Ready. Neo4j: {connections['NEO4J_URI']}  Web pages and API: {connections['EDGEPROOF_API_URL']}")


@commands.command()
def down() -> None:
    """Stop the local servers. The data stays."""
    say("Stopped." if local_stack().down() else "Nothing was running.")


def _process_row(process: models.Process) -> tuple[str, str, str]:
    name, doing = f"{process.role} {process.name}", [f"{one.what} for {one.seconds:g} s" for one in process.doing]
    if not process.alive:
        return name, "silent", f"not heard from for {process.silent_seconds:g} s"
    return name, "working" if doing else "idle", "; ".join(doing)


@commands.command()
def status(how: FormatOption = Format.table, wait: Wait = ANSWER_SECONDS) -> None:
    """Show the servers and the queue. Exits with 1 unless all are ready."""
    from edgeproof.services.stack.home import is_frozen

    stack, ready = local_stack(), False
    rows: list[tuple[str, str, Any]] = []
    if not stack.remote:
        running, ports = stack.home.processes(), stack.home.read("ports")
        for name in ("supervisor", *stack.home.read("plan").get("commands", ())):
            port = f", port {ports[name]}" if name in ports else ""
            if process := running.get(name):
                rows.append((name, "frozen" if is_frozen(process) else "running", f"pid {process.pid}{port}"))
            else:
                rows.append((name, "stopped", ""))
    try:
        if stack.remote or stack.running():
            now = client_of(stack).status(wait=wait)
            ready = now.ready and all(state == "running" for _, state, _ in rows)
            waiting = ", ".join(f"{count} {lane}" for lane, count in now.waiting.items() if count)
            if waiting and now.oldest_claim_seconds:
                waiting += f"; the oldest claim has waited {now.oldest_claim_seconds:g} s"
            rows.append(("graph", "ready" if ready else "not ready", f"{now.claims} claims, {now.documents} documents"))
            rows += [("problem", "found", problem) for problem in now.problems]
            rows.append(("validation", "paused" if now.paused else "on", waiting or "nothing waiting"))
            rows += map(_process_row, now.processes)
            rows += [("upgrade", "running", now.upgrade)] * bool(now.upgrade)
            if now.look_age is not None:
                rows.append(("watcher", "on", f"last looked for new edges {now.look_age:g} s ago"))
            for watch in now.watches:
                swept = "not swept yet" if watch.sweep_age is None else f"last full sweep {watch.sweep_age:g} s ago"
                rows.append((f"watch {watch.type}", "on" if watch.active else "stopped", watch.error or swept))
        else:
            say("Not running. Start with `edgeproof up`.")
    except ApiError as error:
        rows.append(("graph", "not ready", str(error)))
    columns = ("part", "state", "detail")
    show((dict(zip(columns, row, strict=True)) for row in rows), how, columns)
    raise typer.Exit(0 if ready else 1)


@commands.command()
def doctor(how: FormatOption = Format.table, wait: Wait = ANSWER_SECONDS) -> None:
    """Check servers, models and providers, and say how to mend each."""
    from edgeproof.services.stack.doctor import examine

    found = list(examine(wait))
    show(map(vars, found), how, ("check", "ok", "detail", "fix"))
    raise typer.Exit(0 if all(diagnosis.ok for diagnosis in found) else 1)


@commands.command()
def env() -> None:
    """Print the addresses and secrets, as NAME=value lines."""
    stack = local_stack()
    stack.up()
    for name, value in stack.connections().items():
        print(f"{name}={shlex.quote(value)}")


@commands.command()
def worker(
    role: Annotated[
        Literal["all", "model", "io", "sweeper"], typer.Argument(help="`all` is one model worker and one io worker.")
    ] = "all",
) -> None:
    """Work for the project in NEO4J_URI and REDIS_URL, until interrupted."""
    from edgeproof.services.stack.foreground import run_in_foreground

    stack = local_stack()
    # Beside a running local stack, it joins that.
    local = stack.home.read("plan")["environment"] if stack.running() else {}
    roles = ("model", "io") if role == "all" else (role,)
    raise typer.Exit(run_in_foreground(roles, local | dict(os.environ)))


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on.")] = 8000,
) -> None:
    """Run only the API, for the project in NEO4J_URI and REDIS_URL."""
    os.execv(sys.executable, [sys.executable, "-m", "edgeproof.services", "api", "--host", host, "--port", str(port)])


@commands.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")]) -> None:
    """Write the whole local project to a file. The servers restart."""
    from edgeproof.services.stack import backup as backups

    backups.backup(local_stack(), file)
    say(f"Wrote {file}.")


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that `backup` wrote.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before replacing claims or documents.")] = False,
) -> None:
    """Replace the local project with a backup."""
    from edgeproof.services.stack import backup as backups

    now = connect().status()
    if (now.claims or now.documents) and not yes:
        typer.confirm(f"This replaces {now.claims} claims and {now.documents} documents. Go on?", abort=True, err=True)
    backups.restore(local_stack(), file)
    say(f"Restored {file}.")


@commands.command()
def purge(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Take everything of Edgeproof's out of Neo4j, and stop."""
    from edgeproof.services.stack.purge import purge_project

    if not yes:
        typer.confirm("This deletes every claim, document, verdict and ingested edge. Go on?", abort=True, err=True)
    connect().unwatch(["*"], remove=True)
    purge_project(local_stack())
    say("All that Edgeproof added is gone, and its servers are stopped.")
