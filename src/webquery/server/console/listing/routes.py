"""The calls of the Get rows tab, and the frame in which it shows a page."""

from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from webquery.jobs.get.query import Wanted
from webquery.server.console.listing.archives import archive_folder, archive_in
from webquery.server.console.listing.draft import QueryDraft, ShownColumn, run_rewrite
from webquery.server.console.listing.first_page import FirstPage
from webquery.server.console.listing.page_copy import run_copy, run_pictures
from webquery.server.console.listing.picking import (
    ClickInPage,
    ListInPage,
    run_click,
    run_marks,
    run_spare_fields,
)
from webquery.server.console.listing.reading import Rereading, run_again, run_listing
from webquery.server.framing import FRAME_SCRIPT
from webquery.server.routes.responses import pool_of
from webquery.server.routes.sql import lines_response

# It is inline, since a request from a frame with no origin would be refused as another site's.
_SCRIPT = f"function startPicker() {{\n{FRAME_SCRIPT.read_text('utf-8')}}}\n" + Path(
    __file__
).with_name("frame.js").read_text("utf-8")
_DIGEST = b64encode(sha256(_SCRIPT.encode()).digest()).decode()
_FRAME_POLICY = {
    "Content-Security-Policy": "sandbox allow-scripts; default-src 'none'; "
    f"script-src 'sha256-{_DIGEST}'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
    "X-DNS-Prefetch-Control": "off",
}


class _Archived(BaseModel):
    archive: str = Field(min_length=32)


class _ListingCall(_Archived):
    url: str
    search: str | None = None
    details: bool = False
    number: int | None = None
    like: dict[str, str] = {}


class _RowsCall(_Archived):
    asked: Rereading


class _RewriteCall(BaseModel):
    draft: QueryDraft
    columns: list[ShownColumn]


class _PicturesCall(BaseModel):
    page: str
    pictures: list[str]


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[dict[str, Path]]:
    async with archive_folder() as folder:
        yield {"archives": folder}


router = APIRouter(prefix="/console/listing", include_in_schema=False, lifespan=_lifespan)


@router.get("/frame")
async def frame() -> Response:
    return HTMLResponse(f"<!doctype html><script>{_SCRIPT}</script>", headers=_FRAME_POLICY)


@router.post("/find")
async def find(request: Request, call: _ListingCall) -> Response:
    wanted = Wanted(**call.model_dump(exclude={"archive"}))
    archive = archive_in(request.state.archives, call.archive)
    return lines_response(request, run_listing, wanted, archive, pool_of(request).limits)


@router.post("/rows")
async def rows(request: Request, call: _RowsCall) -> Response:
    archive = archive_in(request.state.archives, call.archive)
    max_rows = pool_of(request).limits.max_rows
    return lines_response(request, run_again, call.asked, archive, max_rows)


@router.post("/rewrite")
async def rewrite(request: Request, call: _RewriteCall) -> QueryDraft:
    return await pool_of(request).run(run_rewrite, call.draft, call.columns)


@router.post("/copy")
async def copy(request: Request, page: FirstPage) -> dict[str, Any]:
    return await pool_of(request).run(run_copy, page)


@router.post("/pictures")
async def pictures(request: Request, call: _PicturesCall) -> list[str | None]:
    return await pool_of(request).run(run_pictures, call.page, call.pictures)


@router.post("/marks")
async def marks(request: Request, asked: ListInPage) -> dict[str, Any]:
    return await pool_of(request).run(run_marks, asked)


@router.post("/fields")
async def fields(request: Request, asked: ListInPage) -> list[dict[str, Any]]:
    return await pool_of(request).run(run_spare_fields, asked)


@router.post("/click")
async def click(request: Request, asked: ClickInPage) -> dict[str, Any]:
    return await pool_of(request).run(run_click, asked)
