"""The `edgeproof` command: its global options, its help, and how it reports errors."""

import gc
import io
import os
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command_name

from edgeproof.client import ApiError, __version__
from edgeproof.services.cli import access
from edgeproof.services.cli.commands import (
    demo,
    evaluate,
    extract,
    inputs,
    operate,
    protocols,
    rankings,
    reading,
    report,
    results,
    review,
    scores,
    servers,
    transfer,
    watch,
)

JOBS = {
    "Try it": (demo,),
    "Add documents and check claims": (inputs,),
    "Read papers into results": (reading,),
    "Review the trials on a question": (protocols,),
    "Extract claims, and resolve their names": (extract,),
    "Validate a live graph": (watch, report),
    "Read verdicts": (results,),
    "Rank by evidence": (rankings,),
    "Review": (review,),
    "Measure accuracy": (evaluate, scores),
    "Export and import": (transfer,),
    "Let in people and agents": (access,),
    "Follow jobs": (operate,),
    "Run the servers": (servers,),
}
"""The headings of `--help`, each with the modules whose commands it lists."""


def command_names(commands: typer.Typer) -> list[str]:
    """Return the names of a module's commands and groups of commands, as they are typed."""
    single = [
        one.name or get_command_name(getattr(one.callback, "__name__", "")) for one in commands.registered_commands
    ]
    return single + [str(group.name) for group in commands.registered_groups]


class _GroupedByJob(TyperGroup):
    """The `edgeproof` command, whose help lists the commands under the headings of JOBS."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, self.commands))
        for heading, modules in JOBS.items():
            names = [name for module in modules for name in command_names(module.commands)]
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(widest), self.commands[name].get_short_help_str(200)) for name in names]
                )


app = typer.Typer(
    cls=_GroupedByJob,
    help="Which edges of your knowledge graph to believe, and why.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in chain.from_iterable(JOBS.values()):
    app.add_typer(module.commands)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"edgeproof {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    home: Annotated[Path | None, typer.Option(file_okay=False, help="The project's folder.")] = None,
    settings: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A TOML file of settings.")] = None,
    pairs: Annotated[
        list[str] | None, typer.Option("--set", help="NAME=value, over the file and the environment.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version, and stop.")
    ] = False,
) -> None:
    os.environ.update(
        {f"EDGEPROOF_{name}": str(path) for name, path in (("HOME", home), ("SETTINGS", settings)) if path}
    )
    if pairs:
        from edgeproof.services.settings import Settings, variable

        for name, equals, value in (pair.partition("=") for pair in pairs):
            if not equals or (name := name.lower().removeprefix("edgeproof_")) not in Settings.model_fields:
                raise typer.BadParameter(f"--set takes NAME=value, and {name} is no setting.")
            os.environ[variable(name)] = value


def main() -> None:
    """Run the command. An error that the user can act on is printed as one message, with no traceback."""
    from edgeproof.core.domain.errors import EdgeproofError

    gc.freeze()  # What was imported lives as long as the command, and need not be searched for garbage.
    # httpx imports its own command line, with Rich and Pygments, unless that fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except (ApiError, EdgeproofError) as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"Error: {error.filename or ''}: {error.strerror}")
