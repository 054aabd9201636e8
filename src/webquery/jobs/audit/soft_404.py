"""Soft 404s: the pages that are not there, though their server answers 200."""

import re
from collections import Counter
from urllib.parse import unquote

from webquery.documents.page import Page
from webquery.fetch.messages import Failure, Request
from webquery.jobs.audit.crawl import SiteCrawl, page_key
from webquery.pages.store import StoredPage

_NO_SUCH_PAGE = "webquery-no-such-page"
_MOST_PROBES = 10
_NAMES_THE_ERROR = re.compile(r"404|not[-_ ]?found", re.IGNORECASE)
_WORDS_PER_DIFFERENCE = 50
# A 0 or a 1 may name a first page, for which the home page stands.
_ID = re.compile(r"(?<=[/=])(?![01]\b)\d+(?=$|[/&.])")


def probe_folders(crawl: SiteCrawl) -> list[StoredPage]:
    """Ask for a page that cannot exist, in the fullest folders that have shown no true 404."""
    honest = _honest_folders(crawl)
    sizes = Counter(
        _folder(url)
        for url, outcome in crawl.outcomes.items()
        if isinstance(outcome, StoredPage) and outcome in crawl.depths
    )
    # A folder of one page, as /about/ is, shows nothing that its parent would not.
    doubted = [
        folder
        for folder, size in sizes.most_common()
        if folder not in honest and (size > 1 or folder.count("/") <= 4)
    ]
    requests = [
        Request(folder + _NO_SUCH_PAGE, whole=False, unscoped=True)
        for folder in doubted[:_MOST_PROBES]
    ]
    answers = map(crawl.pages.wait, [crawl.pages.want(request) for request in requests])
    return list(dict.fromkeys(each for each in answers if isinstance(each, StoredPage)))


def _honest_folders(crawl: SiteCrawl) -> set[str]:
    return {
        _folder(url)
        for url, outcome in crawl.outcomes.items()
        if isinstance(outcome, Failure) and outcome.status in (404, 410)
    }


def soft_404s(crawl: SiteCrawl, stand_ins: list[StoredPage]) -> dict[str, str]:
    """Give the linked URLs that are soft 404s, each with the evidence."""
    titles = [crawl.title(page) for page in stand_ins]
    served = Counter(
        _without_ids(url)
        for url, page in crawl.outcomes.items()
        if isinstance(page, StoredPage) and page.url == url
    )
    honest = _honest_folders(crawl)
    found = {}
    for url, page in crawl.outcomes.items():
        if not isinstance(page, StoredPage) or page not in crawl.depths or url not in crawl.visits:
            continue
        if url == crawl.start or page_key(url) == page_key(crawl.home.url):
            continue
        if _NAMES_THE_ERROR.search(url.split("/", 3)[-1]):
            continue
        if page in crawl.saying_not_found:
            found[url] = "it returns 200, and says that the page was not found"
        elif page in stand_ins:
            # / may lead to /en/, and /docs to /docs/start, as all that is unknown does.
            if not f"{_place(page.url)}/".startswith(f"{_place(url)}/"):
                found[url] = f"it leads to {page.url}, as a URL that does not exist does"
        elif page.url == crawl.home.url and served[_without_ids(url)] > 1:
            found[url] = "it leads to the home page, though such URLs with other ids have a page"
        elif not crawl.is_script_shell and any(
            crawl.title(page) == title and _are_alike(crawl, page, stand_in)
            for stand_in, title in zip(stand_ins, titles, strict=True)
            if _NO_SUCH_PAGE in stand_in.url
            # Where true 404s are given, a page like another folder's stand-in is an empty list.
            and (_folder(url) not in honest or _folder(url) == _folder(stand_in.url))
        ):
            found[url] = "it returns 200 with the page that a URL gets that does not exist"
    return found


def _are_alike(crawl: SiteCrawl, page: StoredPage, other: StoredPage) -> bool:
    """Compare their words, without numbers and without the URLs, which a notice may repeat."""
    words, others = (crawl.pages.extract(each, _words) or frozenset() for each in (page, other))
    echoes = set(re.findall(r"\w+", unquote(f"{page.url} {other.url}").lower()))
    differing = (words ^ others) - echoes
    # Where the notice itself names no URL, a word of the page's URL is the page's own.
    if "webquery" not in others:
        differing = words ^ others
    return bool(words) and len(differing) <= len(words) // _WORDS_PER_DIFFERENCE


def _words(page: Page) -> frozenset[str]:
    return frozenset(re.findall(r"\b[^\W\d]+\b", (page.text or "").lower()))


def _without_ids(url: str) -> str:
    return _ID.sub("*", url.split("/", 3)[-1])


def _folder(url: str) -> str:
    location = url.partition("?")[0]
    return (location.rstrip("/") if location.count("/") > 3 else location).rpartition("/")[0] + "/"


def _place(url: str) -> str:
    return page_key(url.partition("?")[0]).rstrip("/")
