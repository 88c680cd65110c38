"""The `edgeproof-mcp` command: the MCP server of a project that is already running. It needs only the client."""

import argparse
import sys
from importlib.util import find_spec

from edgeproof.client import Client

SUMMARY = "Serve agents over MCP, on standard input and output."
WRITE = "Also offer tools that store claims and documents."
SECOND_READER = "Also offer tools that read a protocol's open cells."


def main() -> None:
    parser = argparse.ArgumentParser(
        description=SUMMARY, epilog="Name the project with EDGEPROOF_API_URL and EDGEPROOF_API_KEY, or EDGEPROOF_HOME."
    )
    parser.add_argument("--write", action="store_true", help=WRITE)
    parser.add_argument("--second-reader", action="store_true", help=SECOND_READER)
    options = parser.parse_args()
    if not find_spec("mcp"):
        sys.exit('Error: The package mcp is missing. Install the client with its extra: "./client-only[mcp]".')
    from edgeproof.services.mcp.server import create_server

    create_server(Client, options.write, options.second_reader).run("stdio")
