"""Takes the steps `[next]` and `NEXT(...)`: asks a paginator, and tries what it offers in turn."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from webquery.documents.page import Page
from webquery.extractors.records import RecordsOf
from webquery.fetch.messages import Failure, Request
from webquery.navigation.api.checking import TurnResult, is_short, judge_failure, judge_page
from webquery.navigation.api.guessing import GuessingPaginator
from webquery.navigation.api.paginator import ListingPage, Onward, Paginator, Turn, Turning
from webquery.navigation.api.parameters import with_parameters
from webquery.navigation.api.signs import PagingSigns, digest, paging_signs
from webquery.navigation.api.written import SelectedValues, WrittenPaginator
from webquery.navigation.blocking import check_page
from webquery.navigation.following import following, stays_with
from webquery.navigation.frontier import Frontier, FrontierEntry
from webquery.navigation.pagination.fingerprints import fingerprint
from webquery.navigation.pagination.listing import next_url, unfollowed
from webquery.navigation.pagination.page_numbers import page_key
from webquery.navigation.paths import NextStep
from webquery.pages.extraction import Extractor
from webquery.pages.store import PageStore, PendingPage, StoredPage
from webquery.records.signs.empty import says_empty
from webquery.report.entries import Gap
from webquery.settings.fields import Settings
from webquery.urls import is_web, same_server

_MOST_EMPTY_PAGES = 100
_NOT_DATA = PagingSigns()
_ANY_STEP = "NEXT(parameter = 'selector')"


def turning_extractors(step: NextStep, settings: Settings) -> list[Extractor]:
    """Give the extractors that a step needs on the page that it leaves."""
    if not step.assignments:
        return [next_url, _signs_unless_linked]
    return [SelectedValues(step.assignments, settings), paging_signs]


def _signs_unless_linked(page: Page) -> PagingSigns | None:
    """A page that gives its next URL needs no guess, and so no signs."""
    return None if page.model == "html" or next_url(page) else paging_signs(page)


@dataclass(frozen=True, slots=True)
class LinkPaginator:
    """A `Paginator` that goes to the URL which a page gives for its next."""

    url: str

    def onward(self, here: ListingPage) -> Onward:
        request = here.request
        get = following(request, self.url)
        if not (request.explicit and request.method == "POST" and stays_with(request, self.url)):
            return Onward((Turn(get, is_stated=True),))
        # A URL does not say whether it wants the body again.
        post = request._replace(url=self.url)
        is_same_path = self.url.partition("?")[0] == request.url.partition("?")[0]
        is_known = here.turn is not None and here.turn.rule is None
        requests = (post,) if is_known else (post, get) if is_same_path else (get, post)
        turns = tuple(Turn(each, is_guess=True, is_stated=is_known) for each in requests)
        guessed = GuessingPaginator().onward(here)
        return Onward(turns + guessed.turns, "it gives a next URL", guessed.step)


class PageTurner:
    """Finds the next page of a listing. A guess that brings nothing new never reaches the walk."""

    def __init__(self, pages: PageStore) -> None:
        self._pages = pages

    def take(
        self, frontier: Frontier, entry: FrontierEntry, extractors: Collection[Extractor]
    ) -> PendingPage | None:
        """Send the likeliest request. With none, the trail is told if the listing goes on."""
        page, step, trail = entry.source, entry.step, entry.trail
        assert page is not None and trail is not None and isinstance(step, NextStep)
        here = frontier.listing_pages.get((step, page.id))
        if here is None:
            request, signs = _request_of(page), self._first_signs(page, step, extractors)
            here = ListingPage(request, signs, request, owners=dict.fromkeys(signs.keys, page.id))
        if here.request.method == "GET" and not (here.turn and here.turn.rule):
            frontier.listing.setdefault((page.session, page_key(page.url)), page)
        paginator = self._paginator(here, page, step)
        if paginator is None:
            trail.unreached = self._pages.extract(page, unfollowed)
            return None
        onward = paginator.onward(here)
        if here.empty_run >= _MOST_EMPTY_PAGES:
            onward = Onward(more=f"it is empty, as were {here.empty_run - 1} pages before it")
        if not onward.turns:
            trail.unreached = _unreached(page, onward, ())
            return None
        entry.turning = Turning(here, onward, tuple(extractors))
        return self._want(frontier, onward.turns[0], extractors)

    def settle(
        self, frontier: Frontier, entry: FrontierEntry, outcome: StoredPage | Failure
    ) -> StoredPage | Failure | None:
        """Give the next page, or why it failed to come. None is the end of the listing."""
        assert entry.turning and entry.source and entry.trail and isinstance(entry.step, NextStep)
        here, onward, extractors = entry.turning
        first_failure = None
        for rank, turn in enumerate(onward.turns):
            if rank:
                entry.target = self._want(frontier, turn, extractors)
                outcome = self._pages.wait(entry.target)
            if isinstance(outcome, Failure):
                result = "trouble" if turn.is_stated else judge_failure(here, onward, turn, outcome)
                if result == "end" and self._is_hole(here, turn):
                    result = "trouble"
                is_servers_fault = rank == 0 and outcome.status == 500 and onward.more
                first_failure = outcome if is_servers_fault else first_failure
            else:
                there = here.then(turn, self._signs(outcome, entry.step, extractors, turn))
                if turn.rule is None:
                    there = replace(there, request=_request_of(outcome), first=_request_of(outcome))
                result = self._judge(here, onward, there, outcome)
                if result in ("next", "trouble"):
                    self._keep(frontier, entry.step, there, outcome)
                if result == "next" and onward.skips:
                    gap = Gap("truncated", outcome.url, onward.skips, code="pager-not-followed")
                    self._pages.ledger.add(gap)
            if result != "wrong":
                return None if result == "end" else outcome
        if first_failure is None:
            entry.trail.unreached = _unreached(entry.source, onward, onward.turns)
        return first_failure

    def _is_hole(self, here: ListingPage, turn: Turn) -> bool:
        """Tell whether the page after a missing one has new records."""
        passed = here.then(turn, here.signs)
        changes = turn.rule.changes(passed) if turn.rule and not is_short(here) else None
        if not changes or changes == turn.changes:
            return False
        after = self._pages.wait(self._pages.want(with_parameters(here.first, changes)))
        signs = None if isinstance(after, Failure) else self._pages.extract(after, paging_signs)
        return signs is not None and signs.size > 0 and here.owners.keys().isdisjoint(signs.keys)

    def _paginator(self, here: ListingPage, page: StoredPage, step: NextStep) -> Paginator | None:
        if step.assignments:
            selected = SelectedValues(step.assignments, self._pages.settings)
            return WrittenPaginator(step.assignments, partial(self._pages.extract, page, selected))
        has_rule = here.turn is not None and here.turn.rule is not None
        if not has_rule and (url := self._pages.extract(page, next_url)):
            return LinkPaginator(url)
        is_api = here.signs is not _NOT_DATA and is_web(page.url)
        return GuessingPaginator() if is_api else None

    def _judge(
        self, here: ListingPage, onward: Onward, there: ListingPage, page: StoredPage
    ) -> TurnResult:
        assert there.turn is not None
        if there.turn.is_stated:
            return "next"
        wall = None if page.stored is None else self._pages.extract(page, check_page)
        if wall:
            return "trouble"
        if page.response.status == 204 and there.turn.is_probe:
            return "end"
        if there.signs is _NOT_DATA:
            return "wrong" if there.turn.is_guess else "trouble"
        return judge_page(here, onward, there, page.id)

    def _keep(
        self, frontier: Frontier, step: NextStep, there: ListingPage, page: StoredPage
    ) -> None:
        frontier.listing_pages.setdefault((step, page.id), there)
        for key in there.signs.keys:
            there.owners.setdefault(key, page.id)

    def _want(
        self, frontier: Frontier, turn: Turn, extractors: Collection[Extractor]
    ) -> PendingPage:
        request = turn.request
        if turn.is_stated and request.method == "GET":
            earlier = frontier.listing.get((request.session, page_key(request.url)))
            if earlier is not None:
                return PendingPage(request, outcome=earlier)
        return self._pages.want(request, extractors)

    def _first_signs(
        self, page: StoredPage, step: NextStep, extractors: Collection[Extractor]
    ) -> PagingSigns:
        """Of several lists, the one that is paged is that which the query reads, or the longest."""
        signs = self._signs(page, step, extractors, None)
        if not signs.lists:
            return signs
        readers = (each for each in extractors if isinstance(each, RecordsOf))
        counts = [read.count for each in readers if (read := self._pages.extract(page, each))]
        sizes = {at: len(keys) for at, keys in signs.lists.items()}
        return signs.about(max(sizes, key=lambda at: (sizes[at] in counts, sizes[at])))

    def _signs(
        self, page: StoredPage, step: NextStep, extractors: Collection[Extractor], turn: Turn | None
    ) -> PagingSigns:
        """For NEXT, the records of an HTML page are those that the query reads from it."""
        signs = None if step.assignments else self._pages.extract(page, _signs_unless_linked)
        request = page.request
        is_posted = request.explicit and request.method == "POST"
        if signs is None and (step.assignments or is_posted or (turn and not turn.is_stated)):
            signs = self._pages.extract(page, paging_signs)
        if signs:
            return signs
        if not step.assignments or page.stored is None:
            return _NOT_DATA
        readers = [each for each in extractors if isinstance(each, RecordsOf)]
        read = [self._pages.extract(page, reader) for reader in readers]
        if None in read:
            return _NOT_DATA
        keys = [digest(key) for records in read if records for key in records.tally.keys or ()]
        if not readers and not self._pages.extract(page, says_empty):
            keys = [self._pages.extract(page, fingerprint) or b""]
        return PagingSigns(tuple(keys), digest(keys), is_list=True, counts_records=bool(readers))


def _request_of(page: StoredPage) -> Request:
    """Give the request that would fetch a page again, without the redirects that led to it."""
    request = page.request._replace(whole=True, actions=(), view="")
    if page.url == request.url or (request.explicit and request.method == "POST"):
        return request
    if request.method == "GET" and same_server(request.url, page.url):
        return request._replace(url=page.url)
    return following(request, page.url)


def _unreached(page: StoredPage, onward: Onward, tried: tuple[Turn, ...]) -> Gap | None:
    if onward.more is None:
        return None
    names = list(dict.fromkeys(slot.name for turn in tried for slot in turn.changes))
    names[3:] = [f"or {len(names) - 3} other names"] if len(names) > 4 else names[3:]
    if not tried:
        outcome = "and it does not show how to ask for the rest"
    else:
        outcome = f"and no new records came with {', '.join(names) or 'that URL'}"
    detail = f"the listing stops here, but {onward.more}, {outcome}"
    step = onward.step or _ANY_STEP
    remedy = f"write {step}*, with the API's own name for the parameter"
    return Gap("truncated", page.url, f"{detail}; {remedy}", code="pager-not-followed")
