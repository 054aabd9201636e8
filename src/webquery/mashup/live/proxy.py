"""The reverse proxy on one live part's origin. It leads to one site, and nowhere else."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass
from secrets import token_urlsafe

from starlette.requests import Request as FrameRequest
from starlette.responses import JSONResponse, RedirectResponse
from starlette.responses import Response as FrameResponse

from webquery import urls
from webquery.browser.relay import Relay
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Failure, Request, Response
from webquery.mashup.assets import asset, browser_script
from webquery.mashup.live.cookies import SharedCookies
from webquery.mashup.live.hiding import first_guesses, locate_areas
from webquery.mashup.live.injection import injected
from webquery.mashup.parts.navigate import TargetPage
from webquery.mashup.wacdl.description import Area
from webquery.report.ledger import Ledger
from webquery.service.problems import Problem
from webquery.settings.fields import Settings
from webquery.sources import page_of, with_limits

_LOCATE = "/.webquery/locate"
_STORAGE = "/.webquery/storage"
_TICKET = re.compile(r"[?&]webquery-ticket=([\w-]+)$")
_TICKETS_KEPT = 8
_DROPPED_REQUEST_HEADERS = re.compile(
    r"host|cookie|connection|keep-alive|te|upgrade.*|content-length|transfer-encoding"
    r"|accept-encoding|user-agent|origin|referer|expect|proxy-.*|sec-.*"
)
_KEPT_RESPONSE_HEADERS = re.compile(
    r"content-(type|language|range|disposition)|accept-ranges|etag|last-modified|cache-control"
    r"|expires|vary|retry-after|x-(?!frame-options|xss-protection).*|hx-.*"
)
_FRAMES = ("iframe", "frame")


@dataclass(frozen=True, slots=True)
class LivePage:
    """A page that is to run in a live part's frame, and what to show of it."""

    target_page: TargetPage
    areas: tuple[Area, ...]
    """The areas to show. If there are none, the whole page shows."""
    script: str
    """Runs before the page's own scripts."""


def site_of(page: Page) -> str:
    """Give the URL that the `/` of a part's origin stands for."""
    return page.root or urls.origin(page.url) + "/"


def sandbox_of(headers: Mapping[str, str]) -> str | None:
    """Give the CSP `sandbox` directive of a response, if it denies the content its origin."""
    for directive in re.split("[;,]", headers.get("content-security-policy", "").lower()):
        if directive.split()[:1] == ["sandbox"] and "allow-same-origin" not in directive:
            return " ".join(directive.split())
    return None


class Proxy:
    """The reverse proxy from one part's origin to its site.

    It may be made in any thread, but responds only in the server's.
    """

    def __init__(self, first: LivePage, settings: Settings) -> None:
        self.site = site_of(first.target_page.page)
        self._settings = settings
        self._options = with_limits(ReadOptions(), settings)
        self._ledger = Ledger()
        self._relay = Relay(DirectFetcher(settings, self._ledger))
        host = urls.host_and_port(self.site)[0] if urls.is_web(self.site) else ""
        self._cookies = SharedCookies(self._relay.fetcher, host)
        self._tickets: dict[str, LivePage] = {}
        self._current = first
        self._stored = "{}"

    def entry_path(self, live: LivePage) -> str:
        """Give a path with a ticket, which lets a frame on another origin open this page."""
        ticket = token_urlsafe(16)
        self._tickets = dict([*self._tickets.items(), (ticket, live)][-_TICKETS_KEPT:])
        path, mark, fragment = self._entry_url(live).removeprefix(self.site).partition("#")
        return f"/{path}{'&' if '?' in path else '?'}webquery-ticket={ticket}{mark}{fragment}"

    def close(self) -> None:
        self._relay.fetcher.close()

    async def respond(self, incoming: FrameRequest) -> FrameResponse:
        path, query = incoming.scope["raw_path"].decode("latin-1"), incoming.url.query
        target = f"{path}?{query}" if query else path
        url = self._site_url(_TICKET.sub("", target))
        if incoming.headers.get("sec-fetch-dest") == "document" and urls.is_web(url):
            return RedirectResponse(url)  # A link opened in a new tab goes to the real site.
        if ticket := _TICKET.search(target):
            if live := self._tickets.get(ticket[1]):
                return await self._enter(incoming, url, live)
            raise Problem(403, "This part is no longer on show", "reload the mashup")
        if incoming.headers.get("sec-fetch-site") != "same-origin":
            raise Problem(403, "Only the part itself may use its origin", "open the mashup's page")
        if "service-worker" in incoming.headers:
            raise Problem(403, "A part cannot have a service worker")
        if path == _LOCATE and incoming.method == "POST":
            return await self._locate(incoming)
        if path == _STORAGE and incoming.method == "PUT":
            self._stored = (await incoming.body()).decode(errors="replace")
            return FrameResponse(status_code=204)
        self._cookies.update_jar(incoming.headers.get("cookie", ""))
        return await self._forward(incoming, url, self._current, entering=False)

    def _site_url(self, target: str) -> str:
        url = urls.resolve(self.site + target[1:]) if target.startswith("/") else None
        if url is None or not url.startswith(self.site):
            raise Problem(403, "A part's origin leads only to its own site")
        return url

    def _entry_url(self, live: LivePage) -> str:
        target_page = live.target_page
        is_start = target_page.page.url == urls.without_fragment(target_page.entrance)
        return target_page.entrance if is_start or self._replays(live) else target_page.page.url

    def _replays(self, live: LivePage) -> bool:
        """Tell whether the frame must repeat the gestures that entered the keyword in Chromium."""
        return bool(live.target_page.gestures) and live.target_page.entrance.startswith(self.site)

    async def _enter(self, incoming: FrameRequest, url: str, live: LivePage) -> FrameResponse:
        self._current, target_page = live, live.target_page
        self._relay.fetcher.trust(target_page.start)
        self._relay.fetcher.set_cookies(0, target_page.cookies)
        self._cookies.reset(incoming.headers.get("cookie", ""))
        if target_page.rendered:
            return await self._forward(incoming, url, live, entering=True)
        return await self._document(target_page.page, 200, live, entering=True)

    async def _locate(self, incoming: FrameRequest) -> FrameResponse:
        headers = {"content-type": "text/html; charset=utf-8"}
        url = self._ledger.secrets.mask(incoming.query_params.get("url", self.site))
        page = Page(url, await incoming.body(), headers, options=self._options)
        areas, search = self._current.areas, self._current.target_page.search
        return JSONResponse(
            await asyncio.to_thread(locate_areas, page, areas, search, self._settings)
        )

    async def _forward(
        self, incoming: FrameRequest, url: str, live: LivePage, *, entering: bool
    ) -> FrameResponse:
        is_frame = entering or incoming.headers.get("sec-fetch-dest") in _FRAMES
        body = None if incoming.method in ("GET", "HEAD") else await incoming.body()
        headers = self._headers(incoming, is_frame=is_frame)
        request = Request(url, incoming.method, body, headers, follow=False, page=False)
        outcome = await self._relay.fetch(request)
        if isinstance(outcome, Failure):
            error = outcome.error(self._ledger.secrets)
            raise Problem(
                outcome.status or 502,
                error.cause,
                error.remedy,
                code=error.code,
                setting=error.setting,
            )
        if is_frame and not 300 <= outcome.status < 400 and not sandbox_of(outcome.headers):
            page = page_of(outcome, self._options)
            if page.format == "html":
                return await self._document(page, outcome.status, live, entering=entering)
        return self._with_cookies(self._passed_through(outcome))

    def _headers(self, incoming: FrameRequest, *, is_frame: bool) -> tuple[tuple[str, str], ...]:
        headers = [
            (name, value)
            for name, value in incoming.headers.items()
            if not _DROPPED_REQUEST_HEADERS.fullmatch(name)
            and not (is_frame and name.startswith("if-"))
        ]
        own = f"http://{incoming.headers['host']}/"
        if "origin" in incoming.headers:
            headers.append(("Origin", self.site.removesuffix("/")))
        if (referer := incoming.headers.get("referer", "")).startswith(own):
            headers.append(("Referer", self.site + _TICKET.sub("", referer).removeprefix(own)))
        return tuple(headers)

    def _passed_through(self, response: Response) -> FrameResponse:
        headers = {n: v for n, v in response.headers.items() if _KEPT_RESPONSE_HEADERS.fullmatch(n)}
        if location := urls.resolve(response.headers.get("location") or "//", response.url):
            is_own = location.startswith(self.site)
            path = "/" + location.removeprefix(self.site).lstrip("/")
            headers["location"] = path if is_own else location
        if sandbox := sandbox_of(response.headers):
            headers["content-security-policy"] = sandbox
        body = response.body or b""
        if headers.get("content-type", "").startswith("text/css"):
            body = body.replace(self.site.encode(), b"/")  # Fonts load only from the own origin.
        plain = {name: value for name, value in headers.items() if value.isascii()}
        return FrameResponse(body, response.status, plain)

    async def _document(
        self, page: Page, status: int, live: LivePage, *, entering: bool
    ) -> FrameResponse:
        gestures = live.target_page.gestures if entering and self._replays(live) else ()

        def prepare() -> tuple[bytes, str]:
            config = {
                "site": self.site,
                "locate": _LOCATE,
                "storage": _STORAGE,
                "stored": self._stored,
                "guesses": first_guesses(page, live.areas, live.target_page.search, self._settings),
                "gestures": [(g.kind, g.target, g.value) for g in gestures],
            }
            scripts = [asset("part.js"), asset("storage.js")]
            scripts += [browser_script(), asset("gestures.js")] if gestures else []
            scripts += [asset("hiding.js")] if live.areas else []
            scripts.append(live.script)
            return injected(page, self.site, config, scripts, hides=bool(live.areas))

        body, charset = await asyncio.to_thread(prepare)
        headers = {"content-type": f"text/html; charset={charset}", "cache-control": "no-store"}
        return self._with_cookies(FrameResponse(body, status, headers))

    def _with_cookies(self, response: FrameResponse) -> FrameResponse:
        for cookie in self._cookies.set_cookie_headers():
            response.headers.append("set-cookie", cookie)
        return response
