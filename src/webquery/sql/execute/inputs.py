"""Ask DuckDB what a range or a look-up must start from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from webquery.errors import QueryError
from webquery.sql.bind.tables import RangeTable
from webquery.sql.bind.websql_compat import bind
from webquery.sql.engine import tree
from webquery.sql.engine.database import Database
from webquery.sql.engine.probes import OWN_COLUMN, Prober, Scope, with_own_column
from webquery.sql.engine.tree import Node
from webquery.sql.engine.volatility import is_volatile
from webquery.sql.plan.planner import Fill


class Input(NamedTuple):
    """One distinct start of a range or a look-up, with the values of its form steps."""

    key: Any
    start: Any
    """A URL, or the id of a stored page."""
    session: int
    values: tuple[object, ...]


class Inputs:
    """Reads the inputs of one `Fill` step from the tables that are already filled."""

    def __init__(
        self, database: Database, fill: Fill, ranges: Sequence[RangeTable], text: str
    ) -> None:
        self._database = database
        self._fill = fill
        self._ranges = ranges
        self._text = text
        self._queries: list[Node] = []

    def check(self) -> None:
        """Refuse, before anything is fetched, inputs that cannot be known in advance."""
        self._queries = self._prepare()
        if any(map(is_volatile, self._fill.scope[-1].terms)):
            self._queries = []  # More terms may apply once their subqueries have been stored.

    def forget(self) -> None:
        """Prepare the probes anew, as the columns of a table on the left have changed."""
        self._queries = []

    def read(self) -> list[Input]:
        """Give the distinct inputs, in the order of the rows that they come from."""
        self._queries = self._queries or self._prepare()
        if is_volatile(self._queries):
            raise QueryError(
                f"What {self._fill.label} starts from is random, and could change while it is read",
                remedy="make the random choice in a subquery or CTE that stands on its own",
                span=self._fill.span,
            )
        return [
            Input(key, start, session, tuple(values))
            for query in self._queries
            for key, start, session, *values in self._database.rows(query)
        ]

    def _prepare(self) -> list[Node]:
        fill, expression = self._fill, self._database.expression
        if fill.url_choices:
            choices = [
                [expression("__0::VARCHAR", a), a, expression("0")] for a in fill.url_choices
            ]
        else:
            start, *values = fill.table.inputs or [expression("''")]
            key, session = fill.table.key or expression("''"), fill.table.session or expression("0")
            choices = [[key, start, session, *values]]
            has_tables = any(level.tables for level in fill.scope)
            if not has_tables and not any(map(tree.function_name, tree.walk(choices[0]))):
                return [self._bound(choices[0], fill.scope)]  # One row needs no grouping.
        probes = [probe for outputs in choices if (probe := self._probe(outputs))]
        if not probes:
            raise QueryError(
                f"{fill.label} needs its URL before the query runs, so it cannot take one from "
                "an aggregate or a window",
                remedy="compute the URL in a subquery or CTE, and use its column",
                span=fill.span,
            )
        return [self._distinct(probe, len(choices[0])) for probe in probes]

    def _probe(self, outputs: list[Node]) -> Node | None:
        if not self._fill.url_choices:
            return self._bound([*outputs, self._order()], self._fill.scope)
        # An aggregate or a window does not bind inside an aggregate. Without a column of its own,
        # that one would belong to the enclosing query that the URL comes from.
        test = self._database.expression(f"count({OWN_COLUMN}) FILTER (__0 IS NULL)", outputs[0])
        try:
            self._bound([test], with_own_column(self._database, self._fill.scope))
            return self._bound([*outputs, self._order()], self._fill.scope)
        except QueryError:
            return None

    def _bound(self, outputs: list[Node], scope: Scope) -> Node:
        for candidate in Prober(self._database).candidates(outputs, scope):
            if self._database.binds(candidate):
                return candidate
        # Where columns came late, the paper's double-quoted strings are still to be settled.
        bind(self._database, candidate, self._text)
        return candidate

    def _order(self) -> Node:
        left = {id(leaf) for table in self._fill.scope[-1].tables for leaf in tree.leaves(table)}
        ordinals = [table.hidden("ord") for table in self._ranges if id(table.node) in left]
        by = f"ORDER BY {', '.join(ordinals)}" if ordinals else ""
        return self._database.expression(f"row_number() OVER ({by})")

    def _distinct(self, probe: Node, count: int) -> Node:
        names = [f"i{number}" for number in range(count)]
        kept = ", ".join(["i0", *(f"any_value({name})" for name in names[1:])])
        return self._database.query(
            f"SELECT {kept} FROM (FROM __0) AS probe({', '.join(names)}, place) "
            "GROUP BY i0 ORDER BY min(place)",
            self._database.table(probe, "__wq_probe"),
        )
