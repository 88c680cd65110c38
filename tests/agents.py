"""Calling the MCP server's tools, as an agent does."""

import json

import anyio
import mcp

from edgeproof.client import Client
from edgeproof.services.mcp.server import create_server


def call(stack, tool, write=False, second_reader=False, **arguments):
    """A tool's result as JSON, or its error's text."""

    def connect():
        return Client(stack.env["EDGEPROOF_API_URL"], stack.env["EDGEPROOF_API_KEY"])

    async def run():
        async with mcp.Client(create_server(connect, write, second_reader)) as agent:
            return await agent.call_tool(tool, arguments)

    result = anyio.run(run)
    return result.content[0].text if result.is_error else json.loads(result.content[0].text)
