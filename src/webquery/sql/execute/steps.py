"""Carry out a plan's steps: walk the web, and fill the tables."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field

from webquery.documents.content.fragments import fragment_names
from webquery.extractors.rows import PAGE_PARTS
from webquery.listings.book import ListingBook
from webquery.navigation.frontier import ReachedPage
from webquery.navigation.paths import STAY, DefinedLink, steps_of, uses_forms
from webquery.navigation.steps import Stepper
from webquery.navigation.visits import WalkVisit
from webquery.navigation.walk import Walk
from webquery.pages.extraction import Extractor
from webquery.pages.store import PageStore
from webquery.report.ledger import Ledger
from webquery.sql.bind.tables import ORDINAL, RangeTable
from webquery.sql.engine.database import Database
from webquery.sql.engine.probes import Prober
from webquery.sql.execute.copies import Copies
from webquery.sql.execute.defined_links import LinkMatcher
from webquery.sql.execute.inputs import Input, Inputs
from webquery.sql.execute.link_status import check_links
from webquery.sql.execute.loaders import DocumentLoader, Loader, PageRowLoader
from webquery.sql.execute.recursion import run_rounds
from webquery.sql.execute.starts import as_url, starts_of
from webquery.sql.plan.compiler import Plan
from webquery.sql.plan.planner import Copy, Fill, Loop, Step

_FIRST_BATCH = 4
_STARTS_IN_STEP = 64
_BATCH_SECONDS = 0.25
_END = object()

Wanted = Callable[[], int]
"""Tells how many more rows a LIMIT and its OFFSET take."""


@dataclass(slots=True)
class Cost:
    """The requests and the time that a table took, added up over its `with` blocks.

    The gaps that are met in them are the table's.
    """

    ledger: Ledger
    table: RangeTable
    requests: int = 0
    seconds: float = 0.0

    def __enter__(self) -> None:
        self.ledger.blame.reader = self.table
        self.requests -= self.ledger.requests
        self.seconds -= time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.ledger.blame.reader = None
        self.requests += self.ledger.requests
        self.seconds += time.perf_counter()


@dataclass(slots=True)
class _Reads:
    """What is read from a range's pages, by the range itself and by those that start from it."""

    extractors: list[Extractor] = field(default_factory=list)
    any_body: bool = False
    """Whether bodies of every media type are needed, as they are for records."""


@dataclass(frozen=True, slots=True)
class _LimitPace:
    """Sizes batches so that no more pages are fetched than a LIMIT is likely to need."""

    wanted: Wanted
    goal: int
    first_source: int

    def cap(self, size: int, source: int) -> int:
        """Take no more pages than would reach the goal, if they gave rows as those so far did."""
        produced = self.goal - self.wanted()
        if not produced:
            return size
        return max(1, min(size, self.wanted() * (source - self.first_source) // produced))


def fills_in(steps: Sequence[Step]) -> Iterator[Fill]:
    for step in steps:
        if isinstance(step, Loop):
            yield from fills_in(step.steps)
        elif isinstance(step, Fill):
            yield step


def fetches(fill: Fill) -> bool:
    return fill.table.start_table is None or fill.table.range.path != STAY


class StepRunner:
    """Runs the steps of a plan, and holds each table's loader, inputs and cost."""

    def __init__(self, plan: Plan, database: Database, pages: PageStore) -> None:
        self._plan = plan
        self._database = database
        self._pages = pages
        links = {
            name: LinkMatcher(kind, database, pages).links for name, kind in plan.links.items()
        }
        self._stepper = Stepper(pages, links)
        self._batch_sizes: dict[RangeTable, int] = {}
        self._row_counts: dict[RangeTable, int] = {}
        self._reads: dict[RangeTable, _Reads] = defaultdict(_Reads)
        self.book = ListingBook(pages)
        self.visits: dict[RangeTable, list[WalkVisit]] | None = None
        """Set by a caller that wants all that each range met, and `reached` with it."""
        self.reached: defaultdict[RangeTable, list[ReachedPage]] = defaultdict(list)
        """Each range's pages, by their source numbers."""
        fills = list(fills_in(plan.steps))
        self.copies = Copies(database)
        self.inputs = {fill: Inputs(database, fill, plan.ranges, plan.text) for fill in fills}
        self.loaders = {fill.table: self._loader(fill.table) for fill in fills}
        self.costs = {table: Cost(pages.ledger, table) for table in self.loaders}
        for table in reversed(self.loaders):
            self._read_ahead(table)

    @property
    def undecided(self) -> bool:
        return any(loader.undecided for loader in self.loaders.values())

    def run(self, step: Step, *, final: bool = True) -> bool:
        """Carry a step out to its end, and tell whether it had anything new to do."""
        if isinstance(step, Copy):
            self.copies.store(step)
            return False
        if isinstance(step, Loop):
            return self._repeat(step)
        new, _ = self._new_inputs(step)
        loader = self.loaders[step.table]
        if step.table.role == "status":
            links = [as_url(step, i.start) for i in new if i.start is not None]
            with self.costs[step.table]:
                check_links(self._stepper, self._database, step.table, links)
            return bool(new)
        for _ in self._load(step, self._walk(step), new):
            pass
        loader.flush(final=final)
        return bool(new)

    def _repeat(self, loop: Loop) -> bool:
        def fill() -> bool:
            return any([self.run(inner) for inner in loop.steps])  # noqa: C419

        database = self._database
        has_types = not any(each.table.range.has_own_columns for each in fills_in(loop.steps))
        found_new = has_types and run_rounds(database, loop, fill)
        counting = Prober(database).find([database.expression("count(*)")], loop.scope)
        while True:
            while fill():
                found_new = True
            counts = database.rows(counting) if counting else []
            if all(rows < database.parameters[loop.bound] for (rows,) in counts):
                return found_new
            database.parameters[loop.bound] *= 2

    def batches(
        self, fill: Fill, *, may_stop_early: bool, by_rows: bool, wanted: Wanted | None
    ) -> Generator[bool, None, None]:
        """Fill a range a batch at a time, showing the query that batch alone. True is the last.

        `may_stop_early`: batches begin small, and little is fetched ahead.
        `by_rows`: each row may cost a request later, so a page's rows are handed on in parts.
        `wanted`: a page past the LIMIT must not be read, or its failure would count as a gap.
        """
        table, loader = fill.table, self.loaders[fill.table]
        new, shown_from = self._new_inputs(fill)
        walk = self._walk(fill)
        # Among several starts, the order of rows would come to depend on the LIMIT.
        pace = _LimitPace(wanted, wanted(), loader.sources) if wanted and len(new) == 1 else None
        size = 1 if pace else self._batch_sizes.get(table, _FIRST_BATCH)
        walk.ahead = size if may_stop_early else None
        shown_until, due = loader.sources, time.monotonic() + _BATCH_SECONDS
        try:
            for _ in self._load(fill, walk, new):
                gathered = loader.sources - shown_until
                if gathered and ((may_stop_early and gathered >= size) or time.monotonic() > due):
                    loader.flush(final=False)
                    began = time.monotonic()
                    yield from self._show(table, shown_from, by_rows, is_last=False)
                    shown_until = loader.sources
                    shown_from = shown_from if self.undecided else shown_until
                    size = self._batch_sizes[table] = size * 2 if gathered >= size else size
                    size = pace.cap(size, shown_until) if pace else size
                    walk.ahead = size if may_stop_early else None
                    now = time.monotonic()
                    due = now + min(max(_BATCH_SECONDS, 4 * (now - began)), 8 * _BATCH_SECONDS)
            loader.flush(final=True)
            yield from self._show(table, shown_from, by_rows, is_last=True)
        finally:
            table.show(self._database)

    def one_by_one(self, fill: Fill) -> Generator[None, None, None]:
        """Fill a range, and pause after each page, before the next of its listing is asked for."""
        walk = self._walk(fill)
        walk.ahead = _STARTS_IN_STEP
        yield from self._load(fill, walk, self._new_inputs(fill)[0])

    def _show(self, table: RangeTable, source: int, by_rows: bool, is_last: bool) -> Iterator[bool]:
        first = source << 32
        while by_rows:
            size = self._row_counts.get(table, _FIRST_BATCH * 2)
            edge = f"SELECT {ORDINAL} o FROM {table.name} WHERE o >= ? ORDER BY o LIMIT 1 OFFSET ?"
            beyond = self._database.execute(edge, [first, size]).fetchall()
            if not beyond:
                break
            table.show(self._database, first, beyond[0][0] - 1)
            yield False
            first, self._row_counts[table] = beyond[0][0], size * 2
        table.show(self._database, first)
        yield is_last

    def _new_inputs(self, fill: Fill) -> tuple[list[Input], int]:
        """Give the inputs not yet walked, and the first source that holds rows of any input."""
        loader = self.loaders[fill.table]
        new, first = [], loader.sources
        for input_ in self.inputs[fill].read():
            if input_.key in loader.first_source:
                first = min(first, loader.first_source[input_.key])
            else:
                loader.first_source[input_.key] = loader.sources
                new.append(input_)
        return new, first

    def _walk(self, fill: Fill) -> Walk:
        table = fill.table
        reads = self._reads[table]
        extractors = list(reads.extractors)
        for step in steps_of(table.range.path):
            if isinstance(step, DefinedLink):
                extractors.append(self._plan.links[step.name].rows_of)
        if any(lookup.role == "status" for lookup in self._plan.lookups):
            extractors.append(fragment_names)
        ranges = [each.range for each in self.loaders]
        return Walk(
            self._stepper,
            table.range.path,
            extractors,
            reads.any_body,
            fill.max_depth,
            walked=self.book.walked,
            visits=self.visits[table] if self.visits else None,
            wants_logins=any(r.kind == "Condition" or uses_forms(r.path) for r in ranges),
        )

    def _load(self, fill: Fill, walk: Walk, inputs: list[Input]) -> Iterator[None]:
        loader = self.loaders[fill.table]
        whole = self._reads[fill.table].any_body
        may_stop_early = walk.ahead is not None
        starts = starts_of(self._pages, fill, inputs, whole=whole, may_stop_early=may_stop_early)
        pages = walk.run(starts)
        cost = self.costs[fill.table]
        while True:
            with cost:
                reached = next(pages, _END)
                if isinstance(reached, ReachedPage):
                    loader.add(reached)
                    if self.visits:
                        self.reached[fill.table].append(reached)
                    if fill.table.range.kind == "Anchor":  # Its rows may become starts.
                        self._stepper.note_acting_links(reached.document)
            if reached is _END:
                return
            yield

    def _loader(self, table: RangeTable) -> Loader:
        if table.range.record and table.range.record.auto:
            from webquery.sql.execute.auto_loader import AutoLoader

            return AutoLoader(table, self._database, self._pages, self.book)
        if table.range.record:
            from webquery.sql.execute.record_loader import RecordLoader

            return RecordLoader(table, self._database, self._pages, self.book)
        if table.range.kind == "Document":
            return DocumentLoader(table, self._database, self._pages, self.book)
        return PageRowLoader(table, self._database, self._pages)

    def _read_ahead(self, table: RangeTable) -> None:
        """Have what a range reads from an earlier range's pages extracted when these arrive."""
        reads = self._reads[table]
        reads.any_body |= table.range.record is not None
        reads.extractors[:0] = self.loaders[table].extractors
        if table.start_table and table.range.path == STAY:
            earlier, part = self._reads[table.start_table], PAGE_PARTS.get(table.range.kind)
            earlier.any_body |= reads.any_body
            if not (part and part.is_costly):
                earlier.extractors += reads.extractors
