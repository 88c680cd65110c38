"""Commands that let people and agents in: keys, the web pages and the MCP server."""

import webbrowser
from typing import Annotated

import typer

from edgeproof.client import models
from edgeproof.services.cli.output import Format, FormatOption, say, show
from edgeproof.services.cli.session import connect, local_stack
from edgeproof.services.mcp import command as mcp_command

commands = typer.Typer()


@commands.command()
def keys(
    add: Annotated[str | None, typer.Option(help="Make a key for this person or program.")] = None,
    role: Annotated[models.Role, typer.Option(help="Each role includes those before it.")] = "read",
    revoke: Annotated[str | None, typer.Option(help="A key's id.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """List, make and revoke API keys."""
    client = connect()
    found = [client.add_key(add, role)] if add else [client.revoke_key(revoke)] if revoke else client.keys()
    if not show(found, how, ("id", "name", "role", "revoked", "secret")):
        say("There is only the project's own key, which `edgeproof env` prints.")
    elif add:
        say("Only its hash is stored, so the key cannot be shown again.")


@commands.command("open")
def open_pages() -> None:
    """Open the web pages."""
    connect()
    stack = local_stack()
    address = stack.settings.api_url if stack.remote else stack.connections()["EDGEPROOF_API_URL"]
    print(address)
    say("Sign in with the EDGEPROOF_API_KEY that `edgeproof env` prints, or a key from `edgeproof keys --add NAME`.")
    webbrowser.open(address or "")


@commands.command(help=mcp_command.SUMMARY)
def mcp(
    write: Annotated[bool, typer.Option("--write", help=mcp_command.WRITE)] = False,
    second_reader: Annotated[bool, typer.Option("--second-reader", help=mcp_command.SECOND_READER)] = False,
) -> None:
    from edgeproof.services.mcp.server import create_server

    create_server(connect, write, second_reader).run("stdio")
