"""Keeping every call shorter than an agent's client waits: a slow one sends progress, and then returns as a job."""

import asyncio
import time
import uuid
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent

from edgeproof.services.mcp.results import as_json

ANSWER_SECONDS = 45.0
"""Every call returns within this. Most clients give up at 60 s."""
WAIT_SHARE = 0.85
"""The share of that for which a tool waits on a project's job. The rest is left for fetching its results."""
PROGRESS_SECONDS = 2.0
KEPT = 100
"""The most calls whose results wait to be fetched. Beyond that, the oldest is forgotten."""
FETCHING_TOOL = "job_result"


@dataclass
class Call:
    """One call of a tool. The tool's thread sets `doing`, and the server sends it on as progress."""

    wait_until: float
    doing: str = "Waiting for the project."

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.wait_until - time.monotonic())


CALL: ContextVar[Call] = ContextVar("call")


def unfinished(job_id: str) -> dict[str, str]:
    """Return the fields that tell an agent how to get the rest of a result."""
    return {"job": job_id, "unfinished": f"Job {job_id} is running. Call {FETCHING_TOOL} with it to wait longer."}


class PromptServer(MCPServer):
    """A server that leaves a slow tool running, and answers with a job that `FETCHING_TOOL` takes."""

    def __init__(self, name: str, instructions: str) -> None:
        super().__init__(name, instructions=instructions, log_level="WARNING")
        self._left_running: dict[str, tuple[Call, asyncio.Task[Any]]] = {}

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None) -> Any:
        started = time.monotonic()
        if name == FETCHING_TOOL and (job_id := str(arguments.get("job"))) in self._left_running:
            call, task = self._left_running[job_id]
        else:
            job_id, call = f"call-{uuid.uuid4().hex[:12]}", Call(started + ANSWER_SECONDS * WAIT_SHARE)
            token = CALL.set(call)
            task = asyncio.create_task(super().call_tool(name, arguments, context))
            CALL.reset(token)
            # An error that nobody fetches must not be logged as one that was overlooked.
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        while (left := started + ANSWER_SECONDS - time.monotonic()) > 0:
            await asyncio.wait([task], timeout=min(left, PROGRESS_SECONDS))
            if task.done():
                self._left_running.pop(job_id, None)
                return task.result()
            if context:  # Progress must rise each time, and a count of claims may stand still.
                await context.report_progress(time.monotonic() - started, None, call.doing)
        self._left_running[job_id] = call, task
        if len(self._left_running) > KEPT:
            del self._left_running[next(iter(self._left_running))]
        return CallToolResult(content=[TextContent(type="text", text=as_json(unfinished(job_id)))])
