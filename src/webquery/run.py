"""A running query, as the library, the command line, the server and the jobs all use it."""

import re
import threading
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from arro3.core import RecordBatch, Table

from webquery.errors import Cancelled, Error, UsageError
from webquery.pages.store import PageStore
from webquery.report.entries import failure_gap
from webquery.report.ledger import Progress
from webquery.report.report import Report
from webquery.settings.fields import Settings
from webquery.sql.engine.database import Column
from webquery.sql.execution import Execution
from webquery.sql.syntax.arguments import Parameters

if TYPE_CHECKING:
    from webquery.sql.account.origins.tracer import Tracer

Row = tuple[Any, ...]

_BATCH_ROWS = 4096
_INTERRUPT_SECONDS = 0.02
_WRAP_UP_SECONDS = 10
_ALL_ROWS = "__wq_all"
_SIX_PLACES = re.compile(r"DECIMAL\((24|38),6\)")


class Run:
    """One running query: its columns, rows, progress and report, and the way to stop it.

    Making one checks the query. Pages are fetched while the rows are read, which happens once: by
    `batches`, `arrow_batches`, `arrow` or `write_parquet`. Any thread may call any method.
    """

    def __init__(
        self,
        query: str,
        parameters: Parameters,
        settings: Settings,
        tables: Mapping[str, Any] | None = None,
        *,
        pages: PageStore | None = None,
        tracer: "Tracer | None" = None,
    ) -> None:
        """`pages` is a store that has fetched for this query already. The run takes it over.

        `tracer` is told where each row came from, once the run has ended.
        """
        self._execution = Execution(query, parameters, tables or {}, settings, pages, tracer)
        self._ledger = self._execution.ledger
        self._database = self._execution.database
        self._statements = self._execution.batches()
        self._lock = threading.RLock()
        self._is_working = False
        self._state: Literal["running", "finished", "stopped"] = "running"
        self._reading: Literal["not begun", "begun", "done"] = "not begun"
        self._error: Error | None = None
        """Why the rows can no longer be read. Giving none would look like an empty result."""
        self._pending: str | None = None
        """SQL for rows that are computed and not yet read."""
        self._cursor: Generator[Any, None, None] | None = None
        self._buffer: deque[Any] = deque()
        self._gives_arrow = False
        """Whether the cursor and the buffer hold Arrow batches, and not lists of rows."""
        self._rows_read = 0
        self._has_all_rows_table = False
        self._is_closed = False
        self._deadline = threading.Timer(_WRAP_UP_SECONDS, self.cancel)
        self._deadline.daemon = True
        self.cancelling_thread: int | None = None
        """The identifier of the first thread that cancelled or closed the run."""

    @property
    def columns(self) -> list[str]:
        """The column names. Where a source names its own columns, this reads the source."""
        return [column.name for column in self._columns()]

    @property
    def types(self) -> list[str]:
        """DuckDB's name for each column's type."""
        return [column.type for column in self._columns()]

    @property
    def pages(self) -> PageStore:
        """The pages fetched so far. Only the reading thread may use them, between batches."""
        return self._execution.pages

    @property
    def is_running(self) -> bool:
        with self._lock:
            return self._state == "running"

    def progress(self) -> Progress:
        return self._ledger.progress()

    def report(self) -> Report:
        """Give the report so far, without waiting. It is final once the run has ended."""
        return self._ledger.report()

    def entries_after(self, count: int) -> Report:
        """Give a report of only the gaps and other entries that follow the first `count`."""
        return self._ledger.after(count).report()

    def mask(self, text: str) -> str:
        """Hide the passwords and tokens that the run has met."""
        return self._ledger.secrets.mask(text)

    def batches(self) -> Iterator[list[Row]]:
        """Give the unread rows in lists, as they are found. They end early after `cancel`."""
        self._require_unread(may_continue=not self._gives_arrow)
        self._reading = "begun"
        return self._read_batches()

    def arrow_batches(self) -> Iterator[RecordBatch]:
        """As `batches`, in Arrow's columns."""
        self._require_unread(may_continue=self._gives_arrow)
        self._reading, self._gives_arrow = "begun", True
        return self._read_batches()

    def arrow(self) -> Table:
        """Run to the end, and give all rows as one table."""
        self._collect_for_export()
        with self._working():
            if self._state == "finished" and not self._is_closed:
                return self._database.arrow(f"FROM {_ALL_ROWS}")
        raise stopped_error()

    def write_parquet(self, path: Path, *, as_text: bool = False) -> None:
        """Run to the end, and write all rows. After `cancel`, write the rows so far, if any.

        `as_text` casts each column to VARCHAR, as Parquet would round a HUGEINT or an INTERVAL.
        """
        self._collect_for_export()
        with self._working():
            if self._has_all_rows_table:
                rows = f"(SELECT COLUMNS(*)::VARCHAR FROM {_ALL_ROWS})" if as_text else _ALL_ROWS
                self._database.write_parquet(rows, str(path))

    def finish(self) -> None:
        """Run to the end, and keep the unread rows for later."""
        with self._working():
            if self._state == "running" and self._reading == "begun":
                while (batch := self._next_batch()) is not None:
                    self._buffer.append(batch)
            elif self._state == "running":
                self._collect()

    def preview(self, count: int) -> list[Row]:
        """Give the first rows without using them up; none unless `finish` kept them all."""
        with self._working():
            if self._has_all_rows_table and not self._error:
                return next(self._fetch(f"FROM {_ALL_ROWS} LIMIT {count}"), [])
        return []

    def wrap_up(self) -> bool:
        """Fetch no more, and end with the rows of the pages that have arrived, sorted or summed up.

        The run is cancelled if that takes long. Give False, and do nothing, if it is not fetching.
        """
        if self._execution.may_fetch and not self.pages.is_stopping:
            self.pages.is_stopping = True
            self._deadline.start()
        return self.pages.is_stopping

    def cancel(self, *, wait: bool = True) -> None:
        """Stop fetching and computing. The report then says that the run was stopped.

        With `wait`, return once that is so. Without, only tell the reading thread to stop.
        """
        self.cancelling_thread = self.cancelling_thread or threading.get_ident()
        self._ledger.cancelled = True
        self._execution.interrupt()
        if not wait:
            return
        # DuckDB forgets an interrupt that comes between two statements.
        while not self._lock.acquire(timeout=_INTERRUPT_SECONDS):
            self._execution.interrupt()
        try:
            # A signal handler gets the lock in the middle of its own thread's work.
            if not self._is_working:
                self._clean_up()
        finally:
            self._lock.release()

    def close(self, *, wait: bool = True) -> None:
        """Cancel the run if it has not ended, and free its rows. The report stays."""
        self._error = self._error or UsageError(
            "This result is closed",
            remedy="read its rows before it or its connection is closed",
            code="closed",
        )
        self._is_closed = True
        self.cancel(wait=wait)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Hold the engine for one piece of work, which a cancellation ends quietly."""
        with self._lock:
            self._clean_up()
            self._is_working = True
            try:
                yield
            except Error as error:
                self._error = error
                self._ledger.add(failure_gap(error))
                self._stop()
                raise
            except (Exception, KeyboardInterrupt, Cancelled):
                self._error = self._error or UsageError(
                    "This run was interrupted", remedy="run the query again", code="interrupted"
                )
                self._stop()
                # DuckDB and Arrow turn an interrupt into exceptions of several kinds.
                if not self._ledger.cancelled:
                    raise
            finally:
                self._is_working = False
                self._clean_up()

    def _clean_up(self) -> None:
        """Carry out a `cancel` or `close` that has been asked for."""
        try:
            if self._state == "running" and self._ledger.cancelled:
                self._stop()
        finally:
            if self._is_closed:
                self._release()

    def _stop(self) -> None:
        self._drop_cursor()
        if self._state == "running":
            self._state = "stopped"
            self._statements.close()
            self._execution.stop()

    def _release(self) -> None:
        self._deadline.cancel()
        self._drop_cursor()
        self._has_all_rows_table = False
        self._database.close()

    def _drop_cursor(self) -> None:
        if self._cursor:
            self._cursor.close()
        self._cursor = self._pending = None

    def _columns(self) -> list[Column]:
        if self._execution.columns is None:
            with self._working():
                if self._execution.columns is None:  # Another thread may have got there first.
                    self._pending = self._next_statement()
        return self._execution.columns or []

    def _next_statement(self) -> str | None:
        statement, self._pending = self._pending, None
        if statement is None and self._state == "running":
            self._ledger.raise_if_cancelled()
            statement = next(self._statements, None)
            if statement is None:
                self._state = "finished"
        return statement

    def _next_batch(self) -> Any:
        while self._cursor is None or (batch := next(self._cursor, None)) is None:
            if (statement := self._next_statement()) is None:
                self._release()
                return None
            self._cursor = (
                self._database.arrow_batches(statement, _BATCH_ROWS)
                if self._gives_arrow
                else self._fetch(statement)
            )
        self._rows_read += batch.num_rows if self._gives_arrow else len(batch)
        return batch

    def _read_batches(self) -> Iterator[Any]:
        while True:
            batch = None
            with self._working():
                batch = self._buffer.popleft() if self._buffer else self._next_batch()
            if batch is None:
                break
            yield batch
        self._reading = "done"
        # A finished run has no gap to tell of the rows that `close` threw away.
        if self._error and self._state == "finished" and self._rows_read < self._ledger.rows:
            raise self._error

    def _fetch(self, statement: str) -> Generator[list[Row], None, None]:
        columns = self._execution.columns or []
        padded = [n for n, column in enumerate(columns) if _SIX_PLACES.fullmatch(column.type)]
        for batch in self._database.batches(statement, _BATCH_ROWS):
            yield [_trim_decimals(row, padded) for row in batch] if padded else batch

    def _collect(self) -> None:
        """Run to the end, with every row in one DuckDB table, which can spill to disk."""
        while statement := self._next_statement():
            verb = "INSERT INTO {}" if self._has_all_rows_table else "CREATE TABLE {} AS"
            self._database.execute(f"{verb.format(_ALL_ROWS)} {statement}")
            self._has_all_rows_table = True
        self._pending = f"FROM {_ALL_ROWS}"

    def _collect_for_export(self) -> None:
        self._require_unread(may_continue=False)
        self.finish()
        self._reading = "done"

    def _require_unread(self, *, may_continue: bool) -> None:
        if self._error:
            raise self._error
        if self._reading == "done" or (self._reading == "begun" and not may_continue):
            raise UsageError(
                "This result has been read, and a result is read once",
                remedy="keep its rows with list(result) or as a data frame, or run the query again",
                code="read-twice",
            )


def stopped_error() -> UsageError:
    """The error for a caller who can use only a whole result, when the run was cancelled."""
    return UsageError(
        "The run was stopped before its end",
        remedy="run it again, and close its result or connection only afterwards",
        code="stopped",
    )


def _trim_decimals(row: Row, padded: list[int]) -> Row:
    """A bare DECIMAL has six places; give a price as 12.50 and not as 12.500000."""
    values = list(row)
    for at in padded:
        if values[at] is not None:
            digits = f"{values[at]:f}"
            values[at] = Decimal(digits[:-4] + digits[-4:].rstrip("0"))
    return tuple(values)
