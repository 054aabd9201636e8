"""Judge the links of a finished crawl, and find where each one at fault stands."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from webquery import urls
from webquery.documents.content.fragments import fragment_names, has_fragment
from webquery.fetch.messages import Failure
from webquery.jobs.audit.crawl import SiteCrawl
from webquery.jobs.audit.findings import LinkLocation
from webquery.navigation.blocking import check_page
from webquery.pages.redirects import final_fragment, hops
from webquery.pages.store import StoredPage
from webquery.records.signs.walls import DENIAL, wall
from webquery.report.entries import acting_link, logout_link
from webquery.sources import page_of

Fault = Literal["broken", "missing-fragment", "unchecked", "soft-404", "redirect-chain"]

_REFUSED = (401, 403)


class LinkVerdict(NamedTuple):
    """What is wrong with a link, or why nothing can be said of it."""

    fault: Fault
    url: str
    status: int | None
    detail: str


def link_verdicts(crawl: SiteCrawl) -> Iterator[LinkVerdict]:
    """Judge each linked URL, without its fragment."""
    ledger = crawl.pages.ledger
    walls = {gap.url: gap.detail for gap in ledger.gaps if gap.kind == "blocked"}
    for url in crawl.visits | crawl.checked:
        outcome = crawl.outcomes.get(url)
        if isinstance(outcome, Failure):
            if outcome.code not in ("out-of-scope", "stopped"):
                yield _of_failure(crawl, url, outcome)
        elif outcome is not None:
            yield from _of_page(crawl, url, outcome)
        elif url in crawl.outcomes:
            yield LinkVerdict("unchecked", url, None, walls.get(url, "a wall stands in its place"))
        elif ledger.forbids(url):
            entry = logout_link(url) if logout_link(url) in ledger else acting_link(url)
            yield LinkVerdict("unchecked", url, None, entry.reason)


def is_dead(failure: Failure) -> bool:
    """A page that refuses us may well be there. One that redirects for ever is there for nobody."""
    if failure.kind != "broken":
        return failure.code == "redirect-loop"
    return failure.status not in _REFUSED and _challenge(failure) is None


def _challenge(failure: Failure) -> str | None:
    found = wall(page_of(failure.answer)) if failure.answer else None
    return found.detail if found and found.code == "challenge" and found != DENIAL else None


def _of_failure(crawl: SiteCrawl, url: str, failure: Failure) -> LinkVerdict:
    if failure.code == "redirect-loop":
        route = " → ".join([url, *hops(url, crawl.pages.ledger)])
        return LinkVerdict("broken", url, failure.status, f"redirects in a loop: {route}")
    if is_dead(failure):
        return LinkVerdict("broken", url, failure.status, failure.detail)
    status = failure.status if failure.kind == "broken" else None
    return LinkVerdict("unchecked", url, status, _challenge(failure) or failure.detail)


def _of_page(crawl: SiteCrawl, url: str, page: StoredPage) -> Iterator[LinkVerdict]:
    if page not in crawl.depths and page.stored is not None:
        found = crawl.pages.extract(page, check_page)
        if found and (found.code != "login" or page.url != url):
            yield LinkVerdict("unchecked", url, None, found.detail)
            return
    route = hops(url, crawl.pages.ledger)
    # A route back to the link itself only set a cookie.
    if len(route) > 1 and urls.without_fragment(route[-1]) != url:
        detail = f"{len(route)} redirects: {' → '.join(route)}"
        yield LinkVerdict("redirect-chain", url, None, detail)


def fragment_verdicts(crawl: SiteCrawl, in_doubt: Collection[str]) -> Iterator[LinkVerdict]:
    """Find the missing fragments, on all pages but those `in_doubt`."""
    by_target = defaultdict(list)
    for link in crawl.with_fragment:
        by_target[link.partition("#")[0]].append(link)
    own = {page.url: page for page in crawl.depths}
    for url, links in by_target.items():
        page = crawl.outcomes.get(url, own.get(url))
        if not isinstance(page, StoredPage) or url in in_doubt:
            continue
        if (names := crawl.pages.extract(page, fragment_names)) is None:
            continue
        for link in links:
            if not has_fragment(names, final_fragment(link, crawl.pages.ledger)):
                yield LinkVerdict("missing-fragment", link, None, "the page has no such id")


def places_of(crawl: SiteCrawl, wanted: Collection[str]) -> dict[str, set[LinkLocation]]:
    """Find the links to these URLs. One without a fragment stands for those with any, too."""
    places: dict[str, set[LinkLocation]] = defaultdict(set)
    spellings = {link for link in crawl.with_fragment if link.partition("#")[0] in wanted}
    spellings.update(wanted)
    for page in crawl.read if wanted else ():
        links = crawl.pages.extract(page, crawl.links_of)
        shown = crawl.pages.ledger.secrets.mask(page.url)
        for link, lines in links.lines.items() if links else ():
            if link in spellings:
                for url in {link, link.partition("#")[0]}:
                    places[url].update(LinkLocation(shown, line) for line in lines)
    return places
