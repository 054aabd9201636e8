"""The audit's crawl: the plain site first, and then what may be a trap, each family in turn."""

import re
from collections import deque
from collections.abc import Hashable, Iterable

from webquery import urls
from webquery.browser.needs import needs_browser
from webquery.documents.content.fragments import fragment_names
from webquery.fetch.messages import Failure, Request
from webquery.fetch.policy.scope import CrawlScope
from webquery.jobs.audit.agenda import FROM_PLAIN, FROM_SUSPECT, PLAIN, Agenda, Visit
from webquery.jobs.audit.folder import with_ending
from webquery.jobs.audit.options import AuditOptions
from webquery.jobs.audit.page_links import LinksOf, PageLinks
from webquery.navigation.acting_links import acting_entry, acting_links
from webquery.navigation.automaton import start_state
from webquery.navigation.blocking import BlockWatch, check_page
from webquery.navigation.frontier import Frontier, FrontierEntry, Start
from webquery.navigation.paths import LinkStep, Repeat
from webquery.navigation.steps import Stepper
from webquery.pages.extraction import Extractor
from webquery.pages.store import PageStore, PendingPage, StoredPage
from webquery.pages.traps import Trap, family, find_traps, without_session
from webquery.report.entries import Excluded, too_deep

_LINK = LinkStep("local")
_AHEAD = 64
"""How many put-off pages are under way at once. A plain page that they lead to waits for those."""
_LONG_CHAIN = 100
_SURVEY_EVERY = 100
_OF_CDN = re.compile(r"://[^/]+/cdn-cgi/(?:l/|content\b)")
_INDEX_PAGE = re.compile(r"/index\.html?$")


def page_key(url: str) -> str:
    """Give what the spellings of one page's URL share."""
    return _INDEX_PAGE.sub("/", url.removeprefix("https").removeprefix("http"))


class SiteCrawl:
    """Requests all that a site links to. Outcomes are taken in the order of their requests."""

    home: StoredPage
    """The page that the start led to. Its server is the site."""

    def __init__(self, pages: PageStore, start: str, options: AuditOptions) -> None:
        self.pages = pages
        self.start = start
        self.visits: dict[str, Visit] = {}
        self.checked: dict[str, None] = {}
        """The linked URLs that are asked for but not crawled: resources, other servers' pages."""
        self.not_asked: set[str] = set()
        self.outcomes: dict[str, StoredPage | Failure | None] = {}
        """None where a wall stood in a page's place."""
        self.depths: dict[StoredPage, int] = {}
        """The site's own documents, by their fewest clicks from the start."""
        self.read: dict[StoredPage, None] = {}
        """The documents whose links count: those, and the style sheets."""
        self.titles: dict[StoredPage, str | None] = {}
        """Of the HTML pages alone."""
        self.saying_not_found: set[StoredPage] = set()
        self.with_fragment: set[str] = set()
        self.is_script_shell = False
        self.links_of = LinksOf(options.resources)
        self._options = options
        self._scope = CrawlScope(pages.settings)
        self._stepper = Stepper(pages, {})
        self._walls = BlockWatch(pages, wants_logins=False)
        self._state = start_state(Repeat(_LINK, 0, None))
        self._frontier = Frontier(Start(start, Request(start), required=True))
        self._sent: deque[tuple[Visit, PendingPage]] = deque()
        self._unsent_checks: list[str] = []
        self._agenda = Agenda()
        self._asked = 0
        self._given_up: list[Trap] = []
        self._next_survey = 0
        self._places: set[str] = set()
        self._too_deep: dict[str, None] = {}

    @property
    def is_signed_in(self) -> bool:
        return self._stepper.is_signed_in

    @property
    def too_deep(self) -> list[str]:
        return [url for url in self._too_deep if url not in self.visits and url not in self.checked]

    def is_own(self, url: str) -> bool:
        return urls.same_server(url, self.home.url)

    def may_ask(self, url: str) -> bool:
        return self._options.external or self.is_own(url)

    def is_in_scope(self, url: str) -> bool:
        return self._scope.judge(Request(url), url) is None

    def title(self, page: StoredPage) -> str | None:
        if page in self.titles:
            return self.titles[page]
        links = self.pages.extract(page, self.links_of)
        return links and links.title

    def visit_plain_pages(self) -> None:
        self.pages.fetcher.trust(self.start)
        visit = self.visits[self.start] = Visit(self.start)
        self._send(visit)
        while self._sent:
            self._settle(*self._sent.popleft())
            if not self._sent:  # Pages come before images, should --max-pages not do for both.
                self._send_checks()

    def put_off_checks(self, targets: Iterable[str]) -> None:
        """Have URLs asked for, but not crawled, in turn with the pages that were put off."""
        for url in targets:
            self._agenda.add(Visit(url, rank=FROM_PLAIN, family="listed", is_crawled=False))

    def visit_the_rest(self) -> None:
        while True:
            while len(self._sent) < _AHEAD and (visit := self._agenda.take()):
                is_dispensable = visit.rank == FROM_SUSPECT and self._agenda.is_barren(visit)
                if not (is_dispensable and self._gives_up(visit.url)):
                    self._send(visit)
            if not self._sent:
                break
            self._settle(*self._sent.popleft())
            self._send_checks()
        for url in self.too_deep:
            self.pages.ledger.add(too_deep(url))

    def _gives_up(self, url: str) -> bool:
        """Go no deeper into a trap once it is sure that --max-pages would cut the crawl anyway."""
        most = self.pages.settings.max_pages
        if self._asked >= self._next_survey:
            self._next_survey = self._asked + _SURVEY_EVERY
            if self._given_up or self._asked + self._agenda.cost > most:
                left = {each for each in self.visits if each not in self.outcomes}
                self._given_up += [t for t in find_traps(self.visits, left) if t.left]
                self._given_up = list({trap.exclude: trap for trap in self._given_up}.values())
        if not any(trap.holds(url) for trap in self._given_up) or not self.is_in_scope(url):
            return False
        detail = f"not asked for: the site has more URLs than --max-pages ({most:,})"
        failure = Failure(Request(url), "limit", detail, code="max-pages", setting="max_pages")
        self.outcomes[url] = failure
        self.pages.use(failure)
        return True

    def _send_checks(self) -> None:
        targets, self._unsent_checks = self._unsent_checks, []
        for url in targets:
            if urls.resolve(url) is None:
                request = Request(url[:200])
                self.outcomes[url] = Failure(request, "broken", "not a valid URL", code="bad-url")
            else:
                self._send(Visit(url, is_crawled=False))

    def _send(self, visit: Visit) -> None:
        visit.is_sent = True
        if visit.url != self.start and self._is_left_alone(visit.url):
            self._agenda.note(visit, was_asked=False)
            return
        extractors: list[Extractor] = [fragment_names, check_page]
        if visit.is_crawled:
            extractors += [self.links_of, acting_links] if self.is_signed_in else [self.links_of]
        served = with_ending(visit.url) if self._options.clean_urls else visit.url
        request = Request(served, whole=False)
        if visit.url != self.start:
            request = self._stepper.guarded(request)
        self._sent.append((visit, self.pages.want(request, extractors)))

    def _is_left_alone(self, url: str) -> bool:
        ledger = self.pages.ledger
        if "/cdn-cgi/" in url and _OF_CDN.search(url):
            ledger.add(Excluded(url, "a link that the CDN's own script replaces"))
            return True
        if not self.is_signed_in:
            return False
        if not ledger.forbids(url) and (entry := acting_entry(url)):
            ledger.add(entry)
        return ledger.forbids(url)

    def _settle(self, visit: Visit, pending: PendingPage) -> None:
        outcome = self.pages.wait(pending)
        was_asked = not (isinstance(outcome, Failure) and outcome.kind == "excluded")
        self._asked += was_asked and visit.url not in self.outcomes
        self._agenda.note(visit, was_asked=was_asked)
        if not visit.is_crawled:
            self.outcomes.setdefault(visit.url, outcome)
            if (page := self.pages.use(outcome)) and self._is_own_style_sheet(page):
                self._take_links(page)
            return
        if visit.source is None:
            self._begin(outcome)
        step = None if visit.source is None else _LINK
        entry = FrontierEntry(pending, self._state, visit.depth, step, visit.source)
        counted = self.outcomes[visit.url] = self._walls.check(self._frontier, entry, outcome)
        if counted is not None and self.pages.use(counted):
            self._expand(visit)

    def _begin(self, outcome: StoredPage | Failure) -> None:
        if isinstance(outcome, Failure):
            raise outcome.error(self.pages.ledger.secrets)
        self.home = outcome
        is_as_served = outcome.stored is not None and not self.pages.settings.browser
        if is_as_served and (gap := self.pages.extract(outcome, needs_browser)):
            self.is_script_shell = True
            self.pages.ledger.add(gap)

    def _is_own_style_sheet(self, page: StoredPage) -> bool:
        is_css = page.response.headers.get("content-type", "").lower().startswith("text/css")
        return is_css and self.is_own(page.url)

    def _take_links(self, page: StoredPage) -> PageLinks | None:
        links = self.pages.extract(page, self.links_of)
        if links is None or page in self.read:
            return links
        self.read[page] = None
        self._stepper.note_acting_links(page)
        self.with_fragment.update(links.with_fragment)
        if links.is_html:
            self.titles[page] = links.title
        if links.says_not_found:
            self.saying_not_found.add(page)
        if not self._options.external:
            self.not_asked.update(links.external)
        for url in links.loaded + (links.external if self._options.external else ()):
            if url not in self.checked:
                self.checked[url] = None
                self._unsent_checks.append(url)
        return links

    def _expand(self, first: Visit) -> None:
        """Queue a page's links. A frame or a page that was put off may show a shorter way."""
        waiting = deque([first])
        while waiting:
            visit = waiting.popleft()
            page = self.outcomes.get(visit.url)
            if not isinstance(page, StoredPage) or not self.is_own(page.url):
                continue
            if self.depths.get(page, visit.depth + 1) <= visit.depth:
                continue
            self.depths[page] = visit.depth
            if links := self._take_links(page):
                waiting += self._queue(links.frames, visit.depth, page, visit)
                targets = self._stepper.without_endless(page, links.local)
                waiting += self._queue(targets, visit.depth + 1, page, visit)

    def _queue(
        self, targets: Iterable[str], depth: int, source: StoredPage, source_visit: Visit
    ) -> list[Visit]:
        """Give the visits that are now known to need fewer clicks."""
        if self._options.max_depth is not None and depth > self._options.max_depth:
            self._too_deep.update(dict.fromkeys(url for url in targets if url != source.url))
            return []
        nearer = []
        later = FROM_SUSPECT if source_visit.rank else FROM_PLAIN
        for url in targets:
            visit = self.visits.get(url)
            if visit is None:
                kin = self._family(url)
                rank = later if kin else FROM_PLAIN if depth > _LONG_CHAIN else PLAIN
                visit = self.visits[url] = Visit(url, depth, source, rank, kin)
                if rank:
                    self._agenda.add(visit)
                else:
                    self._agenda.note_plain_page(source_visit)
                    self._send(visit)
                continue
            if depth < visit.depth:
                visit.depth = depth
                nearer.append(visit)
            if later < visit.rank and not visit.is_sent and url not in self.outcomes:
                self._agenda.promote(visit, later)
        return nearer

    def _family(self, url: str) -> Hashable | None:
        """A page that is met only with session ids is plain the first time."""
        if (kin := family(url)) is None:
            return None
        place = without_session(url)
        if place == url or place in self._places or place in self.visits:
            return kin
        self._places.add(place)
        return family(place)
