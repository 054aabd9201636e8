"""--cache: serve requests from stored responses where allowed, and revalidate stale ones."""

import time
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from webquery.fetch.exchange import Exchange, HttpRequest, HttpResponse, TransportError
from webquery.fetch.http.content_coding import decode
from webquery.fetch.policy.robots_rules import USER_AGENT
from webquery.fetch.transports.base import Transport
from webquery.fetch.transports.cache import resuming
from webquery.fetch.transports.cache.freshness import (
    conditions,
    directives,
    is_fresh,
    may_store,
    posted,
    refreshed,
)
from webquery.fetch.transports.cache.store import CacheEntry, CacheKey, CacheStore
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.urls import host_and_port, resolve, without_fragment

# A request with one of these headers has its own copy or its own caching rule.
_BYPASSING = ("if-", "range", "cache-control", "pragma")
_IN_KEY = {("User-Agent", USER_AGENT): ("User-Agent", "webquery/0.1")}
"""Our own name stands in a key as it first did, so that a new version finds the pages again."""


class _Miss(NamedTuple):
    request: HttpRequest
    key: CacheKey | None
    stale: HttpResponse | None
    requested_at: float


class Cache:
    """A `Transport` that keeps the responses of another one on disk."""

    def __init__(self, inner: Transport, folder: str, settings: Settings, ledger: Ledger) -> None:
        self._inner = inner
        self._store = CacheStore(folder, ledger, settings.cache_size)
        self._settings = settings
        self._ledger = ledger
        self._crawl = None
        if ledger.task and not settings.confinement:
            self._crawl = resuming.ResumableCrawl(self._store, ledger.task, settings)
        self._hits: list[Exchange] = []
        self._misses: dict[HttpRequest, _Miss] = {}

    def send(self, request: HttpRequest) -> None:
        key = self._key(request)
        entry = key and self._store.get(key)
        if (
            key
            and self._crawl
            and (response := self._crawl.earlier_response(request, key.url_digest, entry))
        ):
            self._ledger.add(resuming.NOTE)
            self._hits.append((request, response))
            return
        sent, stale = request, None
        if key and entry and request.is_served_by(entry.response):
            if self._is_usable(entry):
                self._ledger.add(
                    "Some responses came from the cache, with no request to the server."
                )
                self._hits.append((request, entry.response))
                self._store.note_use(key)
                return
            # On a POST, a validator would ask for a 412 (RFC 9110, section 13.1.2).
            may_revalidate = entry.response.status == 200 and request.method == "GET"
            if may_revalidate and (validators := conditions(entry.response.headers)):
                sent, stale = replace(request, headers=request.headers + validators), entry.response
        self._misses[sent] = _Miss(request, key, stale, time.time())
        self._inner.send(sent)

    def receive(self, timeout: float) -> list[Exchange]:
        ended, self._hits = self._hits, []
        for sent, result in self._inner.receive(0.0 if ended else timeout):
            miss = self._misses.pop(sent)
            if not miss.request.is_repeatable:
                self._invalidate(miss.request, result)
            elif miss.key and isinstance(result, HttpResponse):
                result = self._keep(miss, miss.key, result)
            ended.append((miss.request, result))
        return ended

    def close(self) -> None:
        self._inner.close()
        if self._crawl and self._ledger.finished:
            self._crawl.finish()
        self._store.shrink()
        self._store.close()

    def _key(self, request: HttpRequest) -> CacheKey | None:
        """Give the key, which holds every header whatever Vary says, since sites forget it."""
        headers = request.headers + request.credentials
        is_read = request.is_repeatable and request.method != "HEAD"
        if not is_read or any(name.lower().startswith(_BYPASSING) for name, _ in headers):
            return None
        host = host_and_port(request.url)[0]
        cookies = sorted(cookie[:4] for cookie in request.session.cookies() if cookie.goes_to(host))
        guard = None
        if confinement := self._settings.confinement:
            if cookies or request.credentials:
                return None  # A server's callers share only what anyone could fetch.
            guard = (confinement.allow_all_private, sorted(confinement.private_hosts))
        # Sessions that branched off with one cookie differ in what the server keeps under it.
        history = [step[:3] for step in request.history] if cookies else []
        named = sorted(_IN_KEY.get(header, header) for header in headers)
        variant = ascii((named, cookies, history, guard)) + posted(request)
        return CacheKey(_url_digest(request.url), sha256(variant.encode()).digest())

    def _is_usable(self, entry: CacheEntry) -> bool:
        now, max_age = time.time(), self._settings.max_age
        if max_age is None:
            return is_fresh(entry.response.headers, entry.requested_at, now)
        return 0 <= now - entry.requested_at < max_age

    def _keep(self, miss: _Miss, key: CacheKey, response: HttpResponse) -> HttpResponse:
        if response.status == 304 and miss.stale:
            headers = refreshed(miss.stale.headers, response.headers)
            response = HttpResponse(miss.stale.status, headers, miss.stale.body)
        private = self._settings.confinement and "private" in directives(response.headers)
        # If the session's cookies changed meanwhile, we cannot tell which ones were sent.
        is_shared = may_store(response) and not private and self._key(miss.request) == key
        if not is_shared and response.status < 500:
            self._store.remove(key)
        if (is_shared or self._crawl) and _decodes(response, miss.request.max_bytes):
            entry = CacheEntry(response, miss.requested_at)
            if is_shared:
                self._store.put(key, entry)
            if self._crawl and (not is_shared or miss.request.session.cookies()):
                self._crawl.keep(miss.request, key.url_digest, entry)
        return response

    def _invalidate(self, request: HttpRequest, result: HttpResponse | TransportError) -> None:
        """RFC 9111, section 4.4: a POST may have changed its own page, and the one it leads to."""
        self._store.remove_url(_url_digest(request.url))
        location = isinstance(result, HttpResponse) and result.headers.get("location")
        if location and (target := resolve(location, request.url)):
            self._store.remove_url(_url_digest(without_fragment(target)))


def _url_digest(url: str) -> bytes:
    return sha256(url.encode()).digest()


def _decodes(response: HttpResponse, max_bytes: int) -> bool:
    coding = response.headers.get("content-encoding", "")
    try:
        return decode(response.body or b"", coding, max_bytes).finished
    except ValueError:
        return False
