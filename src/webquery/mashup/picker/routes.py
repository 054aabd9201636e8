"""The picker's side of the server. The editor keeps the draft, and sends what each step needs."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse

from webquery.errors import LimitError, SourceError, UsageError
from webquery.locate.areas import check_area
from webquery.mashup.live.origins import FRAME_SANDBOX
from webquery.mashup.parts.navigate import TargetPage, load_target, start_url_of
from webquery.mashup.parts.part import in_thread
from webquery.mashup.picker.picks import AreaMatch, Change, PickedPage
from webquery.mashup.picker.record_query import record_query
from webquery.mashup.state import AppState
from webquery.mashup.wacdl.description import Area, Content, Description, InputType, MashupTarget
from webquery.mashup.wacdl.file import parse_description, to_wacdl, write_description
from webquery.server.framing import FRAME_SCRIPT, VIEW_SCRIPT

_ASSETS = {each.name: each for each in (*Path(__file__).with_name("assets").iterdir(), VIEW_SCRIPT)}
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; frame-src 'self' http://*.localhost:*; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-cache",
}
_VIEWS_KEPT = 16


@dataclass(frozen=True, kw_only=True)
class MashupDraft:
    """The editor's description, sent to be saved or previewed."""

    description: Description
    revision: str | None = None
    """A digest of the file as the editor last saw it; None for no file."""


@dataclass(frozen=True, kw_only=True)
class OpenRequest:
    """A request to open a target's start page, or its result for a keyword, in the frame."""

    target: MashupTarget
    keyword: str = ""
    step: Literal["start", "answer"]


@dataclass(frozen=True, kw_only=True)
class FrameSnapshot:
    """The frame's DOM as numbered HTML, and the number of the view that it shows."""

    view: int
    html: str


@dataclass(frozen=True, kw_only=True)
class ClickRequest(FrameSnapshot):
    """A click on the element of this number, and the content that was picked before it."""

    number: int
    previous: Content | None = None


@dataclass(frozen=True, kw_only=True)
class AdjustRequest(FrameSnapshot):
    """A request to change a picked content, for example to widen it."""

    content: Content
    change: Change


@dataclass(frozen=True, kw_only=True)
class SurveyRequest(FrameSnapshot):
    """A request to say what each of these contents matches in the frame."""

    contents: list[Content]


@dataclass(frozen=True, kw_only=True)
class RecordQueryRequest(FrameSnapshot):
    """A request for the `Record` query that reads a picked list."""

    target: MashupTarget
    content: Content


class _Picker:
    """The handlers of the picker's routes, and the pages that are open in its frame."""

    def __init__(self, state: AppState) -> None:
        self._state, self._settings = state, state.settings
        self._views: dict[int, TargetPage] = {}
        self._numbers = count(1)

    def load(self) -> dict[str, object]:
        revision = self.revision()
        description = replace(self._state.saved(), folder=Path())
        file, identity = self._state.path.name, self._state.identity
        return {
            "description": description,
            "revision": revision,
            "file": file,
            "identity": identity,
        }

    def save(self, draft: MashupDraft) -> str | None:
        if draft.revision != self.revision():
            raise HTTPException(409, f"{self._state.path.name} was changed outside this editor")
        write_description(self._validated(draft.description), self._state.path)
        return self.revision()

    def preview(self, draft: MashupDraft) -> None:
        self._state.draft = self._validated(draft.description)

    async def open(self, asked: OpenRequest, request: Request) -> dict[str, object]:
        target = replace(asked.target, contents=())
        if asked.step == "start":
            target = replace(target, input_type=None, input_area=None)
        keyword = asked.keyword if target.input_type else ""
        load = partial(load_target, target, keyword, self._settings, self._state.path.parent)
        target_page = await asyncio.wrap_future(in_thread("picker", load))
        if target_page.page.format != "html":
            raise SourceError(
                f"{target_page.page.url} is {target_page.page.format}, and no page to click in",
                remedy="add it as a query: SELECT * FROM Record r SUCH THAT base = 'URL'",
                code="no-live-part",
            )
        view = next(self._numbers)
        self._views[view] = target_page
        self._views.pop(view - _VIEWS_KEPT, None)
        script = "".join(each.read_text("utf-8") for each in (_ASSETS["shortcut.js"], FRAME_SCRIPT))
        title = target_page.page.title
        name = f"picker-{view % _VIEWS_KEPT}"
        frame = self._state.origins.show(name, target_page, request.url.port or 80, script=script)
        return {"view": view, "frame": frame, "sandbox": FRAME_SANDBOX, "title": title}

    def pick_input(self, click: ClickRequest) -> dict[str, InputType | Area]:
        input_type, area = self._picked_page(click).pick_input(click.number)
        return {"input_type": input_type, "input_area": area}

    def pick_content(self, click: ClickRequest) -> dict[str, Content | bool]:
        content, replaces = self._picked_page(click).pick_content(click.number, click.previous)
        return {"content": content, "replaces": replaces}

    def adjust(self, asked: AdjustRequest) -> Content:
        return self._picked_page(asked).change(asked.content, asked.change)

    def survey(self, asked: SurveyRequest) -> list[AreaMatch]:
        picked = self._picked_page(asked)
        return [picked.survey(each.area, many=each.many) for each in asked.contents]

    def query(self, asked: RecordQueryRequest) -> dict[str, str]:
        picked = self._picked_page(asked)
        if not (items := picked.elements(asked.content)):
            raise UsageError(
                "the list is empty on this page", remedy="try another keyword", code="bad-pick"
            )
        area = asked.content.area.path
        text = record_query(asked.target, area, picked.live, picked.keyword, items, self._settings)
        return {"query": text}

    def _picked_page(self, snapshot: FrameSnapshot) -> PickedPage:
        if len(snapshot.html) > self._settings.max_bytes:
            raise LimitError(
                "the page has grown too large",
                remedy="raise --max-bytes",
                code="max-bytes",
                setting="max_bytes",
            )
        if (view := self._views.get(snapshot.view)) is None:
            raise UsageError("this page is no longer open", remedy="open it again", code="bad-pick")
        return PickedPage(snapshot.html, view.page, view.search, self._settings)

    def _validated(self, description: Description) -> Description:
        """Give the draft as the file would give it, or say which part is unfinished."""
        for target in description.targets:
            name = target.title or target.name
            if target.start_page is not None:
                start_url_of(target, self._state.path.parent)
            if not ((target.query or "").strip() or (target.start_page and target.contents)):
                remedy = "write its query" if target.query is not None else "pick what it shows"
                raise UsageError(
                    f"the part {name} is empty", remedy=f"{remedy}, or remove it", code="bad-mashup"
                )
            for area in filter(None, [target.input_area, *(c.area for c in target.contents)]):
                check_area(area.path, self._settings, area.signature)
        body = to_wacdl(description).encode(errors="xmlcharrefreplace")
        return parse_description(body, self._state.path, self._settings)

    def revision(self) -> str | None:
        path = self._state.path
        return sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _asset(name: str) -> FileResponse:
    if name not in _ASSETS:
        raise HTTPException(404)
    return FileResponse(_ASSETS[name], headers=_HEADERS)


def router(state: AppState) -> APIRouter:
    picker, routes = _Picker(state), APIRouter()
    routes.get("/")(lambda: _asset("editor.html"))
    routes.get("/assets/{name}")(_asset)
    routes.get("/description")(picker.load)
    routes.put("/description")(picker.save)
    routes.get("/revision")(picker.revision)
    routes.post("/preview")(picker.preview)
    routes.post("/open")(picker.open)
    routes.post("/input")(picker.pick_input)
    routes.post("/content")(picker.pick_content)
    routes.post("/adjust")(picker.adjust)
    routes.post("/survey")(picker.survey)
    routes.post("/query")(picker.query)
    return routes
