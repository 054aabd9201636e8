"""Run a path from many starts. The order of what is found does not depend on the network."""

import math
import time
from collections import deque
from collections.abc import Collection, Generator, Hashable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from webquery.fetch.messages import Failure, Request
from webquery.navigation.automaton import State, start_state
from webquery.navigation.blocking import BlockWatch, check_page
from webquery.navigation.frontier import Frontier, FrontierEntry, ReachedPage, Start
from webquery.navigation.paths import (
    LinkStep,
    NextStep,
    Path,
    Repeat,
    Submit,
    stays_on_host,
    steps_of,
    uses_forms,
)
from webquery.navigation.prefetch import Prefetcher
from webquery.navigation.steps import Stepper, extractors_of
from webquery.navigation.trail import Trail, turns_page
from webquery.navigation.trailing import TrailKeeper
from webquery.navigation.visits import WalkVisit
from webquery.pages.extraction import Extractor
from webquery.pages.store import PendingPage, StoredPage
from webquery.report.entries import Gap
from webquery.urls import same_server, server

if TYPE_CHECKING:
    from webquery.navigation.routes import PathRoute

_AHEAD_PER_START = 128
_AHEAD_OF_TASKS = 8
"""Tasks find the pages themselves, and one that has arrived is the cheapest to ask for."""
_STARTS_AT_ONCE = 1024
_SLOW_SECONDS = 0.25
_LOCAL = LinkStep("local")


class Walk:
    """A breadth-first search that yields each page of a path once a start, at its fewest steps.

    The starts alternate, a page each. None is yielded between waits, so that the caller can pass on
    the rows that it has.
    """

    def __init__(
        self,
        stepper: Stepper,
        path: Path,
        extractors: Collection[Extractor],
        whole: bool,
        deepest: float = math.inf,
        *,
        walked: dict[Trail, Hashable] | None = None,
        visits: list[WalkVisit] | None = None,
        wants_logins: bool = False,
    ) -> None:
        """`wants_logins` says that the query reads or submits forms, which may be a login's.

        `walked` is given each trail along `[next]`, for the account of its listing, and
        `visits` each page and failure.
        """
        self.ahead: int | None = None
        """About how many requests to send in advance. Set by a caller that may stop early."""
        self._stepper = stepper
        self._visits = visits
        self._pages = stepper.pages
        self._path = path
        self._first = start_state(path)
        self._route: PathRoute | None = None
        """Set where tasks walk the hosts ahead of this walk."""
        self._uses_forms = uses_forms(path)
        self._blocks = BlockWatch(self._pages, wants_logins=wants_logins or self._uses_forms)
        self._whole = whole
        self._deepest = deepest
        of_steps = (extractors_of(step, self._pages.settings) for step in steps_of(path))
        self._extractors = tuple(dict.fromkeys(chain(extractors, [check_page], *of_steps)))
        self._own_extractors = extractors
        self._walked = {} if walked is None else walked
        turns = any(map(turns_page, steps_of(path)))
        self._trails = TrailKeeper(self._pages, extractors, self._walked, turns=turns)
        if turns:
            from webquery.navigation.repeats import repeat_extractors

            self._extractors += repeat_extractors(extractors)
        signs_in = self._uses_forms or stepper.is_signed_in
        if signs_in and any(isinstance(step, LinkStep) for step in steps_of(path)):
            from webquery.navigation.acting_links import acting_links

            self._extractors += (acting_links,)
        self._prefetcher = Prefetcher(stepper, self._extractors, whole=whole, deepest=deepest)

    def run(self, starts: Iterable[Start]) -> Iterator[ReachedPage | None]:
        waiting = iter(starts)
        frontiers: deque[Frontier] = deque()
        first_is_done = False
        while True:
            alone = self._uses_forms and (not first_is_done or self._stepper.forms.must_serialize)
            room = 1 if alone else min(self.ahead or _STARTS_AT_ONCE, _STARTS_AT_ONCE)
            opened = list(islice(waiting, max(0, room - len(frontiers))))
            if len(opened) > 1 and self._route is None:
                self._route = self._sharded_route(opened)
            for start in opened:
                frontiers.append(
                    Frontier(start, unsent=deque([FrontierEntry(start.place, self._first)]))
                )
                self._send(frontiers[-1], room)
            if not frontiers:
                return
            frontier = frontiers[0]
            if frontier.sent and frontier.sent[0].gathering:
                yield from self._gather(frontier)
                self._send(frontier, len(frontiers))
            elif frontier.sent:
                entry = frontier.sent[0]
                outcome = yield from self._await(entry, frontiers)
                frontier.sent.popleft()
                if found := self._expand(frontier, entry, outcome):
                    yield found
                self._send(frontier, len(frontiers))
            if frontier.sent:
                frontiers.rotate(-1)
            else:
                self._finish(frontiers.popleft())
                first_is_done = True

    def _sharded_route(self, starts: list[Start]) -> "PathRoute | None":
        """Have the hosts walked by tasks, if all their pages are wanted and any link is safe."""
        if self.ahead is not None or self._stepper.is_signed_in or not stays_on_host(self._path):
            return None
        requests = [_request_of(start) for start in starts]
        if any(each.session or each.explicit or "@" in each.url for each in requests):
            return None
        if not self._pages.shard({server(each.url) for each in requests} - {""}):
            return None
        from webquery.navigation.routes import PathRoute

        if NextStep() in steps_of(self._path):
            from webquery.navigation.repeats import repeat_extractors

            self._extractors += repeat_extractors(self._own_extractors, in_tasks=True)
        return PathRoute(self._first, whole=self._whole, deepest=self._deepest)

    def _send(self, frontier: Frontier, open_starts: int) -> None:
        ahead = _AHEAD_OF_TASKS if self._route else _AHEAD_PER_START
        if self.ahead is not None:
            ahead = min(ahead, max(1, self.ahead // open_starts))
        while frontier.unsent and len(frontier.sent) < ahead:
            entry = frontier.unsent.popleft()
            if entry.trail is not None and entry.trail.is_cut:
                continue
            if isinstance(entry.target, Request):
                entry.target = self._pages.want(entry.target, self._extractors)
            elif isinstance(entry.step, Submit) and entry.step.splits:
                entry.gathering = entry.gathering or self._gathering(frontier, entry, entry.step)
            elif entry.target is None:
                entry.target = self._stepper.take(frontier, entry, self._extractors)
            if self._route and isinstance(entry.target, PendingPage) and not entry.target.outcome:
                self._pages.look_ahead(entry.target, self._route.at(entry.state, entry.depth))
            if entry.target is not None or entry.gathering:
                frontier.sent.append(entry)

    def _gathering(
        self, frontier: Frontier, entry: FrontierEntry, step: Submit
    ) -> Iterator[ReachedPage | None] | None:
        """Begin a `SUBMIT ALL`. It turns its searches' pages itself, as the path would."""
        from webquery.navigation.gathering.searches import Gathering
        from webquery.navigation.submitting.steps import NoSuchForm

        onward = [(turn, state) for turn, state in entry.state.transitions if turns_page(turn)]
        path = Repeat(onward[0][0] if onward else NextStep(), 0, None)
        others = [each for each in entry.state.transitions if each not in onward]
        entry.state = State(entry.state.accepts or any(s.accepts for _, s in onward), others)

        def walk(start: Start, more: Collection[Extractor]) -> Iterator[ReachedPage | None]:
            extractors = dict.fromkeys((*self._own_extractors, *more))
            return Walk(self._stepper, path, extractors, whole=True).run([start])

        assert entry.source is not None
        try:
            gathering = Gathering(
                self._stepper, entry.source, step, frontier.start, self._extractors, walk
            )
        except NoSuchForm as error:
            frontier.form_errors.setdefault(step, error)
            return None
        frontier.form_errors[step] = None
        self._walked[gathering.trail] = self._pages.ledger.blame.reader
        return gathering.pages()

    def _gather(self, frontier: Frontier) -> Iterator[ReachedPage | None]:
        """Take one page from the `SUBMIT ALL` at the head of the queue, which then waits again."""
        entry = frontier.sent.popleft()
        for reached in entry.gathering or ():
            if reached is None:
                yield None
                continue
            here = FrontierEntry(reached.document, entry.state, entry.depth + reached.depth)
            if here.depth < self._deepest:
                self._stepper.extend(
                    frontier, reached.document, here, reached.trail, whole=self._whole
                )
            frontier.unsent.append(entry)
            if entry.state.accepts:
                yield reached._replace(depth=here.depth)
            return

    def _await(
        self, entry: FrontierEntry, frontiers: deque[Frontier]
    ) -> Generator[None, None, StoredPage | Failure]:
        if isinstance(entry.target, StoredPage):
            return entry.target
        assert isinstance(entry.target, PendingPage)
        slow_at, prefetching = time.monotonic() + _SLOW_SECONDS, False
        while entry.target.outcome is None:
            self._pages.poll()
            yield None
            is_underused = self._pages.pending < _AHEAD_PER_START * len(frontiers) // 2
            may_prefetch = self.ahead is None and not (self._uses_forms or self._route)
            if may_prefetch and is_underused and time.monotonic() > slow_at:
                if not prefetching:
                    prefetching = True
                    self._prefetcher.adopt(
                        chain(*(chain(each.sent, each.unsent) for each in frontiers))
                    )
                self._prefetcher.advance()
        return entry.target.outcome

    def _expand(
        self, frontier: Frontier, entry: FrontierEntry, outcome: StoredPage | Failure
    ) -> ReachedPage | None:
        if self._visits is not None:
            self._visits.append(WalkVisit.of(frontier.start, entry, outcome))
        checked = self._stepper.check_outcome(frontier, entry, outcome, self._extractors)
        if checked is None:
            return None
        if self._visits is not None and checked is not outcome:
            self._visits.append(WalkVisit.of(frontier.start, entry, checked))
        outcome = checked
        if isinstance(outcome, Failure) and entry.depth == 0 and frontier.start.required:
            raise outcome.error(self._pages.ledger.secrets)
        judge = self._blocks.check if entry.trail is None else self._trails.settle
        counted = judge(frontier, entry, outcome)
        document = None if counted is None else self._pages.use(counted)
        if document is None:
            return None
        goes_on = entry.depth < self._deepest and not _left_server(entry, document)
        trail = self._trails.trail_of(frontier, entry, document, goes_on=goes_on)
        expanded = frontier.expanded[entry.state]
        if goes_on and document.id not in expanded:
            expanded.add(document.id)
            self._stepper.extend(frontier, document, entry, trail, whole=self._whole)
        if not entry.state.accepts or document.id in frontier.found:
            return None
        frontier.found.add(document.id)
        return ReachedPage(frontier.start, document, entry.depth, trail)

    def _finish(self, frontier: Frontier) -> None:
        self._trails.close(frontier)
        for error in filter(None, frontier.form_errors.values()):
            if frontier.start.required:
                raise error
            self._pages.ledger.add(
                Gap("failed", frontier.start.place.url, error.cause, code=error.code)
            )


def _request_of(start: Start) -> Request:
    return start.place if isinstance(start.place, Request) else start.place.request


def _left_server(entry: FrontierEntry, document: StoredPage) -> bool:
    """Tell whether a `->` link was redirected to another server, where the walk stops."""
    return (
        isinstance(entry.target, PendingPage)
        and document.url != entry.target.request.url
        and entry.step == _LOCAL
        and not same_server(entry.target.request.url, document.url)
    )
