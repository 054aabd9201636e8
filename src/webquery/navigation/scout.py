"""Fetch ahead while a walk waits for a slow page, so that it stalls nothing else."""

from collections.abc import Collection, Iterable

from webquery.fetch.messages import Request
from webquery.navigation.automaton import State
from webquery.navigation.moves import Moves
from webquery.navigation.paths import Link
from webquery.navigation.reading import Extractor
from webquery.navigation.trail import Lead
from webquery.navigation.web import Document, Visit


class Scout:
    """Asks only for what the walk will ask for too. The walk alone decides order and depth."""

    def __init__(self, moves: Moves, needs: Collection[Extractor], *, whole: bool) -> None:
        self._moves = moves
        self._needs = needs
        self._whole = whole
        self._seen: set[tuple[Visit, State]] = set()
        self._watched: list[tuple[Visit, State]] = []

    def adopt(self, leads: Iterable[Lead]) -> None:
        for lead in leads:
            if isinstance(lead.place, Request):
                self._watch(self._moves.web.want(lead.place, self._needs), lead.state)
            elif isinstance(lead.place, Visit) and isinstance(lead.step, Link | None):
                self._watch(lead.place, lead.state)

    def advance(self) -> None:
        watched, self._watched = self._watched, []
        for visit, state in watched:
            if visit.outcome is None:
                self._watched.append((visit, state))
            elif isinstance(visit.outcome, Document) and visit.outcome.url == visit.request.url:
                self._follow(visit.outcome, state)

    def _follow(self, document: Document, state: State) -> None:
        for step, after in state.moves:
            if isinstance(step, Link):
                for url in self._moves.addresses(document, step):
                    request = Request(url, session=document.session, whole=self._whole)
                    if url != document.url:
                        self._watch(self._moves.web.want(request, self._needs), after)

    def _watch(self, visit: Visit, state: State) -> None:
        if (visit, state) not in self._seen:
            self._seen.add((visit, state))
            self._watched.append((visit, state))
