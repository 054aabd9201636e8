"""Keep a tab's cookies and its session's alike: servers set the one, and scripts the other."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.sessions import Cookie, Jar, cookie_changes

if TYPE_CHECKING:
    from playwright._impl._api_structures import SetCookieParam


class CookieMirror:
    """Copies cookies between a tab's browser context and a session of the fetcher."""

    def __init__(self, context: BrowserContext, fetcher: DirectFetcher) -> None:
        self._context = context
        self._fetcher = fetcher
        self._in_tab: Jar = {}
        self._in_session: Jar = {}
        self._lock = asyncio.Lock()

    async def exchange(self, session: int) -> None:
        """Carry what has changed on either side to the other."""
        async with self._lock:
            in_tab = await self._tab_cookies()
            by_scripts = cookie_changes(self._in_tab, in_tab)
            by_servers = cookie_changes(self._in_session, self._session_cookies(session))
            self._fetcher.set_cookies(session, (by_scripts | by_servers).values())
            self._in_session = self._session_cookies(session)
            for cookie in by_servers.values():
                with suppress(PlaywrightError):  # One that Chromium refuses is still sent.
                    await self._context.add_cookies([_for_chromium(cookie)])
            self._in_tab = await self._tab_cookies() if by_servers else in_tab

    def _session_cookies(self, session: int) -> Jar:
        now = time.time()
        return {c[:3]: c for c in self._fetcher.cookies(session) if not 0 < c.expires < now}

    async def _tab_cookies(self) -> Jar:
        cookies = [
            Cookie(
                c["domain"],
                c["path"],
                c["name"],
                c["value"],
                c["secure"],
                c["httpOnly"],
                max(0, int(c["expires"])),
            )
            for c in await self._context.cookies()
        ]
        return {cookie[:3]: cookie for cookie in cookies}


def _for_chromium(cookie: Cookie) -> "SetCookieParam":
    return {
        "domain": cookie.domain,
        "path": cookie.path,
        "name": cookie.name,
        "value": cookie.value,
        "secure": cookie.secure,
        "httpOnly": cookie.http_only,
        "expires": cookie.expires or -1,
    }
