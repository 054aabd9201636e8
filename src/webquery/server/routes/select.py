"""/select, and /processor.xq, which is the same with UniQue's defaults."""

import re
from typing import Any

from fastapi import APIRouter, Request, Response

from webquery.server.routes.responses import openapi_responses, pool_of, response_of
from webquery.server.routes.select_call import (
    FORM,
    JSON,
    MULTIPART,
    SelectCall,
    read_select_request,
)
from webquery.service.selecting import Output, run_select

_MEDIA_TYPES: dict[Output, str] = {"xml": "application/xml", "json": JSON, "text": "text/plain"}
_UNIQUE_DEFAULTS = {"format": "json", "header": "absent", "separator": ",", "quote": '"'}
_RANGE = re.compile(r"([\w*+.-]+/[\w*+.-]+)(?:[^,]*?;\s*q=([01](?:\.\d*)?))?")

router = APIRouter()


def _accepted(accept: str) -> Output:
    """Give the format that `Accept` names with the most weight, the earlier one in a tie."""
    outputs = {media_type: output for output, media_type in _MEDIA_TYPES.items()}
    outputs["text/xml"] = outputs["*/*"] = "xml"
    offers = [
        (float(q or 1), name != "*/*", outputs[name])
        for name, q in _RANGE.findall(accept[:500].lower())
        if name in outputs and float(q or 1)
    ]
    return max(offers, key=lambda offer: offer[:2])[2] if offers else "xml"


def _add(path: str, name: str, summary: str, defaults: dict[str, str]) -> None:
    async def select(request: Request) -> Response:
        selection = await read_select_request(
            request, defaults, _accepted(request.headers.get("accept", ""))
        )
        pool = pool_of(request)
        result = await pool.run(run_select, selection, pool.limits.max_rows)
        response = response_of(result, _MEDIA_TYPES[selection.output])
        response.headers["Vary"] = "Accept"
        return response

    schema = _schema(defaults)
    parameters = [
        {"name": field, "in": "query", "required": field in schema["required"], "schema": rules}
        for field, rules in schema["properties"].items()
    ]
    content = {media_type: {"schema": schema} for media_type in (FORM, MULTIPART, JSON)}
    for method, inputs in (
        ("GET", {"parameters": parameters}),
        ("POST", {"requestBody": {"required": True, "content": content}}),
    ):
        router.add_api_route(
            path,
            select,
            methods=[method],
            operation_id=f"{method.lower()}_{name}",
            summary=summary,
            description=schema["description"],
            response_class=Response,
            responses=openapi_responses("The selected items.", *_MEDIA_TYPES.values()),
            openapi_extra=inputs,
        )
    router.add_api_route(path, select, methods=["HEAD"], include_in_schema=False)


def _schema(defaults: dict[str, str]) -> dict[str, Any]:
    """A URL has no way to say null, so each field keeps its first type alone."""
    schema = SelectCall.model_json_schema()
    for name, rules in schema["properties"].items():
        rules |= rules.pop("anyOf", [{}])[0]
        if (default := defaults.get(name, rules.pop("default", None))) is not None:
            rules["default"] = default
    return schema


_add("/select", "select", "Pick parts of one source, detecting its format", {})
_add("/processor.xq", "processor", "Pick parts of one source, as UniQue does", _UNIQUE_DEFAULTS)
