"""`edgeproof`."""

import io
import os
import sys

import typer

from edgeproof.services.cli import demo, evaluate, inputs, operate, results, servers, watch

app = typer.Typer(
    help="Which edges of your knowledge graph to believe, and why.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (demo, inputs, results, watch, evaluate, operate, servers):
    app.add_typer(module.commands)


def main() -> None:
    from edgeproof.client import ApiError
    from edgeproof.core.errors import EdgeproofError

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
