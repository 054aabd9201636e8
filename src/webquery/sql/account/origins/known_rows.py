"""--stop-at-known: end a newest-first listing where it has come to rows that are known."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing

from arro3.core import Table

from webquery.errors import QueryError, UsageError
from webquery.navigation.paths import steps_of
from webquery.navigation.trail import Trail, turns_page
from webquery.pages.store import StoredPage
from webquery.sql.account.origins.rewriting import SOURCES, SourceRewriter
from webquery.sql.bind.tables import RangeTable
from webquery.sql.engine.database import Database
from webquery.sql.execute.steps import StepRunner
from webquery.sql.plan.compiler import Plan
from webquery.sql.plan.planner import Copy, Fill, Step
from webquery.sql_quoting import quote_name


class KnownRows:
    """Fills the range that takes `[next]` a page at a time, and runs the query on each page."""

    def __init__(
        self,
        plan: Plan,
        database: Database,
        runner: StepRunner,
        key: Sequence[str],
        count: int,
        are_known: Callable[[Table], Sequence[bool]],
    ) -> None:
        self._plan = plan
        self._database = database
        self._runner = runner
        self._key = key
        self._count = count
        self._are_known = are_known
        self._streaks: Counter[Trail] = Counter()
        self._has_met = False

    def read(self, steps: Sequence[Step]) -> bool:
        """Tell whether some listing came to its known rows."""
        fills = [step for step in steps if isinstance(step, Fill)]
        leads = [fill for fill in fills if any(map(turns_page, steps_of(fill.table.range.path)))]
        if not leads:
            raise _unfit("the query follows no [next]")
        lead, at = leads[0], steps.index(leads[0])
        items = self._items(lead.table, [fill.table for fill in fills])
        rewriter = SourceRewriter(self._plan, self._database, self._runner.copies, by_row=items)
        rewriter.rewritten()
        if items not in rewriter.traced - rewriter.grouped:
            raise _unfit("the rows of the result are not those of a listing")
        for step in steps[:at]:
            self._runner.run(step)
        # A stored subquery would keep only the pages so far.
        later = [step for step in steps[at + 1 :] if not isinstance(step, Copy)]
        loader, checked, due = self._runner.loaders[lead.table], 0, 1
        with closing(self._runner.one_by_one(lead)) as pages:
            for _ in pages:
                if loader.sources >= due:
                    # Where the sources name the columns, each check reads all pages so far.
                    due = loader.sources + 1 + loader.sources // 50
                    checked = self._check(lead, later, items, checked)
        self._check(lead, later, items, checked)
        return self._has_met

    def _items(self, lead: RangeTable, tables: list[RangeTable]) -> RangeTable:
        """Give the range whose rows are the items of the listing."""
        readers = [table for table in tables if table.start_table is lead]
        rewriter = SourceRewriter(self._plan, self._database, self._runner.copies)
        rewriter.rewritten()
        readers = [table for table in readers if table in rewriter.traced]
        return next((table for table in readers if table.range.record), [*readers, lead][0])

    def _check(self, lead: Fill, later: Sequence[Step], items: RangeTable, first: int) -> int:
        """Judge the rows from the page `first` on, and give the first page that is still to do."""
        runner, database = self._runner, self._database
        runner.loaders[lead.table].flush(final=True)
        keys = ", ".join(map(quote_name, self._key))
        try:
            for step in later:
                if isinstance(step, Fill):
                    runner.inputs[step].forget()
                runner.run(step)
            rewriter = SourceRewriter(self._plan, database, runner.copies, by_row=items)
            rows = database.table(rewriter.rewritten(), "__wq_rows")
            query = database.query(
                f"SELECT {keys}, {SOURCES}[1] AS {SOURCES} FROM __0 "
                f"WHERE {SOURCES}[1] >= {first << 32}",
                rows,
            )
            database.run(query, "CREATE OR REPLACE TABLE __wq_latest AS ", locate=False)
        except QueryError:
            return first  # A later page may bring a column that the query names.
        latest = database.arrow(f"FROM __wq_latest ORDER BY {SOURCES}")
        # An item that gives several rows is known only if they all are.
        known: dict[int, bool] = {}
        ordinals = database.execute(f"SELECT {SOURCES} FROM __wq_latest ORDER BY 1").fetchall()
        for (ordinal,), is_known in zip(ordinals, self._are_known(latest), strict=True):
            known[ordinal] = known.get(ordinal, True) and is_known
        trails = {each.document.id: each.trail for each in runner.reached[lead.table]}
        for ordinal, is_known in known.items():
            reached = runner.reached[items][ordinal >> 32]
            page = reached.document
            if items is not lead.table and isinstance(reached.start.place, StoredPage):
                page = reached.start.place
            trail = trails[page.id]
            self._streaks[trail] = self._streaks[trail] + 1 if is_known else 0
            if self._streaks[trail] >= self._count:
                trail.is_cut = self._has_met = True
        return runner.loaders[items].sources


def _unfit(cause: str) -> UsageError:
    return UsageError(
        f"--stop-at-known has no listing to end: {cause}",
        remedy="give a row for each record of the pages along [next]*, or leave the flag out",
    )
