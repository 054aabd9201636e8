"""`WalkVisit`: one page that a walk asked for, and what came of it."""

from typing import NamedTuple

from webquery.fetch.messages import Failure
from webquery.navigation.frontier import FrontierEntry, Start
from webquery.pages.store import PendingPage, StoredPage


class WalkVisit(NamedTuple):
    """A page or a failure that a walk met on its way from a start."""

    start: Start
    url: str
    """As it was asked for, before any redirect."""
    outcome: StoredPage | Failure
    depth: int
    is_leaf: bool
    """Whether the path ends here, so that losing this page loses no other."""

    @classmethod
    def of(cls, start: Start, entry: FrontierEntry, outcome: StoredPage | Failure) -> "WalkVisit":
        request = (entry.target if isinstance(entry.target, PendingPage) else outcome).request
        is_leaf = entry.trail is None and not entry.state.transitions
        return cls(start, request.url, outcome, entry.depth, is_leaf)
