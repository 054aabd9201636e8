"""Tells being shut out from a fact about the site: a wall or a refusal from a dead link."""

import re
from collections import deque
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from webquery import urls
from webquery.documents.content.links import anchors
from webquery.documents.page import Page
from webquery.fetch.messages import Failure, Request
from webquery.navigation.frontier import Frontier, FrontierEntry
from webquery.navigation.notices import NOTICE, NoticeWatch, fetch_again, lacks_layout
from webquery.navigation.paths import Choose, DefinedLink, LinkStep, NextStep, Submit
from webquery.pages.store import PageStore, PendingPage, StoredPage
from webquery.records.signs.endings import ends_early
from webquery.records.signs.walls import DENIAL, LOGIN, Wall, names_account_page, wall
from webquery.report.entries import Gap, GapKind
from webquery.sources import page_of

REFUSALS = ("http-401", "http-403", "connection-refused")
"""The codes of the failures that make a dead link, but cost a computed start its rows."""

_LOGIN_PATH = re.compile(
    r"/(?:log[_-]?[io]n|sign[_-]?[io]n|sso|authorize|sessions?/new)(?:\.\w+)?/?$", re.IGNORECASE
)
_SUSPECT_RUN = 3
_LONG_RUN = 10
_MOST_PROBES = 3
_FELLOWS = 2
_SMALL = 10_000
_SMALLER = 0.6
_STAND_IN = Wall("stand-in", "a short page without the site's layout stands in its place")


def check_page(page: Page) -> Wall | None:
    """The extractor that every page passes. It notes a body that was cut, and gives any wall."""
    if ends_early(page):
        page.note("truncated", "the page breaks off before its end", code="cut-body")
    return wall(page) if urls.is_web(page.url) else None


def account_links(page: Page) -> frozenset[str]:
    """Give the URLs of the links that say that they lead to a login."""
    labelled = (anchor for anchor in anchors(page) if len(anchor.label) < 40)
    return frozenset(urls.without_fragment(a.href) for a in labelled if names_account_page(a.label))


@dataclass(slots=True)
class _Host:
    """How a server has answered the links of a crawl."""

    served: Request | None = None
    """The latest request that it answered with a page."""
    folders: set[str] = field(default_factory=set)
    """Those in which it has served a linked page."""
    refused: list[Failure] = field(default_factory=list)
    """The refusals since `served`."""
    is_closed: bool = False
    probes: int = 0


class BlockWatch:
    """Judges the outcomes of a walk's starts and link steps. `[next]` has its own account."""

    def __init__(self, pages: PageStore, *, wants_logins: bool) -> None:
        self._pages = pages
        self._wants_logins = wants_logins
        self._hosts: dict[tuple[str, int], _Host] = {}
        self._fellows: dict[str, deque[StoredPage]] = {}
        """By folder, the latest starts that were real pages."""
        self._notices = NoticeWatch(pages)

    def check(
        self, frontier: Frontier, entry: FrontierEntry, outcome: StoredPage | Failure
    ) -> StoredPage | Failure | None:
        """Give the outcome as it is to count; None where a gap has taken its place."""
        if not isinstance(entry.target, PendingPage) or isinstance(entry.step, NextStep):
            return outcome
        request, is_link = entry.target.request, isinstance(entry.step, LinkStep | DefinedLink)
        is_given = entry.step is None and frontier.start.required
        if isinstance(outcome, Failure):
            if not is_given and (found := self._behind_failure(entry, outcome)):
                self._pages.ledger.add(found.gap(request.url))
                return None
            if not is_link and (loss := _loss(frontier, entry, outcome)):
                self._pages.ledger.add(loss)
            if outcome.kind != "broken" or outcome.code not in REFUSALS or is_given:
                return outcome
            if is_link:
                return self._refused_link(outcome) if outcome.status else outcome
            kind: GapKind = "blocked" if outcome.status else "failed"
            self._pages.ledger.add(
                Gap(kind, request.url, outcome.detail, code=outcome.code, setting=outcome.setting)
            )
            return None
        found = self._wall(entry, request, outcome, is_given)
        if found is None and self._is_login_page(outcome):
            # It was asked for, and each page may link to it under a URL that leads back.
            self._served(request, is_link)
            return outcome
        is_detail = entry.step is None and not is_given
        if found is None and is_detail:
            found = self._odd_one_out(request, outcome)
        if found is None and (is_link or is_detail):
            is_notice = self._notices.is_notice(request, outcome, is_detail=is_detail)
            found = NOTICE if is_notice else None
        if found is None:
            self._served(request, is_link)
            return outcome
        is_submitted = isinstance(entry.step, Submit | Choose)
        self._pages.ledger.add(found.gap(outcome.url if is_submitted else request.url))
        # The user who names one page gets it, with the gap.
        return outcome if is_submitted or (is_given and not _follows_links(entry)) else None

    def _behind_failure(self, entry: FrontierEntry, failure: Failure) -> Wall | None:
        """Find the wall in what would else be a fact: a 403, or a page that robots.txt forbids."""
        if failure.kind not in ("broken", "excluded"):
            return None
        request = failure.request
        if failure.reached and failure.status != 404 and _is_login(failure.reached):
            return None if self._is_login_wanted(entry, request) else LOGIN
        found = wall(page_of(failure.answer)) if failure.answer else None
        # Any 403 may say that access is denied.
        return found if found and found.code == "challenge" and found != DENIAL else None

    def _wall(
        self, entry: FrontierEntry, request: Request, page: StoredPage, is_given: bool
    ) -> Wall | None:
        if page.stored is None:
            return None
        found = self._pages.extract(page, check_page)
        has_moved = page.url != request.url and _place(page.url) != _place(request.url)
        if found is None and has_moved and _is_login_detour(request.url, page.url):
            found = LOGIN
        if found is None or found.code != "login":
            return found
        is_named = is_given and not has_moved and not _follows_links(entry)
        return None if is_named or self._is_login_wanted(entry, request) else found

    def _is_login_page(self, page: StoredPage) -> bool:
        return page.stored is not None and self._pages.extract(page, check_page) == LOGIN

    def _is_login_wanted(self, entry: FrontierEntry, request: Request) -> bool:
        """Tell whether a login page is what the query, the URL or the link asked for."""
        if isinstance(entry.step, Submit | Choose) or (self._wants_logins and not request.session):
            return True
        if names_account_page(unquote(request.url.split("/", 3)[-1])):
            return True
        offered = entry.source and self._pages.extract(entry.source, account_links)
        return request.url in (offered or ())

    def _odd_one_out(self, request: Request, page: StoredPage) -> Wall | None:
        """Tell, in any language, the small page that has none of its fellow pages' layout."""
        if page.stored is None or not urls.is_web(page.url):
            return None
        fellows = self._fellows.setdefault(_folder(request.url), deque(maxlen=_FELLOWS))
        smallest = min((each.length or 0 for each in fellows), default=0)
        is_small = (page.length or 0) < min(_SMALL, smallest * _SMALLER)
        if len(fellows) == _FELLOWS and is_small and lacks_layout(self._pages, page, fellows):
            return _STAND_IN
        fellows.append(page)
        return None

    def _host(self, request: Request) -> _Host:
        key = "/".join(request.url.split("/", 3)[:3]), request.session
        return self._hosts.get(key) or self._hosts.setdefault(key, _Host())

    def _served(self, request: Request, is_link: bool) -> None:
        host = self._host(request)
        if request.body is None:
            host.served = request
        if is_link:
            host.folders.add(_folder(request.url))
        host.refused.clear()

    def _refused_link(self, failure: Failure) -> Failure | None:
        """A lone 401 or 403 is a fact about a page. A run of them may be about us."""
        host = self._host(failure.request)
        host.refused.append(failure)
        run = len(host.refused)
        # A members' area has a folder of its own, in which nothing was ever served.
        is_usual = run == _LONG_RUN and all(
            _folder(each.request.url) in host.folders for each in host.refused
        )
        host.is_closed |= is_usual or (run == _SUSPECT_RUN and self._refuses_what_it_served(host))
        if not host.is_closed:
            return failure
        for each in host.refused:
            detail = f"{each.detail}: the server has begun to refuse the crawl; raise --delay"
            self._pages.ledger.add(
                Gap("blocked", each.request.url, detail, code="host-refuses", setting="delay")
            )
        host.refused.clear()
        return None

    def _refuses_what_it_served(self, host: _Host) -> bool:
        if host.served is None or host.probes == _MOST_PROBES or self._pages.settings.replay:
            return False
        host.probes += 1
        answer = fetch_again(self._pages, host.served)
        return isinstance(answer, Failure) and answer.code in REFUSALS


def _loss(frontier: Frontier, entry: FrontierEntry, failure: Failure) -> Gap | None:
    """The gap for a page that the query needed, where a link to it would only be listed."""
    url, code = failure.request.url, failure.code
    if code == "robots":
        detail = f"robots.txt forbids it; {failure.remedy}"
        return Gap("blocked", url, detail, code=code, setting=failure.setting)
    is_written = entry.step is None and frontier.start.is_written
    if is_written and failure.kind == "broken" and code not in REFUSALS:
        return Gap("failed", url, f"the start fails to load: {failure.detail}", code=code)
    return None


def _follows_links(entry: FrontierEntry) -> bool:
    return any(isinstance(step, LinkStep | DefinedLink) for step, _ in entry.state.transitions)


def _folder(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[0]


def _place(url: str) -> str:
    """The part of a URL that stays when a server only mends its scheme, host or last slash."""
    parts = urlsplit(url)
    return f"{parts.path.rstrip('/')}?{parts.query}"


def _is_login(url: str) -> bool:
    return _LOGIN_PATH.search(urlsplit(url).path) is not None


def _is_login_detour(asked: str, reached: str) -> bool:
    """Tell a redirect to a login that is to lead back, though it may ask for no password yet."""
    back, query = urlsplit(asked).path, unquote(unquote(urlsplit(reached).query))
    leads_back = (len(back) > 1 and back in query) or re.search("redirect_uri=|SAMLRequest=", query)
    return bool(leads_back) and _is_login(reached)
