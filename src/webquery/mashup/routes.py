"""The routes of the mashup's own origin."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse

from webquery.errors import Error
from webquery.mashup import page
from webquery.mashup.assets import asset
from webquery.mashup.parts import cards
from webquery.mashup.parts.cards import Card
from webquery.mashup.parts.part import frame_targets, start_part
from webquery.mashup.snapshot import snapshot
from webquery.mashup.state import AppState
from webquery.mashup.wacdl.description import Description, MashupTarget
from webquery.service.problems import Problem, problem_of

_ASSETS = {"page.css": "text/css"} | dict.fromkeys(
    ("page.js", "grid.js", "placing.js"), "text/javascript"
)
_CSP = "content-security-policy"


def router(state: AppState) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def result_page(request: Request) -> Response:
        try:
            description, keyword = _description_and_keyword(state, request)
        except Error as error:
            problem = problem_of(error)
            html = page.error_page(problem.detail, problem.remedy)
            return HTMLResponse(html, 500, {_CSP: page.POLICY})
        draft = {"draft": "1"} if "draft" in request.query_params else {}
        html = page.mashup_page(
            description,
            {"q": keyword, **draft},
            identity=state.identity,
            # Another site's link must not send its keyword anywhere with the user's cookies.
            runs=request.headers.get("sec-fetch-site", "none") in ("none", "same-origin"),
            editable=state.editable,
        )
        return HTMLResponse(html, headers={_CSP: page.POLICY})

    @routes.get("/parts")
    def parts(request: Request) -> Response:
        """Stream each part's card as it is ready.

        One response carries them all, since a browser opens only six connections to a host.
        """
        description, keyword = _description_and_keyword(state, request)
        targets = _requested_targets(description, request)

        async def lines() -> AsyncIterator[str]:
            pending = [_card(state, t, keyword, request) for t in targets]
            for card in asyncio.as_completed(pending):
                yield json.dumps(asdict(await card)) + "\n"

        return StreamingResponse(lines(), media_type="application/jsonl")

    @routes.get("/part")
    async def part(request: Request) -> Response:
        """One frame's document, for a browser that runs no scripts."""
        description, keyword = await asyncio.to_thread(_description_and_keyword, state, request)
        card = await _card(state, _requested_targets(description, request)[0], keyword, request)
        if card.frame:
            return RedirectResponse(card.frame)
        if card.html:
            html = card.html + cards.footer(card)
        else:
            html = page.error_page(card.error or "", card.remedy)
        policy = f"{cards.STATIC_POLICY}; sandbox {cards.STATIC_SANDBOX}; frame-ancestors 'self'"
        return HTMLResponse(html, 502 if card.error else 200, {_CSP: policy})

    @routes.get("/snapshot")
    def download(request: Request) -> Response:
        html, _ = snapshot(*_description_and_keyword(state, request), state.settings)
        return HTMLResponse(html, headers={"content-disposition": "attachment; filename=page.html"})

    @routes.get("/assets/{name}")
    def static_file(name: str) -> Response:
        if name not in _ASSETS:
            raise Problem(404, "There is no such file")
        return Response(asset(name), media_type=_ASSETS[name])

    return routes


def _description_and_keyword(state: AppState, request: Request) -> tuple[Description, str]:
    description = ("draft" in request.query_params and state.draft) or state.saved()
    keyword = request.query_params.get("q", state.keyword or description.keyword or "")
    return description, keyword.strip()


def _requested_targets(description: Description, request: Request) -> list[MashupTarget]:
    names = request.query_params.getlist("name")
    if targets := [target for target in frame_targets(description) if target.name in names]:
        return targets
    raise Problem(404, "The mashup has no part of this name", "reload the page")


async def _card(state: AppState, target: MashupTarget, keyword: str, request: Request) -> Card:
    html = frame = None
    try:
        part = await asyncio.wrap_future(
            start_part(target, keyword, state.settings, state.path.parent)
        )
        if isinstance(part.content, str):
            html = cards.static_document(part.content)
        else:
            areas = [content.area for content in target.contents]
            port = request.scope["server"][1]
            frame = state.origins.show(target.name, part.content, port, areas=areas)
    except Exception as error:  # noqa: BLE001 (a fault in one part must not end the others)
        return cards.error_card(target.name, error)
    return cards.card_of(target, part, html=html, frame=frame)
