"""The console's page, its files, and the calls that only it makes."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from starlette.exceptions import HTTPException

from webquery.server.console.form_details import run_form_details
from webquery.server.console.listing import routes as listing
from webquery.server.console.matches import run_match_table
from webquery.server.console.outline import Click, run_outline
from webquery.server.console.page import around_result, parameter_names
from webquery.server.console.parquet import run_parquet
from webquery.server.console.plain_result import TABLE_END, problem_html, run_plain
from webquery.server.console.templates import FIRST, TEMPLATES
from webquery.server.framing import VIEW_SCRIPT
from webquery.server.routes.responses import pool_of
from webquery.server.routes.select_call import read_select_request
from webquery.service.problems import Problem

# With Trusted Types required and none allowed, no script can turn text into markup.
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
}
_RESULT_HEADERS = _POLICY | {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_STATIC = Path(__file__).with_name("static")
# A request only picks a key of this table, so its path never reaches the file system.
_FILES = {file.relative_to(_STATIC).as_posix(): file for file in _STATIC.rglob("*.*")}
_FILES["framing/view.js"] = VIEW_SCRIPT
_MOST_FIELDS = 200
_ASK_FOR_VALUES = '<p class="card hint">Fill in the parameters above, and press Run.</p>'

router = APIRouter(include_in_schema=False)
router.include_router(listing.router)


@router.api_route("/", methods=["GET", "HEAD"])
async def console() -> Response:
    """Any site may link here, so it takes nothing from the address and runs nothing."""
    return HTMLResponse("".join(around_result(FIRST.query, {"url": ""})), headers=_POLICY)


@router.api_route("/api", methods=["GET", "HEAD"])
async def api_page() -> Response:
    return HTMLResponse(Path(__file__).with_name("api.html").read_bytes(), headers=_POLICY)


@router.get("/console/{name:path}")
async def static_file(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return Response(_FILES[name].read_bytes(), media_type=_MEDIA_TYPES.get(name.rpartition(".")[2]))


@router.post("/console/outline")
async def outline(
    request: Request, line: int | None = None, tag: str = "", attribute: str = ""
) -> Response:
    click = None if line is None else Click(line, tag, attribute)
    return await _run_on_source(request, run_outline, click)


@router.post("/console/matches")
async def match_table(request: Request) -> Response:
    return await _run_on_source(request, run_match_table)


@router.post("/console/forms")
async def form_details(request: Request) -> Response:
    return await _run_on_source(request, run_form_details)


@router.post("/console/parquet")
async def parquet(request: Request) -> Response:
    body = await pool_of(request).run(run_parquet, await request.body())
    return Response(body, media_type="application/vnd.apache.parquet")


async def _run_on_source(request: Request, job: Callable[..., bytes], *more: object) -> Response:
    selection = await read_select_request(request, {}, "json")
    body = await pool_of(request).run(job, selection, *more)
    return Response(body, media_type="application/json")


@router.post("/")
async def plain_form(request: Request) -> Response:
    async with request.form(max_files=0, max_fields=_MOST_FIELDS) as form:
        fields = {name: str(value) for name, value in form.items()}
    template = TEMPLATES.get(fields.get("template", ""))
    query = template.query if template else fields.get("query", "").replace("\r\n", "\n")
    names = (await asyncio.to_thread(parameter_names, query))[:_MOST_FIELDS]
    parameters = {name: fields.get(f"${name}", "") for name in names}
    before, after = around_result(query, parameters)
    if template or not all(parameters.values()):
        return HTMLResponse(before + _ASK_FOR_VALUES + after, headers=_RESULT_HEADERS)

    pool = pool_of(request)
    pieces = pool.stream(run_plain, query, parameters, pool.limits.max_rows)
    try:
        head = await anext(pieces)
    except Problem as problem:
        page = before + problem_html(problem, query) + after
        return HTMLResponse(page, problem.status, {**problem.headers, **_RESULT_HEADERS})
    body = _streamed(before.encode() + head, pieces, after, query)
    return StreamingResponse(body, media_type="text/html", headers=_RESULT_HEADERS)


async def _streamed(
    head: bytes, pieces: AsyncGenerator[bytes, None], after: str, query: str
) -> AsyncGenerator[bytes | str, None]:
    try:
        async with aclosing(pieces):
            yield head
            async for piece in pieces:
                yield piece
    except Problem as problem:
        yield TABLE_END + problem_html(problem, query)
    yield after
