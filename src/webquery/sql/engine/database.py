"""One run's DuckDB: it parses and prints trees, runs them, and has its errors translated."""

import json
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import _duckdb as duckdb
from arro3.core import RecordBatch, RecordBatchReader, Table

from webquery.errors import Error, QueryError, Span, UsageError
from webquery.settings.fields import Settings
from webquery.sql.engine import tree
from webquery.sql.engine.arrow import arrow_table, json_table, weight_of
from webquery.sql.engine.dict_rows import columns_of
from webquery.sql.engine.errors import DuckDBError, is_interruption
from webquery.sql.engine.opening import enable_arrow, open_connection
from webquery.sql.engine.python_calls import PythonCalls
from webquery.sql.engine.tree import Node
from webquery.sql.syntax.statement import Sql
from webquery.sql_quoting import quote_name, quote_string

_INCOMING = "__wq_incoming"
_COMPRESSED = "__wq_compressed"
_JSON_BUDGET = 2_500_000
"""The `weight_of` the rows that go as JSON in the time that getting ready for Arrow takes."""


class Column(NamedTuple):
    """The name and SQL type of a column."""

    name: str
    type: str


class Database:
    """The in-memory DuckDB of one run. Its methods raise webquery's errors, never DuckDB's."""

    def __init__(self, settings: Settings, parameters: Mapping[str, Any]) -> None:
        self.parameters = dict(parameters)
        """The user's parameters, and ours that select the current batch of each range."""
        self._connection = open_connection(settings)
        self._json_budget = _JSON_BUDGET
        self._compressed: set[str] = set()
        self.functions = PythonCalls(self._connection)
        if settings.confinement:
            self.execute("SET enable_external_access = false; SET lock_configuration = true")

    def close(self) -> None:
        self._connection.close()

    def interrupt(self) -> None:
        with suppress(duckdb.ConnectionException):  # Once it is closed, nothing runs.
            self._connection.interrupt()

    # Trees

    def parse(self, sql: Sql) -> Node:
        """Parse the user's text. Each node keeps its span in that text."""
        query = self._parse(sql.text, sql)
        tree.relocate(query, sql.span_of)
        return query

    def query(self, template: str, *parts: Node) -> Node:
        """Build a query from SQL in which `__0`, `__1`, ... stand for expressions or tables."""
        query = self._parse(template)
        tree.relocate(query, None)
        return tree.substitute(query, parts)

    def expression(self, template: str, *parts: Node) -> Node:
        return tree.items(self.query(f"SELECT {template}", *parts))[0]

    def table(self, query: Node, name: str) -> Node:
        """Make a query a table of a FROM clause."""
        table = tree.source(self.query(f"FROM (SELECT 1) AS {quote_name(name)}"))
        tree.set_subquery(table, query)
        return table

    def text(self, query: Node) -> str:
        return self._print(tree.as_statement(query))

    def _print(self, statement: str) -> str:
        return str(self.execute("SELECT json_deserialize_sql($1)", [statement]).fetchall()[0][0])

    def expression_text(self, expression: Node) -> str:
        unnamed = tree.without_alias(expression)
        return self.text(self.query("SELECT __0", unnamed)).removeprefix("SELECT ")

    def _parse(self, text: str, sql: Sql | None = None) -> Node:
        rows = self.execute("SELECT json_serialize_sql($1::VARCHAR)", [text]).fetchall()
        statement = json.loads(rows[0][0])
        if failure := tree.parse_error(statement):
            raise DuckDBError("Parser", *failure).error(sql.span_of if sql else None)
        return tree.query_of(statement)

    def type_named(self, spelling: str, span: Span) -> str:
        if spelling.upper() in ("DECIMAL", "NUMERIC", "DECIMAL [ ]", "NUMERIC [ ]"):
            return "DECIMAL[]" if spelling.endswith("]") else "DECIMAL"
        try:
            return str(self._connection.sqltype(spelling))
        except duckdb.Error:
            raise QueryError(
                f"{spelling} is no type",
                remedy="name a type such as INTEGER, DECIMAL or DATE, and put a selector in quotes",
                span=span,
                code="unknown-name",
            ) from None

    # Running

    def describe(self, query: Node) -> list[Column]:
        """Bind a query, which reads no row, and give its columns."""
        return [Column(row[0], row[1]) for row in self.run(query, "DESCRIBE ").fetchall()]

    def binds(self, query: Node) -> bool:
        try:
            self.run(query, "DESCRIBE ", locate=False)
        except QueryError:
            return False
        return True

    def unknown_column(self, query: Node) -> str | None:
        """Give the unqualified name that stops a query from binding, if no table has it."""
        text, parameters = self._statement(query)
        with self._translating_errors():
            try:
                self._connection.execute(f"DESCRIBE {text}", parameters)
            except duckdb.BinderException as error:
                return DuckDBError.of_exception(error).unknown_column
        return None

    def _statement(self, query: Node) -> tuple[str, dict[str, Any]]:
        """Give a query's text, and the parameters that it uses."""
        statement = tree.as_statement(query)
        names = tree.parameter_names(statement)
        return self._print(statement), {name: self.parameters[name] for name in names}

    def run(self, query: Node, prefix: str = "", *, locate: bool = True) -> Any:
        """Run a tree. An error points at the node to blame, in the user's text."""
        text, parameters = self._statement(query)

        def span_of(offset: int, length: int) -> Span | None:
            return self._locate(query, text, offset - len(prefix.encode()), length)

        with self._translating_errors(span_of if locate else None), self._interruptible():
            return self._connection.execute(prefix + text, parameters)

    def rows(self, query: Node) -> list[tuple[Any, ...]]:
        result = self.run(query)
        with self._translating_errors():
            return list(result.fetchall())

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """Run SQL of our own."""
        with self._translating_errors():
            return self._connection.execute(sql, parameters)

    def write_parquet(self, table: str, path: str) -> None:
        """Write a table to a file. A full disk and the like raise OSError, as for any file."""
        copy = f"COPY {table} TO {quote_string(path)} (FORMAT parquet, USE_TMP_FILE false)"
        with self._translating_errors():
            try:
                self._connection.execute(copy)
            except duckdb.Error as error:
                if number := DuckDBError.of_exception(error).errno:
                    raise OSError(number, os.strerror(number)) from None
                raise

    def batches(self, sql: str, size: int) -> Iterator[list[tuple[Any, ...]]]:
        with self._translating_errors(), self._connection.cursor() as cursor:
            cursor.execute(sql)
            while rows := cursor.fetchmany(size):
                yield rows

    def arrow_batches(self, sql: str, size: int) -> Generator[RecordBatch, None, None]:
        enable_arrow()
        with self._translating_errors(), self._connection.cursor() as cursor:
            for batch in RecordBatchReader.from_arrow(cursor.sql(sql)):
                for start in range(0, batch.num_rows, size):
                    yield batch.slice(start, min(size, batch.num_rows - start))

    def arrow(self, sql: str) -> Table:
        enable_arrow()
        with self._translating_errors():
            return Table.from_arrow(self._connection.sql(sql))

    def load(self, rows: Table, sql: str, parameters: Sequence[Any] = ()) -> None:
        """Run a statement whose FROM clause is left for `rows`."""
        enable_arrow()
        self._connection.register(_INCOMING, rows)
        self.execute(f"{sql} FROM {_INCOMING}", parameters)
        self._connection.unregister(_INCOMING)

    def load_columns(self, columns: Sequence[list[Any]], types: Sequence[str], sql: str) -> None:
        """As `load` with their `arrow_table`. The first few thousand rows need no Arrow."""
        if self._json_budget > 0:
            self._json_budget -= weight_of(columns, types)
        if self._json_budget > 0:
            query, parameters = json_table(columns, types)
            self.execute(f"{sql} FROM ({query})", parameters)
        else:
            self.load(arrow_table(columns, types), sql)

    def compress(self, table: str) -> None:
        """Compress the rows that a table has so far, often to a seventh. It keeps its name."""
        if not self._compressed:
            self.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {_COMPRESSED} (COMPRESS)")
            self.execute(f"SET search_path = 'memory.main,{_COMPRESSED}.main'")
        if table not in self._compressed:
            self.execute(f"CREATE OR REPLACE TABLE {_COMPRESSED}.{table} AS FROM {table}")
            self.execute(f"DROP TABLE memory.{table}")
            self._compressed.add(table)
        self.execute(f"CHECKPOINT {_COMPRESSED}")

    def add_table(self, name: str, frame: Any) -> None:
        """Register a data frame as a table. A stream is read now, as a probe would use it up."""
        if isinstance(frame, list | tuple):
            frame = self._table_of_dicts(name, frame)
        pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
        if polars and isinstance(frame, polars.LazyFrame):
            frame = frame.collect()
        if not (pandas and isinstance(frame, pandas.DataFrame)):
            try:
                frame = Table.from_arrow(frame)
            except (ValueError, TypeError):
                raise UsageError(
                    f"The table {name} is a {type(frame).__name__}",
                    remedy="give an Arrow, pandas or Polars table, or a list of dicts",
                ) from None
        enable_arrow()
        with self._translating_errors():
            self._connection.register(name, frame)

    def _table_of_dicts(self, name: str, rows: Sequence[Any]) -> Table:
        """Let DuckDB find each column's type, as it does a parameter's."""
        columns = columns_of(name, rows)
        for number, (column, values) in enumerate(columns.items()):
            cast = "" if any(value is not None for value in values) else "::VARCHAR[]"
            try:
                self.execute(f"CREATE TABLE __wq_d{number} AS SELECT unnest($1{cast}) v", [values])
            except QueryError as error:
                raise UsageError(
                    f"The values of {column} in the table {name} have no one type: {error.cause}",
                    remedy="give each key values of one type, such as text, numbers or dates",
                ) from None
        parts = [f"__wq_d{number}" for number in range(len(columns))]
        items = ", ".join(f"{p}.v AS {quote_name(c)}" for p, c in zip(parts, columns, strict=True))
        table = self.arrow(f"SELECT {items} FROM {' POSITIONAL JOIN '.join(parts)}")
        self.execute("; ".join(f"DROP TABLE {part}" for part in parts))
        return table

    @contextmanager
    def _translating_errors(self, span_of: Any = None) -> Iterator[None]:
        try:
            with self._translating_duckdb_errors(span_of):
                yield
        except (Error, KeyboardInterrupt):
            if self.functions.raised is None:
                raise
        # Outside the handler, so that DuckDB's version of it does not become its context.
        self.functions.reraise()

    @contextmanager
    def _translating_duckdb_errors(self, span_of: Any) -> Iterator[None]:
        try:
            yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            reported = DuckDBError.of_exception(error)
            message = self.functions.without_tags(reported.message)
            raise replace(reported, message=message).error(span_of) from None
        except OverflowError as error:
            raise QueryError(
                f"A value is too large for Python: {error}",
                remedy="cast it to text, as in x::VARCHAR",
            ) from None
        except RuntimeError as error:
            if is_interruption(error):
                raise KeyboardInterrupt from None
            raise

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Interrupt DuckDB on Ctrl-C. Otherwise it would wait for its threads to finish."""

        def stop(*_: object) -> None:
            self.interrupt()
            raise KeyboardInterrupt

        is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not is_ours or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGINT, stop)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _locate(self, query: Node, text: str, offset: int, length: int) -> Span | None:
        """Turn a position in the printed `text` of a query into a span of the user's text."""
        try:
            printed = list(tree.walk(self._parse(text)))
        except Error:
            return None
        at_offset = [n for n in printed if (span := tree.span(n)) and span.start == offset]
        at_offset.sort(key=lambda node: tree.span(node) != (offset, offset + length))
        for node in at_offset:
            signature = tree.signature(node)
            originals = [n for n in tree.walk(query) if tree.signature(n) == signature]
            alike = [n for n in printed if tree.signature(n) == signature]
            rank = next(rank for rank, other in enumerate(alike) if other is node)
            if rank < len(originals) and (span := tree.span(originals[rank])):
                return span
        return None
