"""Where a listing goes on."""

import re
from collections.abc import Iterator, Mapping

from turbohtml import Element

from webquery.documents.page import Page
from webquery.errors import Error
from webquery.navigation.api.names import NEXT_URL, URL
from webquery.navigation.pagination.more_links import end_of_countdown
from webquery.navigation.pagination.next_links import NextPage, next_in_html
from webquery.navigation.pagination.numbered_pagers import numbered_pager
from webquery.navigation.pagination.page_numbers import leads_back, position_of
from webquery.navigation.pagination.pager_markup import followable
from webquery.navigation.pagination.url_formats import in_format_of, still_as_html
from webquery.report.entries import Gap

# RFC 8288, section 3.
_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*+)')
_LINK_PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^;\s]*))')
_AFFIX = re.compile(r"^.*-(?=next)|[-_]")
"""What a header's name has beyond a JSON key's: `X-Pagination-Next-Url` is `nexturl`."""


def next_url(page: Page) -> str | None:
    """The URL of the listing's next page, which is never this page or the listing's start."""
    return _next_page(page).url


def unfollowed(page: Page) -> Gap | None:
    """A gap, where the page shows that its listing goes on and `next_url` has no URL."""
    url, reason, control = _next_page(page)
    reason = reason or (None if url else _more_in_data(page))
    if control is not None:
        return Gap(
            "needs-browser",
            page.url,
            f"[next] stops here, as {reason}; use --browser",
            code="needs-browser",
            setting="browser",
        )
    return (
        Gap("truncated", page.url, f"[next] stops here, but {reason}", code="pager-not-followed")
        if reason
        else None
    )


def onward_of(page: Page) -> str | bool:
    """The URL of the next page or, without one, whether the page shows that there is more."""
    url, reason, _ = _next_page(page)
    return url or bool(reason or _more_in_data(page))


def scripted_next(page: Page) -> Element | None:
    """The control that a browser would press, where no URL leads to the next page."""
    return _next_page(page).control


def _next_page(page: Page) -> NextPage:
    found = page.once(_shown_next)
    if found.url is None:
        return found
    in_same_format = still_as_html if page.model == "html" else in_format_of
    return found._replace(url=in_same_format(page.url, found.url))


def _shown_next(page: Page) -> NextPage:
    for raw in _next_in_headers(page.headers):
        if (url := followable(raw, page)) and not leads_back(page.url, url):
            return NextPage(url)
    try:
        if page.model == "html":
            return _next_in_html(page)
        from webquery.navigation.pagination.next_data import next_in_data

        return next_in_data(page) if page.format in ("json", "xml") else NextPage()
    except Error as error:
        return NextPage(reason=f"the page cannot be read, so more may follow: {error.cause}")


def _next_in_html(page: Page) -> NextPage:
    if url := end_of_countdown(page):
        return NextPage(url)
    found = next_in_html(page)
    return NextPage() if found.url and _leaves_after_last(page, found.url) else found


def _leaves_after_last(page: Page, url: str) -> bool:
    """Tell a site's link to its next section, on a page that its own pager shows to be the last."""
    here, there = position_of(page.url), position_of(url)
    if (here.number or 0) < 2 or there.number is not None or there.path == here.path:
        return False
    pager = numbered_pager(page)
    return pager is not None and pager.is_sure and not pager.has_more


def _more_in_data(page: Page) -> str | None:
    if page.model == "html":
        return None
    from webquery.navigation.pagination.next_data import more_in_data

    return more_in_data(page)


def _next_in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    for reference, rest in _LINK.findall(headers.get("link", "")):
        parameters = {name.lower(): a or b for name, a, b in _LINK_PARAMETER.findall(rest)}
        # Sentry sends a next link with every page, and says beside it whether it has results.
        if "next" in parameters.get("rel", "").lower().split() and (
            parameters.get("results") != "false"
        ):
            yield reference
    for name, value in headers.items():
        if "next" in name and URL.match(value) and NEXT_URL.fullmatch(_AFFIX.sub("", name)):
            yield value
