"""The URLs that an audit has put off, since they may belong to a trap."""

import heapq
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import count

from webquery.pages.store import StoredPage

PLAIN, FROM_PLAIN, FROM_SUSPECT = range(3)
"""The ranks: a plain URL; a suspect that a plain page links to; one that only suspects do."""
_SAMPLE = 20


@dataclass(eq=False, slots=True)
class Visit:
    """A URL to ask for. Without `is_crawled`, its page's links are not followed."""

    url: str
    depth: int = 0
    source: StoredPage | None = None
    rank: int = PLAIN
    family: Hashable = None
    is_crawled: bool = True
    is_sent: bool = False


class Agenda:
    """Gives visits by rank. Within one, the families take turns, so that none starves another.

    All that a suspect page links to takes one turn. A trap that multiplies is thus soon known to
    pass --max-pages, and can be given up before it has cost its server thousands of pages.
    """

    def __init__(self) -> None:
        self._heap: list[tuple[int, int, int, Visit]] = []
        self._order = count()
        self._turns: Counter[tuple[int, Hashable]] = Counter()
        self._last_source: dict[Hashable, StoredPage | None] = {}
        self._waiting: Counter[Hashable] = Counter()
        self._is_costly: dict[Hashable, bool] = {}
        self._barren: Counter[Hashable] = Counter()

    def add(self, visit: Visit) -> None:
        self._waiting[visit.family] += 1
        self._push(visit)

    def promote(self, visit: Visit, rank: int) -> None:
        visit.rank = rank
        self._push(visit)

    def take(self) -> Visit | None:
        while self._heap:
            rank, *_, visit = heapq.heappop(self._heap)
            if rank == visit.rank:
                self._waiting[visit.family] -= 1
                return visit
        return None

    def note(self, visit: Visit, *, was_asked: bool) -> None:
        """What robots.txt or --exclude forbids costs nothing, and so may the rest of its family."""
        self._is_costly[visit.family] = was_asked and self._is_costly.get(visit.family, True)
        self._barren[visit.family] += 1

    def note_plain_page(self, found_by: Visit) -> None:
        self._barren[found_by.family] = 0

    def is_barren(self, visit: Visit) -> bool:
        """Tell whether a visit's family has long led to no new plain page, as a calendar may."""
        return self._barren[visit.family] >= _SAMPLE

    @property
    def cost(self) -> int:
        """At least how many requests it would take to finish."""
        return sum(self._waiting[kin] for kin, is_costly in self._is_costly.items() if is_costly)

    def _push(self, visit: Visit) -> None:
        if visit.rank != FROM_SUSPECT or self._last_source.get(visit.family) is not visit.source:
            self._turns[visit.rank, visit.family] += 1
        self._last_source[visit.family] = visit.source
        turn = self._turns[visit.rank, visit.family]
        heapq.heappush(self._heap, (visit.rank, turn, next(self._order), visit))
