"""One run of a query, from its text to its report."""

import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from webquery.errors import Cancelled, Error, LimitError, QueryError
from webquery.navigation.paths import uses_forms
from webquery.pages.store import PageStore
from webquery.report.entries import Gap, failure_gap
from webquery.report.judgement import judge, read_baseline
from webquery.report.ledger import Ledger
from webquery.report.secrets import names_a_secret
from webquery.settings.fields import Settings
from webquery.sql.bind.tables import NO_TYPE, RangeTable
from webquery.sql.engine.arrow import arrow_table
from webquery.sql.engine.database import Column, Database
from webquery.sql.engine.errors import UNKNOWN_NAME_CODES
from webquery.sql.execute.batching import Batcher, Divided
from webquery.sql.execute.output import ResultBuilder
from webquery.sql.execute.sampling import LateColumns
from webquery.sql.execute.steps import StepRunner, fills_in
from webquery.sql.plan.compiler import compile_query
from webquery.sql.plan.planner import Step
from webquery.sql.syntax.arguments import Arguments, Parameters
from webquery.sql.syntax.masking import masked_query

if TYPE_CHECKING:
    from webquery.sql.account.completeness import Accountant
    from webquery.sql.account.origins.tracer import Tracer


class Execution:
    """The engine's side of a `Run`: it compiles one query, and computes its batches in DuckDB.

    Making one fetches nothing; `batches` does the work. Only `interrupt` is for other threads.
    """

    def __init__(
        self,
        text: str,
        parameters: Parameters,
        frames: Mapping[str, Any],
        settings: Settings,
        pages: PageStore | None = None,
        tracer: "Tracer | None" = None,
    ) -> None:
        self.ledger = pages.ledger if pages else Ledger()
        self._text = text
        self._tracer = tracer
        self._settings = settings
        self._builder: ResultBuilder | None = None
        self._exhausted = False
        self._is_stopped = self._is_explained = False
        self._stopping = threading.Lock()
        self._resources = ExitStack()
        if len(text) > settings.max_query:
            raise LimitError(
                f"The query is longer than {settings.max_query:,} characters",
                remedy="put its data in a file or a parameter, or raise --max-query",
                code="max-query",
                setting="max_query",
            )
        arguments = Arguments(parameters)
        self._frames = list(frames)
        self._ranges: Sequence[RangeTable] = ()
        for name, value in arguments.values.items():
            if names_a_secret(name) and isinstance(value, str):
                self.ledger.secrets.add(value)
        self._baseline = read_baseline(settings.baseline) if settings.baseline else None
        self.database = Database(settings, arguments.values)
        with ExitStack() as resources, self._annotating_errors():
            resources.callback(self.database.close)
            self._plan = compile_query(self.database, text, arguments, frames, settings)
            self._ranges = self._plan.ranges
            # Forms need live tokens and sessions, so a query that sends one is not resumed.
            if not any(uses_forms(table.range.path) for table in self._plan.ranges):
                self.ledger.task = ascii((text, arguments.values))
            self.pages = pages or PageStore(settings, self.ledger)
            self._resources.callback(self.pages.close)
            self._runner = StepRunner(self._plan, self.database, self.pages)
            self._batcher = Batcher(self._plan, self.database, self._runner)
            self._check()
            if tracer:
                tracer.begin(self._plan, self.database, self._runner, self.pages)
            resources.pop_all()

    @property
    def columns(self) -> list[Column] | None:
        """None until the sources that name their own columns have been read."""
        if self._plan.statement.explain:
            return [Column("plan", "VARCHAR")]
        return self._builder.columns if self._builder else None

    def batches(self) -> Generator[str, None, None]:
        """Yield, at least once, SQL that reads the next rows. It is valid until the next yield."""
        try:
            with self._annotating_errors():
                if self._plan.statement.explain:
                    yield self._explain()
                else:
                    yield from self._run()
                    self._conclude()
            # The cache reads this as the pages are closed, and resumes a run that did not finish.
            self._is_stopped = self.pages.has_given_up
            self.ledger.finished = not self._is_stopped
            self._weigh_gaps()
            if self._tracer:
                self._tracer.weigh()
        except Error as error:
            if self.pages.has_given_up:  # The page that is missing may be all that is wrong.
                self.ledger.cancelled = True
                self.stop()
                raise Cancelled from None
            self.ledger.add(failure_gap(error))
            self._runner.book.close(may_read=False)
            self.ledger.finished = True
            raise
        except BaseException:
            self.stop()
            raise
        finally:
            self._resources.close()

    @property
    def may_fetch(self) -> bool:
        """Whether the run has sent requests, and may have more to send or to wait for."""
        return self.pages.has_requests and not self._exhausted

    def interrupt(self) -> None:
        """Break off the statement that DuckDB is running, unless it is one of `stop`."""
        if self._stopping.acquire(blocking=False):
            try:
                self.database.interrupt()
            finally:
                self._stopping.release()

    def stop(self) -> None:
        """End the run early, and count what was found so far. After its end, this does nothing."""
        if self._is_stopped or self.ledger.finished:
            return
        self._is_stopped = True
        explain = self._plan.statement.explain
        with self._stopping, self._resources:
            if not explain or (explain == "analyze" and not self._is_explained):
                detail = "the run was stopped before its end"
                self.ledger.add(Gap("truncated", None, detail, code="stopped"))
                self._runner.book.close(may_read=False)
                if self._builder and self._builder.rows_sql:
                    self._account()
                self._weigh_gaps()

    def _check(self) -> None:
        """Raise the errors that can be found before anything is fetched."""
        if not any(fill.table.range.has_own_columns for fill in fills_in(self._plan.steps)):
            self._builder = ResultBuilder(self._plan, self.database)
            for inputs in self._runner.inputs.values():
                inputs.check()
            return
        try:
            self.database.describe(self._plan.query)
        except QueryError as error:
            if error.code in UNKNOWN_NAME_CODES:
                raise

    def _run(self) -> Iterator[str]:
        if self._tracer:
            self._tracer.read_ahead(self._plan.steps)
        late_columns = LateColumns(self._plan, self.database, self._runner)
        steps = late_columns.run(self._plan.steps)
        self._batcher.cut_short.update(late_columns.cut_short)
        builder = self._builder = self._builder or self._bind_late()
        divided = self._divided(steps)
        wanted = None if builder.remaining is None else builder.wanted
        batches = self._batcher.batches(steps, divided, wanted)
        for is_last in batches if builder.remaining != 0 else [True]:
            self._exhausted = is_last and builder.remaining != 0
            self.ledger.rows += builder.compute()
            yield builder.rows_sql
            if builder.remaining == 0:
                break
        else:
            self._exhausted = True

    def _bind_late(self) -> ResultBuilder:
        """Bind the query once its sources have given their columns.

        If no source gave any column, accept each column that the query names, as NULL.
        """
        blank = [table for table in self._plan.ranges if table.is_blank]
        while True:
            try:
                return ResultBuilder(self._plan, self.database)
            except QueryError as error:
                if not blank or error.code != "unknown-column":
                    raise
                table, name = blank[0], self.database.unknown_column(self._plan.query)
                if name is None or name in dict(table.columns):
                    raise
                table.bind_late(self.database, [*table.columns, Column(name, NO_TYPE)])

    def _divided(self, steps: Sequence[Step]) -> Divided:
        if self._builder is None or not self._builder.streams:
            return {}
        by_rows = self._builder.remaining is not None
        selects = [self._plan.query, *self._builder.feeders]
        return self._batcher.divided(steps, selects, by_rows=by_rows)

    def _conclude(self) -> None:
        for table, loader in self._runner.loaders.items():
            with self._runner.costs[table]:
                loader.finish(exhausted=self._exhausted and table not in self._batcher.cut_short)
        self._runner.book.close(may_read=True)
        self._account()
        judge(self.ledger, self._settings, self._baseline)
        if self._tracer:
            cut_short = self._batcher.cut_short if self._exhausted else self._plan.ranges
            self._tracer.conclude(list(self.ledger.filled), cut_short)

    def _account(self) -> None:
        assert self._builder is not None
        names = [column.name for column in self._builder.columns]
        self.ledger.filled = dict(zip(names, self._builder.filled, strict=True))
        for table in self._plan.ranges:
            table.show(self.database)
        if accountant := self._accountant():
            accountant.report(self.ledger)

    def _weigh_gaps(self) -> None:
        """Work out what the gaps may have done. Some are known only once the pages are closed."""
        self._resources.close()
        if self._builder and self.ledger.gaps and not self._plan.statement.explain:
            from webquery.sql.account.effect.answer import effect_of

            self.ledger.effect = effect_of(
                self._plan, self.database, self._builder, self._runner, self.pages
            )

    def _accountant(self) -> "Accountant | None":
        loaders = self._runner.loaders
        if self._builder is None or not any(table.range.record for table in loaders):
            return None
        from webquery.sql.account.completeness import Accountant

        exhausted = self._exhausted and not self._batcher.cut_short
        return Accountant(
            self._plan, self.database, self._builder, self._runner, exhausted=exhausted
        )

    def _explain(self) -> str:
        from webquery.sql.explain import Explainer

        analyze = self._plan.statement.explain == "analyze"
        explainer = Explainer(self._plan, self.database, bool(self._divided(self._plan.steps)))
        if analyze:
            for _ in self._run():
                pass
            self._conclude()
            explainer.measured, explainer.accountant = self._runner, self._accountant()
        lines = explainer.lines(self.ledger.rows if analyze else None)
        rows = arrow_table([[self.ledger.secrets.mask(line) for line in lines]], ["VARCHAR"])
        self.database.load(rows, "CREATE TABLE __wq_plan AS SELECT c0 AS plan")
        self.ledger.rows = self.ledger.rows if analyze else len(lines)
        self._is_explained = True
        return "FROM __wq_plan"

    def _pinpoint(self, error: QueryError) -> None:
        from webquery.sql.diagnose.errors import pinpoint
        from webquery.sql.diagnose.names import KnownNames

        names = KnownNames(self._ranges, self._frames)
        pinpoint(error, self._text, self.database, self._settings, names)

    @contextmanager
    def _annotating_errors(self) -> Iterator[None]:
        """Give an error the user's text to point at, and keep secrets out of it."""
        try:
            yield
        except RecursionError:
            raise LimitError(
                "The query is nested too deeply to be planned",
                remedy="split it into CTEs, or use IN (...) for a long chain of conditions",
                code="max-nesting",
                setting="max_nesting",
            ) from None
        except Error as error:
            if isinstance(error, QueryError):
                self._pinpoint(error)
            mask = self.ledger.secrets.mask
            error.cause, error.remedy = mask(error.cause), error.remedy and mask(error.remedy)
            error.args = (error.cause,)
            if isinstance(error, QueryError) and error.text is None:
                error.text = masked_query(self._text)
            raise
