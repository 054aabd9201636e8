"""The breadth-first search from one start, over pairs of document and automaton state."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from webquery.errors import QueryError
from webquery.fetch.messages import Request
from webquery.navigation.automaton import State
from webquery.navigation.paths import Step
from webquery.navigation.trail import Trail
from webquery.pages.store import PendingPage, StoredPage

if TYPE_CHECKING:  # A query without `[next]` does not load it.
    from webquery.navigation.api.paginator import ListingPage, Turning
    from webquery.navigation.repeats import PagesMet


@dataclass(eq=False, slots=True)
class Start:
    """Where a walk begins: a request, or a page that is already loaded."""

    key: Hashable
    """The caller's name for it."""
    place: Request | StoredPage
    values: tuple[object, ...] = ()
    """What the path's form steps fill in."""
    required: bool = False
    """Whether it is an error, and not an entry in the report, if it fails to load."""
    score: float | None = None
    is_written: bool = False
    """Whether it is a range's only start, computed from strings and parameters alone."""


class ReachedPage(NamedTuple):
    """A page that the path reaches from a start, and the fewest steps to it."""

    start: Start
    document: StoredPage
    depth: int
    trail: Trail


@dataclass(slots=True)
class FrontierEntry:
    """A queued step. For `[next]` and form steps, `target` is None until the step is taken."""

    target: Request | PendingPage | StoredPage | None
    state: State
    depth: int = 0
    step: Step | None = None
    source: StoredPage | None = None
    trail: Trail | None = None
    """For a step to a next page, the trail that it continues."""
    turning: "Turning | None" = None
    """For such a step once it is taken, the requests that are to be tried."""
    gathering: Iterator[ReachedPage | None] | None = None
    """For a `SUBMIT ALL` once it is taken, the pages of its searches."""


@dataclass(eq=False, slots=True)
class Frontier:
    """The queue of one start's search, and the record of what it has seen."""

    start: Start
    sent: deque[FrontierEntry] = field(default_factory=deque)
    unsent: deque[FrontierEntry] = field(default_factory=deque)
    """These come after `sent`: together they are the search's queue."""
    queued: dict[tuple[State, int, bool], set[str]] = field(default_factory=dict)
    """The URLs ever queued, by state, session, and whether the link was local."""
    expanded: dict[State, set[int]] = field(default_factory=lambda: defaultdict(set))
    """The ids of the pages whose steps were taken, by the state in which they were."""
    found: set[int] = field(default_factory=set)
    listing: dict[Hashable, StoredPage] = field(default_factory=dict)
    """The pages met along `[next]`, by normalized URL."""
    listing_pages: "dict[tuple[Step, int], ListingPage]" = field(default_factory=dict)
    """The place in its listing of each page that a step to a next page led to, by the page's id."""
    trails: dict[int, Trail] = field(default_factory=dict)
    """The trail of each page that may be asked for it again, by its id."""
    met: dict[Trail, "PagesMet"] = field(default_factory=dict)
    turning: set[Trail] = field(default_factory=set)
    """The trails from whose last page the search takes `[next]`."""
    form_errors: dict[Step, QueryError | None] = field(default_factory=dict)
    """For each form step tried, why no page could take it; None once one did."""
