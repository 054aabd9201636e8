"""`doc(u)`, `link_status(u)` and `pick(u, ...)`: look-ups in tables that are filled beforehand."""

from collections.abc import Hashable
from typing import NamedTuple

from webquery.errors import QueryError, Span
from webquery.extractors.columns import Pick
from webquery.extractors.rows import TEXT
from webquery.settings.fields import Settings
from webquery.sql.bind.columns import NAMED_COLUMNS, STAR_COLUMNS
from webquery.sql.bind.tables import RangeTable
from webquery.sql.engine import tree
from webquery.sql.engine.database import Column, Database
from webquery.sql.engine.tree import Node
from webquery.sql.syntax.ranges import Range
from webquery.sql.syntax.spelling import closest, did_you_mean
from webquery.sql_quoting import quote_name

_FIELDS = {
    name: type_
    for name, type_ in (STAR_COLUMNS["Document"] | NAMED_COLUMNS["Document"]).items()
    if name not in ("score", "position")
}


class Lookup(NamedTuple):
    """One call of `doc`, `link_status` or `pick`: its URL expression and the table it reads."""

    function: str
    url: Node
    table: RangeTable
    span: Span | None


def call_arguments(database: Database, call: Node) -> list[Node]:
    """Give a call's arguments; in `a.href.doc()` the first stands before the dot."""
    receiver = ".".join(map(quote_name, tree.receiver(call)))
    return ([database.expression(receiver)] if receiver else []) + tree.arguments(call)


def read_pick(database: Database, call: Node, settings: Settings) -> Pick:
    from webquery.selectors.selector import compile_selector

    name, arguments = tree.function_name(call), call_arguments(database, call)
    last = arguments[-1] if len(arguments) == 2 else {}
    selector = tree.literal(last) or database.parameters.get(tree.parameter_name(last) or "")
    if not isinstance(selector, str):
        raise QueryError(
            f"{name}() takes a Document and a selector that is a string or a parameter",
            remedy=f"write {name}(d, 'h1')",
            span=tree.span(call),
        )
    try:
        compile_selector(selector, settings=settings)
    except QueryError as error:
        if error.text is None or error.code != "bad-selector":  # Else it is found by its text.
            error.span, error.text = tree.span(last), None
        raise
    return Pick(selector, name == "pick_all", settings)


class Lookups:
    """Rewrites the calls that look up a URL as subqueries over tables.

    Calls that ask for the same thing share a table, so that GROUP BY sees them as equal.
    """

    def __init__(self, database: Database, settings: Settings, first_number: int) -> None:
        self.by_node: dict[int, Lookup] = {}
        self.tables: dict[Hashable, RangeTable] = {}
        self._database = database
        self._settings = settings
        self._first_number = first_number

    def rewrite(self, query: Node) -> None:
        # The walk sees a node's children after it has been rewritten.
        for node in tree.walk(query):
            name = tree.function_name(node)
            access, tested = tree.field_access(node), tree.null_tested(node)
            if access and tree.function_name(access[0]) == "doc":
                self._field(node, *access)
            elif tested and tree.function_name(tested) == "doc":
                self._replace(tested, tested, self._table("doc"), "true")
            elif name == "doc":
                fields = list(STAR_COLUMNS["Document"])
                listed = ", ".join(f"{quote_name(f)} := __wq_c{n}" for n, f in enumerate(fields))
                self._replace(node, node, self._table("doc", *fields), f"struct_pack({listed})")
            elif name == "link_status":
                self._replace(node, node, self._table("status"), "__wq_c0")
            elif name in ("pick", "pick_all"):
                self._pick(node)
            elif name == "completeness":
                raise QueryError(
                    "completeness() takes the variable of a Record range",
                    remedy="call it in the SELECT whose FROM clause has the range",
                    span=tree.span(node),
                )

    def _field(self, node: Node, call: Node, name: str) -> None:
        if name not in _FIELDS:
            raise QueryError(
                f"A Document has no column {name}",
                remedy=did_you_mean(closest(name, _FIELDS), f"choose among {', '.join(_FIELDS)}"),
                span=tree.span(node),
                code="unknown-column",
            )
        self._replace(node, call, self._table("doc", name), "__wq_c0")

    def _pick(self, node: Node) -> None:
        table = self._table("doc", pick=read_pick(self._database, node, self._settings))
        url = call_arguments(self._database, node)[0]
        call = url if tree.function_name(url) == "doc" else None
        self._install(node, "pick", self._url_argument(call) if call else url, table, "__wq_p0")

    def _url_argument(self, call: Node) -> Node:
        arguments = call_arguments(self._database, call)
        if len(arguments) != 1:
            name = tree.function_name(call)
            raise QueryError(
                f"{name}() takes one URL", remedy=f"write {name}(a.href)", span=tree.span(call)
            )
        return arguments[0]

    def _replace(self, node: Node, call: Node, table: RangeTable, value: str) -> None:
        self._install(node, tree.function_name(call) or "", self._url_argument(call), table, value)

    def _install(self, node: Node, name: str, url: Node, table: RangeTable, value: str) -> None:
        self.by_node[id(node)] = Lookup(name, url, table, tree.span(node))
        lookup = f"(SELECT {value} FROM {table.name} WHERE __wq_key = __0::VARCHAR)"
        tree.replace_node(node, self._database.expression(lookup, url))

    def _table(self, role: str, *fields: str, pick: Pick | None = None) -> RangeTable:
        if (role, fields, pick) not in self.tables:
            is_status = role == "status"
            columns = [Column(name, _FIELDS[name]) for name in fields]
            table = self.tables[role, fields, pick] = RangeTable(
                number=self._first_number + len(self.tables),
                range=Range(kind="Document", variable=role, span=Span(0, 0), start="computed"),
                role="status" if is_status else "doc",
                columns=[Column("status", TEXT)] if is_status else columns,
                picks=[pick] if pick else [],
            )
            table.create(self._database)
        return self.tables[role, fields, pick]
