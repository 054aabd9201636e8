"""What a crawl task is given, and what it gives back.

A result names extractors and routes by the number of an order, since their copies would not equal
the run's own.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from webquery.fetch.leases import HostState, Usage
from webquery.fetch.messages import Failure, Request
from webquery.fetch.policy.job import FetchJob
from webquery.pages.extraction import Extractor
from webquery.pages.lookahead import Lookahead, RoutePlace
from webquery.report.entries import Gap


class PageOrder(NamedTuple):
    """A page for a task to fetch and read."""

    request: Request
    extractors: Collection[Extractor]
    lookahead: Lookahead | None = None
    job: FetchJob | None = None
    """How far an earlier task took it, up to a redirect."""


class HostOrders(NamedTuple):
    """A task's work on one server."""

    orders: range
    pages: int
    """The most that it may ask for, with those that its routes lead to."""
    known: set[int]
    """The checksums of the URLs that the run has met there."""


ReadPage = tuple[
    int,
    tuple[Any, ...],
    tuple[str, int, dict[str, str], None, None, tuple[Gap, ...]],
    bytes | None,
    int,
    list[Any] | dict[int, Any],
    tuple[Gap, ...],
]
"""The order that led to a page, the fields of its request and of its response, its body and
its length, the values of all the order's extractors or of some by position, and the gaps that they
found. Plain tuples are the cheapest to unpickle."""


class UnfinishedPage(NamedTuple):
    """A page that a task came upon or began, and leaves to another."""

    order: int
    request: Request
    place: RoutePlace | None
    job: FetchJob | None


class CrawlEnd(NamedTuple):
    """What the tasks that follow need to know."""

    learnt: dict[str, HostState]
    seen: dict[str, list[int]]
    unfinished: list[UnfinishedPage]
    needs_run: set[str]
    """The servers whose pages only the run itself may render."""
    notes: tuple[str, ...]
    reading_share: float | None
    """How much of its time went on reading pages; None if it was too short to tell."""


class CrawlPart(NamedTuple):
    """One part of a task's result. Its `usage` covers its pages."""

    usage: Usage
    pages: list[ReadPage]
    failures: list[Failure]
    end: CrawlEnd | None = None
