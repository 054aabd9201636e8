"""Fetch ahead while a walk waits for a slow page, so that it stalls nothing else."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from webquery.fetch.messages import Request
from webquery.navigation.automaton import State
from webquery.navigation.following import following
from webquery.navigation.frontier import FrontierEntry
from webquery.navigation.paths import LinkStep
from webquery.navigation.steps import Stepper
from webquery.pages.extraction import Extractor
from webquery.pages.store import PendingPage, StoredPage


class Prefetcher:
    """Sends early the requests that a walk will send anyway. The walk decides order and depth."""

    def __init__(
        self, stepper: Stepper, extractors: Collection[Extractor], *, whole: bool, deepest: float
    ) -> None:
        self._stepper = stepper
        self._extractors = extractors
        self._whole = whole
        self._deepest = deepest
        self._seen: defaultdict[tuple[State, int], set[str]] = defaultdict(set)
        """The URLs ever watched, by state and session."""
        self._watched: list[tuple[PendingPage, State, int]] = []

    def adopt(self, entries: Iterable[FrontierEntry]) -> None:
        for entry in entries:
            if isinstance(entry.target, Request):
                self._watch(
                    self._stepper.pages.want(entry.target, self._extractors),
                    entry.state,
                    entry.depth,
                )
            elif isinstance(entry.target, PendingPage) and isinstance(entry.step, LinkStep | None):
                self._watch(entry.target, entry.state, entry.depth)

    def advance(self) -> None:
        watched, self._watched = self._watched, []
        for pending, state, depth in watched:
            if pending.outcome is None:
                self._watched.append((pending, state, depth))
            elif (
                isinstance(pending.outcome, StoredPage)
                and pending.outcome.url == pending.request.url
            ):
                self._follow(pending.outcome, state, depth + 1)

    def _follow(self, document: StoredPage, state: State, depth: int) -> None:
        for step, after in state.transitions:
            if isinstance(step, LinkStep):
                seen = self._seen[after, document.session]
                for url in self._stepper.link_urls(document, step):
                    if url not in seen and url != document.url:
                        link = following(document.request, url, whole=self._whole)
                        request = self._stepper.guarded(link)
                        self._watch(
                            self._stepper.pages.want(request, self._extractors), after, depth
                        )

    def _watch(self, pending: PendingPage, state: State, depth: int) -> None:
        seen = self._seen[state, pending.request.session]
        if pending.request.url not in seen and depth < self._deepest:
            seen.add(pending.request.url)
            self._watched.append((pending, state, depth))
