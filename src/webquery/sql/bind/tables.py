"""The table behind a range: what it stores, and the subquery that shows it to the query."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from webquery.extractors.columns import Pick
from webquery.navigation.paths import uses_forms
from webquery.sql.bind.columns import NAMED_COLUMNS, STAR_COLUMNS
from webquery.sql.engine import tree
from webquery.sql.engine.database import Column, Database
from webquery.sql.engine.tree import Node
from webquery.sql.syntax.ranges import Range
from webquery.sql_quoting import quote_name

ORDINAL = "(__wq_source << 32) + __wq_position"
"""A row's rank in its table. `source` numbers the pages that the range reached."""
LAST_ORDINAL = 2**63 - 1
_OF_RECORDS = {"dropped": "BOOLEAN", "absent": "VARCHAR", "part": "VARCHAR"}
NO_TYPE = '"NULL"'
"""The type of a column that no source has given yet. Every function and operator accepts it."""


@dataclass(eq=False, slots=True, kw_only=True)
class RangeTable:
    """The append-only DuckDB table that holds one range's rows.

    Its columns begin with `__wq_`, so that a bare name in the query cannot match one. The binder
    sets the fields; afterwards only `bind_late` changes any.
    """

    number: int
    range: Range
    role: Literal["range", "doc", "status"] = "range"
    """`doc` and `status` tables serve the functions that look up a URL."""
    node: Node = field(default_factory=dict)
    """Its node in the FROM clause of `select`."""
    select: Node = field(default_factory=dict)
    inputs: list[Node] = field(default_factory=list)
    """The start, and then the values of the form steps."""
    start_table: "RangeTable | None" = None
    """The Document range whose variable is this range's start, as in `base = d`."""
    session: Node | None = None
    """The cookie session to use, where the start is a column of a page behind a form."""
    key: Node | None = None
    """The inputs as one value; None where they are the same for every row on the left."""
    named: dict[str, None] = field(default_factory=dict)
    """The names in the query that may refer to this range's columns."""
    columns: list[Column] = field(default_factory=list)
    optional: frozenset[str] = frozenset()
    """The columns that `completeness()` leaves out."""
    picks: list[Pick] = field(default_factory=list)
    stars: list[Node] = field(default_factory=list)
    structs: list[Node] = field(default_factory=list)
    """Where the query uses the variable itself as a value."""
    is_result: bool = False
    """Whether the query is `SELECT *` of this range alone, and its source names the columns."""
    filled: list[int] = field(default_factory=list)
    """For a range without COLUMNS, how many values each column has that are not NULL."""

    @property
    def name(self) -> str:
        return f"__wq{self.number}"

    @property
    def key_type(self) -> str:
        return "BIGINT" if self.start_table and len(self.inputs) == 1 else "VARCHAR"

    @property
    def in_session(self) -> bool:
        inherited = self.session is not None or bool(
            self.start_table and self.start_table.in_session
        )
        return inherited or uses_forms(self.range.path) or self.range.request is not None

    @property
    def is_blank(self) -> bool:
        """Whether the columns are the source's own, and no source has given any."""
        return self.range.has_own_columns and all(c.type == NO_TYPE for c in self.columns)

    def hidden(self, what: str) -> str:
        """Write a reference to a column that the user does not see."""
        return f"{quote_name(self.range.variable)}.{self.name}_{what}"

    def create(self, database: Database, rows: str | None = None) -> None:
        """Create the table, or replace it, with the columns that it has now.

        A range without COLUMNS gets all its rows at once, so it is a view of the query `rows`,
        unless it is the result, which would have to be stored anyway.
        """
        stored = {
            "key": self.key_type,
            **dict.fromkeys(("source", "position", "doc", "session"), "BIGINT"),
            "base": "VARCHAR",
            **(_OF_RECORDS if self.range.record else {}),
            **{f"c{number}": column.type for number, column in enumerate(self.columns)},
            **{f"p{n}": pick.sql_type for n, pick in enumerate(self.picks)},
        }
        kind = "VIEW" if self.range.has_own_columns and not self.is_result else "TABLE"
        if self.is_result and rows:
            declared = ", ".join(f"__wq_{name} {type_}" for name, type_ in stored.items())
            database.execute(f"CREATE OR REPLACE TABLE {self.name} ({declared})")
            database.execute(f"INSERT INTO {self.name} {rows}")
        else:
            names = ", ".join(f"__wq_{name}" for name in stored)
            rows = rows or f"SELECT {', '.join(f'NULL::{t}' for t in stored.values())} WHERE false"
            database.execute(f"CREATE OR REPLACE {kind} {self.name} ({names}) AS {rows}")
        if self.role == "range":
            self._install_subquery(database)

    def bind_late(
        self,
        database: Database,
        columns: list[Column],
        optional: frozenset[str] = frozenset(),
        rows: str | None = None,
        filled: Sequence[int] = (),
    ) -> None:
        """Finish binding a range without COLUMNS, whose columns only its sources can give."""
        self.columns, self.optional, self.filled = columns, optional, list(filled)
        self.create(database, rows)

    def show(self, database: Database, first: int = 0, last: int = LAST_ORDINAL) -> None:
        """Show the query only the rows between these ordinals."""
        database.parameters |= {f"{self.name}_first": first, f"{self.name}_last": last}

    def show_dropped(self, database: Database, dropped: bool) -> None:
        """Show the records that lack a REQUIRED element, in place of the others."""
        database.parameters[f"{self.name}_dropped"] = dropped

    def _install_subquery(self, database: Database) -> None:
        """Replace the range in the query by a subquery that renames the table's columns."""
        starred = {c.name: f"__wq_c{number}" for number, c in enumerate(self.columns)}
        named_only = {
            name: starred.pop(name)
            for name in list(starred)
            if not self.range.record and name not in STAR_COLUMNS[self.range.kind]
        }
        taken = {name.lower() for name in (*starred, *named_only)}
        for name in ("base", "position", "part"):
            if name in self.named and name not in taken and self._has(name):
                is_starred = name in STAR_COLUMNS[self.range.kind] or (
                    name == "base" and self.range.has_own_columns and not self.columns
                )
                if is_starred:
                    starred = {name: f"__wq_{name}", **starred}
                else:
                    named_only[name] = f"__wq_{name}"
        unstarred = named_only | self._hidden_columns()
        listed = ", ".join(f"{sql} AS {quote_name(n)}" for n, sql in (starred | unstarred).items())
        # The test of the source alone lets DuckDB skip the earlier batches unread.
        rows = (
            f"SELECT * FROM {self.name} WHERE __wq_source >= ${self.name}_first::BIGINT >> 32 "
            f"AND {ORDINAL} BETWEEN ${self.name}_first AND ${self.name}_last"
        )
        if self.range.record:
            rows += f" AND __wq_dropped = ${self.name}_dropped"
        if self.key is not None:
            rows += " AND __wq_key = __0"
        shown = database.query(f"SELECT {listed} FROM ({rows})", *filter(None, [self.key]))
        tree.replace_node(self.node, database.table(shown, self.range.variable))
        self.show(database)
        self.show_dropped(database, False)
        variable = self.range.variable
        ever_unstarred = {"base", "position", "part", *unstarred}
        for star in self.stars:
            tree.exclude_from_star(star, variable, list(unstarred), ever_unstarred)
        fields = ", ".join(
            f"{quote_name(n)} := {quote_name(variable)}.{quote_name(n)}" for n in starred
        )
        for node in self.structs:
            row = f"CASE WHEN {self.hidden('ord')} IS NOT NULL THEN struct_pack({fields}) END"
            if variable.lower() in taken:  # A source's own column, which comes first.
                row = f"{quote_name(variable)}.{quote_name(variable)}"
            tree.replace_node(node, database.expression(row))

    def _has(self, name: str) -> bool:
        return name in STAR_COLUMNS[self.range.kind] or name in NAMED_COLUMNS[self.range.kind]

    def _hidden_columns(self) -> dict[str, str]:
        hidden = {"ord": ORDINAL, "doc": "__wq_doc", "session": "__wq_session"}
        hidden |= {f"p{number}": f"__wq_p{number}" for number in range(len(self.picks))}
        if self.range.record:
            expected = [n for n, c in enumerate(self.columns) if c.name not in self.optional]
            present = ", ".join(f"__wq_c{number} IS NOT NULL" for number in expected)
            share = f"list_avg([{present}]::INTEGER[])" if present else "1::DOUBLE"
            hidden["completeness"] = share if "completeness()" in self.named else "NULL"
        return {f"{self.name}_{what}": sql for what, sql in hidden.items()}
