"""What the routes share: the pool, the headers that tell of gaps, and the errors' description."""

import json
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel, Field

from webquery.server.middleware.refusals import MEDIA_TYPE
from webquery.service.pool import WorkerPool
from webquery.service.selecting import SelectResult

OWN_HEADERS = {
    "Webquery-Complete": "`true`, or `false` if the result has gaps.",
    "Webquery-Gaps": "The first gaps, if any, as a JSON array of `kind`, `code` and `detail`.",
    "Webquery-Language": "The language in which a query ran: `uql`, `xpath` or `xquery`.",
}
_ERROR_STATUSES = {
    400: "The request, its query or its inline data is wrong.",
    401: "The token is missing or wrong.",
    403: "The source is not public, or a page of another origin asked.",
    413: "The body is larger than `--max-request`.",
    414: "The URL is longer than `--max-request`.",
    422: "The work went past a limit, which `remedy` names.",
    502: "The source fails to load or cannot be read.",
    503: "The server is busy or stopping; see `Retry-After`.",
}
# A proxy has 4 KB for the whole head of a response.
_GAPS_SHOWN, _ROOM_FOR_GAPS, _LONGEST_DETAIL = 5, 2500, 400


class ProblemDetails(BaseModel):
    """The body of an error response (RFC 9457)."""

    type: str
    title: str
    status: int
    code: str = Field(description="A stable name for the cause, for programs to test.")
    detail: str = Field(description="The cause.")
    remedy: str = ""
    setting: str = Field("", description="The setting that the remedy concerns, if any.")
    span: dict[str, int] = Field({}, description="`start` and `end` in the query, in code points.")


def pool_of(request: Request) -> WorkerPool:
    pool: WorkerPool = request.app.state.pool
    return pool


def response_of(result: SelectResult, media_type: str) -> Response:
    headers = {"Webquery-Complete": "false" if result.gaps else "true"}
    shown = [
        {"kind": gap.kind, "code": gap.code, "detail": gap.detail[:_LONGEST_DETAIL]}
        for gap in result.gaps[:_GAPS_SHOWN]
    ]
    while len(shown) > 1 and len(json.dumps(shown)) > _ROOM_FOR_GAPS:
        shown.pop()
    if shown:
        headers["Webquery-Gaps"] = json.dumps(shown)
    if result.language:
        headers["Webquery-Language"] = result.language
    return Response(result.body, headers=headers, media_type=f"{media_type}; charset=utf-8")


def openapi_responses(
    description: str, *media_types: str, has_headers: bool = True
) -> dict[int | str, dict[str, Any]]:
    """Describe a route's responses for OpenAPI."""
    headers = {
        name: {"description": meaning, "schema": {"type": "string"}}
        for name, meaning in OWN_HEADERS.items()
        if has_headers
    }
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    problem = {MEDIA_TYPE: {"schema": ProblemDetails.model_json_schema()}}
    responses: dict[int | str, dict[str, Any]] = {
        200: {"description": description, "content": content, "headers": headers}
    }
    for status, meaning in _ERROR_STATUSES.items():
        responses[status] = {"description": meaning, "content": problem}
    return responses
