"""Fetch the pictures and style sheets of a page that is shown away from its site."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf
from time import monotonic

from webquery import urls
from webquery.documents.headers import parse_content_type
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Request, Response
from webquery.report.ledger import Ledger
from webquery.server.framing.locality import leads_inward
from webquery.settings.fields import Settings

# Pages that load pictures late keep a placeholder in `src`.
PICTURE_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "src")

_MAX_BYTES = 2_000_000
_TIMEOUT_SECONDS = 10.0


def resource_fetcher(settings: Settings, ledger: Ledger) -> DirectFetcher:
    """Give a fetcher that waits for no large or slow resource."""
    timeout, max_bytes = (
        min(settings.timeout, _TIMEOUT_SECONDS),
        min(settings.max_bytes, _MAX_BYTES),
    )
    return DirectFetcher(replace(settings, timeout=timeout, max_bytes=max_bytes), ledger)


def fetch_resources(
    fetcher: DirectFetcher, page: str, wanted: Iterable[str], seconds: float = inf
) -> Iterator[Response]:
    """Yield those resources of the page at this URL that load within `seconds`."""
    until = monotonic() + seconds
    for url in wanted:
        if not leads_inward(page, url):
            fetcher.submit(Request(url, headers=_headers(page, url), page=False))
    while fetcher.pending and monotonic() < until:
        yield from (each for each in fetcher.poll(0.2) if isinstance(each, Response) and each.body)


def picture_as_url(response: Response) -> str | None:
    media_type = parse_content_type(response.headers.get("content-type", ""))[0]
    if not media_type.startswith("image/"):
        return None
    return f"data:{media_type};base64,{b64encode(response.body or b'').decode()}"


def _headers(page: str, resource: str) -> tuple[tuple[str, str], ...]:
    """Give the headers that a browser would send. Our own servers refuse cross-site requests."""
    if not urls.is_web(page):
        return ()
    site = "same-origin" if urls.origin(page) == urls.origin(resource) else "cross-site"
    return ("Referer", f"{urls.origin(page)}/"), ("Sec-Fetch-Site", site)
