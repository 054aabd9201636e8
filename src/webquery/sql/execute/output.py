"""Run the query on what the tables hold, and leave its rows where the caller can read them."""

from webquery.errors import QueryError
from webquery.sql.bind.tables import NO_TYPE, ORDINAL, RangeTable
from webquery.sql.bind.websql_compat import bind
from webquery.sql.engine import tree
from webquery.sql.engine.database import Column, Database
from webquery.sql.engine.tree import Node
from webquery.sql.plan.compiler import Plan
from webquery.sql.plan.streaming import feeders
from webquery.sql_quoting import quote_name

RETURNED = "__wq_returned"
"""For every row of the result, the ordinals of the range rows that made it."""
_COUNTS_AT_ONCE = 2000
"""Binding aggregates costs the square of their number."""


class ResultBuilder:
    """Computes the rows of the result, a batch at a time.

    DISTINCT, OFFSET and LIMIT of a streamed query are applied here, across its batches.
    """

    def __init__(self, plan: Plan, database: Database) -> None:
        self._database = database
        query = plan.query
        # Binding a query costs more than its width, so a range that is the result is read in place.
        self._whole = next((t for t in plan.ranges if t.is_result and not t.is_blank), None)
        self.columns = _with_distinct_names(
            _described(database, self._whole) if self._whole else bind(database, query, plan.text)
        )
        self.filled = [0] * len(self.columns)
        """How many values that are not NULL each column has had."""
        prefix = "__wq_c" if self._whole else "c"
        self._values = [f"{prefix}{number}" for number in range(len(self.columns))]
        self._modifiers = modifiers = tree.modifiers(query)
        self.traced = [table for table in plan.ranges if table.select is query]
        """The ranges whose rows can be followed into the result."""
        by_rows = tree.is_select(query) and is_row_by_row(query, modifiers)
        self.feeders = feeders(plan, database) if by_rows else []
        self.streams = by_rows and bool(self.traced or self.feeders)
        base = tree.without_modifiers(query) if self.streams else query
        ordinals = [database.expression(table.hidden("ord")) for table in self.traced]
        self._query = tree.with_items(base, tree.items(base) + ordinals) if ordinals else base
        # Beside an aggregate, a range's ordinal does not bind.
        keeps_rows = self.feeders or (
            ordinals
            and not tree.is_grouped(query)
            and (_is_bare_star(query) or database.binds(self._query))
        )
        if not keeps_rows or (modifiers.distinct and not self.streams):
            self.traced, self.streams, self._query = [], False, query
        self._ordinals = [f"{table.name}_ord" for table in self.traced]
        self._in_order = len(tree.leaves(tree.source(query))) == 1 if self.streams else True
        self._in_order &= not (self.streams and (plan.lookups or len(_queries(query)) > 3))
        self._keeps_ordinals = any(table.range.record for table in self.traced)
        self._to_skip = (row_count(database, modifiers.offset) or 0) if self.streams else 0
        self.remaining = row_count(database, modifiers.limit) if self.streams else None
        """How many more rows a streamed LIMIT takes."""
        self._has_computed = False
        self.rows_sql = ""
        """Reads the rows of the last batch."""

    def wanted(self) -> int:
        return self._to_skip + (self.remaining or 0)

    def compute(self) -> int:
        """Work out a batch, and count its rows."""
        table, order = (self._whole.name, "") if self._whole else self._store()
        if self._keeps_ordinals:
            ordinals = ", ".join(self._ordinals)
            items = f"{ORDINAL} AS {ordinals}" if self._whole else ordinals
            self._append(RETURNED, f"SELECT {items} FROM {table}")
        self._has_computed = True
        pairs = zip(self._values, self.columns, strict=True)
        named = ", ".join(f"{value} AS {quote_name(column.name)}" for value, column in pairs)
        self.rows_sql = f"SELECT {named} FROM {table}{order}"
        rows, *filled = self._counts(table, ["*"] if self._whole else ["*", *self._values])
        filled = self._whole.filled if self._whole else filled
        self.filled = [before + now for before, now in zip(self.filled, filled, strict=True)]
        if self.remaining is not None:
            self.remaining -= rows
        return rows

    def _counts(self, table: str, values: list[str]) -> list[int]:
        counts = [f"count({value})" for value in values]
        return [
            count
            for start in range(0, len(counts), _COUNTS_AT_ONCE)
            for count in self._database.execute(
                f"SELECT {', '.join(counts[start : start + _COUNTS_AT_ONCE])} FROM {table}"
            ).fetchall()[0]
        ]

    def _store(self) -> tuple[str, str]:
        """Run the query. Give the table that holds the batch, and the ORDER BY to read it with."""
        create = f"CREATE OR REPLACE TABLE __wq_batch ({', '.join(self._values + self._ordinals)})"
        self._database.run(self._query, f"{create} AS ")
        order = "" if self._in_order else f" ORDER BY {', '.join([*self._ordinals, 'rowid'])}"
        table = "__wq_batch"
        if self.streams and self._modifiers.distinct:
            table, order = self._distinct(table), ""
        if self._to_skip or self.remaining is not None:
            table, order = self._limited(table, order), ""
        return table, order

    def _distinct(self, table: str) -> str:
        values, order = ", ".join(self._values), ", ".join([*self._ordinals, "rowid"])
        same = " AND ".join(f"seen.{v} IS NOT DISTINCT FROM batch.{v}" for v in self._values)
        unseen = (
            f"WHERE NOT EXISTS (FROM __wq_seen seen WHERE {same})" if self._has_computed else ""
        )
        self._database.execute(
            f"CREATE OR REPLACE TABLE __wq_new AS SELECT * FROM {table} batch {unseen} "
            f"QUALIFY row_number() OVER (PARTITION BY {values} ORDER BY {order}) = 1 "
            f"ORDER BY {order}"
        )
        self._append("__wq_seen", f"SELECT {values} FROM __wq_new")
        return "__wq_new"

    def _limited(self, table: str, order: str) -> str:
        limit = "" if self.remaining is None else f"LIMIT {self.remaining}"
        rows = f"FROM {table}{order} {limit} OFFSET {self._to_skip}"
        self._database.execute(f"CREATE OR REPLACE TABLE __wq_cut AS {rows}")
        if self._to_skip:
            size = self._database.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0]
            self._to_skip = max(0, self._to_skip - size)
        return "__wq_cut"

    def _append(self, table: str, rows: str) -> None:
        verb = f"INSERT INTO {table}" if self._has_computed else f"CREATE TABLE {table} AS"
        self._database.execute(f"{verb} {rows}")


def row_count(database: Database, expression: Node | None) -> int | None:
    """Work out a LIMIT or an OFFSET."""
    if expression is None:
        return None
    query = database.query("SELECT __0::BIGINT", expression)
    count: int | None = database.rows(query)[0][0]
    if count is not None and count < 0:
        raise QueryError(
            "LIMIT and OFFSET cannot be negative",
            remedy="give 0 or more",
            span=tree.span(expression),
        )
    return count


def _is_bare_star(select: Node) -> bool:
    """Tell `SELECT *` from one table with no call in a later clause: its ordinal surely binds."""
    if tree.joins(tree.source(select)):
        return False
    nodes = tree.walk(tree.later_clauses(select))
    return all(map(tree.is_star, tree.items(select))) and not any(map(tree.function_name, nodes))


def _queries(root: object) -> list[Node]:
    return list(filter(tree.is_query, tree.walk(root)))


def is_row_by_row(query: Node, modifiers: tree.Modifiers) -> bool:
    """Tell whether no clause but DISTINCT, OFFSET and LIMIT looks at more than one row."""
    return not (
        modifiers.ordered
        or modifiers.distinct_on
        or modifiers.percentage
        or tree.is_sampled(query)
        or _queries([modifiers.limit, modifiers.offset])
        or any(map(tree.is_window, tree.own_nodes(query)))
    )


def _described(database: Database, table: RangeTable) -> list[Column]:
    """Give a range's columns, with their types spelled as DuckDB does."""
    types = {column.type for column in table.columns}
    spelled = {type_: database.type_named(type_, table.range.span) for type_ in types}
    return [Column(name, spelled[type_]) for name, type_ in table.columns]


def _with_distinct_names(columns: list[Column]) -> list[Column]:
    taken = {column.name.lower() for column in columns}
    seen: set[str] = set()
    renamed = []
    for name, type_ in columns:
        if name.lower() in seen:
            numbered = (f"{name}_{number}" for number in range(1, 2 * len(columns)))
            name = next(other for other in numbered if other.lower() not in taken)
        taken.add(name.lower())
        seen.add(name.lower())
        renamed.append(Column(name, "VARCHAR" if type_ == NO_TYPE else type_))
    return renamed
