"""The origins on which live parts run.

Each is `NAME-hash.localhost`. Browsers send such names to this machine, and take each for a site
of its own, so that parts share no cookie, storage or process with the page or with each other.
"""

import re
import threading
from collections.abc import Sequence
from hashlib import sha256

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from webquery.errors import Error, SourceError
from webquery.mashup.live.proxy import LivePage, Proxy, sandbox_of, site_of
from webquery.mashup.parts.navigate import TargetPage
from webquery.mashup.wacdl.description import Area
from webquery.server.framing.locality import is_local
from webquery.server.middleware.origins import host_name
from webquery.server.middleware.refusals import refusal
from webquery.service.problems import Problem, problem_of
from webquery.settings.fields import Settings

FRAME_SANDBOX = (
    "allow-scripts allow-same-origin allow-forms allow-popups allow-popups-to-escape-sandbox"
)
"""Allows everything except navigating the top page, dialogs and downloads."""


class PartOrigins:
    """The ASGI app that serves the live parts, with one origin and one proxy for each."""

    def __init__(self, identity: str, settings: Settings) -> None:
        """A part keeps its origin, and so its storage, as long as `identity` stays the same."""
        self._identity = identity
        self._settings = settings
        self._proxies: dict[str, Proxy] = {}
        self._lock = threading.Lock()

    def show(
        self,
        name: str,
        target_page: TargetPage,
        port: int,
        script: str = "",
        areas: Sequence[Area] = (),
    ) -> str:
        """Give the URL at which a frame opens this page. `script` runs before the page's own."""
        page = target_page.page
        if page.format != "html":
            raise SourceError(
                f"{page.url} is no HTML page, so it cannot be a live part",
                remedy="show it with a static ContentType, or with a Query",
                code="no-live-part",
            )
        if sandbox_of(page.headers):
            raise SourceError(
                f"{page.url} is sandboxed by its site, so it cannot be a live part",
                remedy="show it with a static ContentType",
                code="no-live-part",
            )
        label = re.sub(r"[^a-z0-9]+", "-", name.lower())[:30].strip("-") or "part"
        digest = sha256(repr((self._identity, name, site_of(page))).encode()).hexdigest()
        host = f"{label}-{digest[:10]}.localhost"
        live = LivePage(target_page, tuple(areas), script)
        with self._lock:
            if host not in self._proxies:
                self._proxies[host] = Proxy(live, self._settings)
            return f"http://{host}:{port}{self._proxies[host].entry_path(live)}"

    def has(self, scope: Scope) -> bool:
        return scope["type"] == "http" and _host(scope) in self._proxies

    def close(self) -> None:
        for proxy in self._proxies.values():
            proxy.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        proxy = self._proxies[_host(scope)]
        try:
            response: Response = await proxy.respond(Request(scope, receive))
        except (Problem, Error) as error:
            response = refusal(problem_of(error))
        response.headers.append("content-security-policy", _policy(proxy.site, scope["server"][1]))
        response.headers["cross-origin-resource-policy"] = "same-origin"
        await response(scope, receive, send)


def _host(scope: Scope) -> str:
    return host_name(Request(scope).headers.get("host", "")) or ""


def _policy(site: str, port: int) -> str:
    """Give the Content-Security-Policy of a part's origin.

    Browsers let a page on localhost reach this machine's other servers, and a public site must not
    gain that through us. Those servers speak plain HTTP, so such a page may use only HTTPS.
    """
    others = "*" if is_local(site) else "https: wss:"
    return (
        f"default-src 'self' {others} data: blob: 'unsafe-inline' 'unsafe-eval'; "
        f"frame-ancestors 'self' http://127.0.0.1:{port} http://localhost:{port}; "
        f"sandbox {FRAME_SANDBOX}" + ("" if is_local(site) else "; form-action 'self' https:")
    )
