"""POST /sql."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import Receive, Scope, Send

from webquery.server.middleware.refusals import refusal
from webquery.server.routes.responses import openapi_responses, pool_of
from webquery.service.problems import Problem
from webquery.service.querying import line, run_sql

_MEDIA_TYPE = "application/x-ndjson"
_HEADERS = [
    (b"content-type", _MEDIA_TYPE.encode()),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # nginx is to pass each row on at once.
]
_LINES = (
    'JSON Lines, as found: `{"columns": [...]}`, then `{"row": [...]}` for each row, then '
    '`{"report": {...}}` or `{"error": {...}}`. A response without its last line was cut off. '
    "The report's schema is `SqlReport`; its `verdict` comes too late for a header."
)

router = APIRouter()


class SqlCall(BaseModel):
    """A query and its parameters."""

    model_config = ConfigDict(extra="forbid", strict=True)

    query: str = Field(examples=["SELECT 6 * 7 AS answer"])
    params: dict[str, Any] | list[Any] | None = Field(
        None, description="An object for `$name`, or an array for `$1` and `?`."
    )
    progress: bool = Field(
        False,
        description='Add a `{"types": [...]}` line, and `{"progress": {...}}` lines while it runs.',
    )


@router.post(
    "/sql",
    operation_id="sql",
    summary="Run SQL over the web",
    response_class=Response,
    responses=openapi_responses(_LINES, _MEDIA_TYPE, has_headers=False),
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": SqlCall.model_json_schema()}},
        }
    },
)
async def sql(request: Request) -> Response:
    # Read as JSON whatever its type, which `curl -d` gives as that of a form.
    call = SqlCall.model_validate_json((await request.body()).removeprefix(b"\xef\xbb\xbf"))
    max_rows = pool_of(request).limits.max_rows
    return lines_response(request, run_sql, call.query, call.params, max_rows, call.progress)


@router.post("/console/stop/{name}", include_in_schema=False)
async def stop(request: Request, name: str) -> Response:
    """Have a call that reports its progress end with the rows of the pages that have arrived."""
    return JSONResponse({"found": pool_of(request).ask_to_stop(name)})


def lines_response(request: Request, job: Callable[..., None], *arguments: Any) -> Response:
    """Stream a job's lines. Its name for `stop`, which no other caller can guess, is a header."""
    name = secrets.token_urlsafe()
    return _LinesResponse(pool_of(request).stream(job, *arguments, name=name), name)


class _LinesResponse(Response):
    """A streamed response that ends its job when the caller leaves, even with nothing to send."""

    def __init__(self, pieces: AsyncGenerator[bytes, None], name: str) -> None:
        super().__init__()
        self._pieces = pieces
        self._headers_sent = [*_HEADERS, (b"webquery-call", name.encode())]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with asyncio.TaskGroup() as tasks:
            responding = tasks.create_task(self._respond(scope, receive, send))
            disconnecting = tasks.create_task(_disconnect(receive))
            responding.add_done_callback(lambda _: disconnecting.cancel())
            disconnecting.add_done_callback(lambda _: responding.cancel())

    async def _respond(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun, last = False, b""
        try:
            async with aclosing(self._pieces) as pieces:
                async for piece in pieces:
                    if not has_begun:
                        has_begun = True
                        head = {"status": 200, "headers": self._headers_sent}
                        await send({"type": "http.response.start", **head})
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
        except Problem as problem:
            if not has_begun:
                # With `error` in it, this is also the last line that a reader of lines expects.
                return await refusal(problem, error=problem.to_dict())(scope, receive, send)
            last = line("error", problem.to_dict())
        return await send({"type": "http.response.body", "body": last})


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        continue
