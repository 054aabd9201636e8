"""Find each range in the tree, learn what the query asks of it, and put its table in its place."""

from collections.abc import Iterator

from webquery.errors import QueryError
from webquery.extractors.columns import Pick
from webquery.settings.fields import Settings
from webquery.sql.bind.columns import NAMED_COLUMNS, STAR_COLUMNS
from webquery.sql.bind.lookups import call_arguments, read_pick
from webquery.sql.bind.tables import RangeTable
from webquery.sql.bind.yielding import yielded_names
from webquery.sql.engine import tree
from webquery.sql.engine.database import Column, Database
from webquery.sql.engine.probes import Level, Prober
from webquery.sql.engine.tree import Node
from webquery.sql.syntax.ranges import RANGE_KINDS, Range
from webquery.sql.syntax.spelling import closest, did_you_mean
from webquery.sql.syntax.statement import RANGE_FUNCTION
from webquery.sql_quoting import quote_name


def find_ranges(query: Node, ranges: list[Range], frames: set[str]) -> list[RangeTable]:
    nodes = list(tree.walk(query))
    defined = frames | {
        cte.name for node in nodes if tree.is_query(node) for cte in tree.ctes(node)
    }
    tables: list[RangeTable] = []
    placed = set()
    for select in filter(tree.is_select, nodes):
        for leaf in tree.leaves(tree.source(select)):
            _refuse_whole_web(leaf, defined)
            call = tree.table_call(leaf)
            if call is None or tree.function_name(call) != RANGE_FUNCTION:
                continue
            number, *inputs = tree.arguments(call)
            range_ = ranges[int(tree.literal(number) or 0)]
            placed.add(range_.span)
            tables.append(
                RangeTable(
                    number=len(tables), range=range_, node=leaf, select=select, inputs=inputs
                )
            )
            if tree.is_sampled(leaf) or tree.renames_columns(leaf):
                placed.remove(range_.span)
    for range_ in ranges:
        if range_.span not in placed:
            raise QueryError(
                f"The range {range_.variable} cannot stand here",
                remedy="put it in the FROM clause of a SELECT, and use that as a subquery",
                span=range_.span,
            )
    return tables


def _refuse_whole_web(leaf: Node, defined: set[str]) -> None:
    name = tree.table_name(leaf) or ""
    if name.upper() in RANGE_KINDS and name not in defined:
        kind = RANGE_KINDS[name.upper()]
        variable = tree.alias(leaf) or name[0]
        start = f"'https://example.org/' ->* {variable}" if kind == "Document" else "base = 'URL'"
        raise QueryError(
            f"{kind} {variable} stands for the whole web, which cannot be listed",
            remedy=f"say where to start: {kind} {variable} SUCH THAT {start}",
            span=tree.span(leaf),
            code="unbounded-range",
        )


class Binder:
    """Finds the columns that a query uses of each range, and creates the ranges' tables.

    Call `read_references`, rewrite the look-ups, and then call `install`.
    """

    def __init__(
        self, database: Database, settings: Settings, query: Node, tables: list[RangeTable]
    ) -> None:
        self._query = query
        self._database = database
        self._settings = settings
        self._tables = tables
        self._yielded = yielded_names(query, tables)
        self._bare: list[tuple[RangeTable, Node]] = []

    def read_references(self) -> None:
        starts = {id(table.inputs[0]): table for table in self._tables if table.inputs}
        for table in self._tables:
            self._read(table, starts)
        # A range's session is known once those on its left are.
        for _ in self._tables:
            for table in self._tables:
                self._inherit_session(table)

    def install(self) -> None:
        for table in self._tables:
            table.key = self._key(table)
            self._choose_columns(table)
            table.create(self._database)
        for table, node in self._bare:
            if not self._is_column(table, node):
                table.structs.append(node)
                table.named |= dict.fromkeys(STAR_COLUMNS[table.range.kind])
                self._choose_columns(table)
        for table in self._tables:
            if table.structs:
                table.create(self._database)

    def _read(self, table: RangeTable, starts: dict[int, RangeTable]) -> None:
        variable = table.range.variable.lower()
        own = {id(node) for node in tree.own_nodes(tree.body(table.select))}
        sorts_all = tree.order_by_all(table.select)
        nodes = [node for node in _nodes_in_scope(table.select, variable) if node is not sorts_all]
        renamed = {tree.alias(i).lower() for i in tree.items(table.select) if _renames(i)}
        shadowed = renamed.union(*map(tree.lambda_variables, nodes))
        consumed: set[int] = set()
        for node in nodes:
            name = tree.function_name(node)
            path = tree.column_path(node) or tuple(map(str.lower, tree.receiver(node)))
            if id(node) in consumed:
                continue
            if name in ("pick", "pick_all", "completeness") and self._call(table, node, consumed):
                continue
            if path == (variable,) and id(node) in starts and starts[id(node)] is not table:
                self._start_at(table, starts[id(node)], node)
            elif path[:1] == (variable,) and len(path) > 1:
                table.named[_known_column(table, path[1], node)] = None
            elif path:
                is_rare = path[0] in NAMED_COLUMNS[table.range.kind]
                if not (is_rare and path[0] in shadowed | self._yielded):
                    table.named.setdefault(path[0])
                if tree.bare_name(node) == variable and variable not in shadowed:
                    self._bare.append((table, node))
            elif listed := tree.columns_listed(node):
                table.named |= dict.fromkeys(listed)
            elif tree.star_table(node) == variable or (id(node) in own and _expands_all(node)):
                if not _only_filters(table):
                    self._star(table, node)
            elif id(node) in own and tree.is_positional(node):
                raise QueryError(
                    "A column cannot be named by its number beside a web range",
                    remedy="use its name",
                    span=tree.span(node),
                )
        for join in tree.joins(tree.source(table.select)):
            table.named |= dict.fromkeys(STAR_COLUMNS[table.range.kind] if join.natural else ())
            table.named |= dict.fromkeys(join.using)

    def _star(self, table: RangeTable, node: Node) -> None:
        table.named |= dict.fromkeys(STAR_COLUMNS[table.range.kind])
        pattern = tree.columns_pattern(node)
        if pattern and tree.alias(node):
            self._refuse_renaming_hidden(table, node, pattern)
        elif pattern:
            matching = "COLUMNS(lambda c: regexp_matches(c, __0))"
            tree.replace_node(node, self._database.expression(matching, pattern))
        table.stars += [star for star in tree.walk(node) if tree.star_table(star) is not None][:1]

    def _refuse_renaming_hidden(self, table: RangeTable, node: Node, pattern: Node) -> None:
        """Refuse `COLUMNS('pattern') AS name` if it matches a hidden column: it has no EXCLUDE."""
        hidden = [f"{table.name}_{what}" for what in ("ord", "doc", "session", "completeness")]
        test = f"SELECT bool_or(regexp_matches(c, __0)) FROM unnest({hidden}) t(c)"
        if self._database.rows(self._database.query(test, pattern))[0][0]:
            raise QueryError(
                "COLUMNS with so wide a pattern cannot rename the columns of a web range",
                remedy="write COLUMNS(*), or put the range in a subquery",
                span=tree.span(node),
            )

    def _call(self, table: RangeTable, call: Node, consumed: set[int]) -> bool:
        """Turn a function of the variable itself into a hidden column of its table."""
        arguments = call_arguments(self._database, call)
        if not arguments or tree.bare_name(arguments[0]) != table.range.variable.lower():
            return False
        name = tree.function_name(call)
        wanted = "Record" if name == "completeness" else "Document"
        if table.range.kind != wanted or (name == "completeness" and len(arguments) > 1):
            raise QueryError(
                f"{name}() takes the variable of a {wanted} range",
                remedy="write completeness(r), or pick(d, 'selector')",
                span=tree.span(call),
            )
        consumed.update(id(node) for node in tree.walk(call))
        if name == "completeness":
            table.named["completeness()"] = None
            column = "completeness"
        else:
            pick: Pick = read_pick(self._database, call, self._settings)
            if pick not in table.picks:
                table.picks.append(pick)
            column = f"p{table.picks.index(pick)}"
        tree.replace_node(call, self._database.expression(table.hidden(column)))
        return True

    def _start_at(self, table: RangeTable, later: RangeTable, node: Node) -> None:
        if table.range.kind != "Document":
            name = table.range.variable
            raise QueryError(
                f"{name} is no Document, so nothing can start from it",
                remedy=f"start from a column that holds a URL, such as {name}.href",
                span=tree.span(node),
            )
        if later.select is table.select and later.range.span < table.range.span:
            raise QueryError(
                f"{later.range.variable} starts from {table.range.variable}, which comes after it",
                remedy=f"put {table.range.variable} first in the FROM clause",
                span=tree.span(node),
            )
        later.start_table = table
        tree.replace_node(node, self._database.expression(table.hidden("doc")))

    def _inherit_session(self, table: RangeTable) -> None:
        if table.start_table or table.session or not table.inputs:
            return
        paths = [tree.column_path(node) for node in tree.walk(table.inputs[0])]
        for other in self._tables:
            if other.range.span > table.range.span:
                continue
            variable = other.range.variable.lower()
            if (
                other is not table
                and other.in_session
                and any(path[:1] == (variable,) or _is_own(other, path) for path in paths)
                and any(node is table.node for node in _nodes_in_scope(other.select, variable))
            ):
                table.session = self._database.expression(other.hidden("session"))

    def _key(self, table: RangeTable) -> Node | None:
        if tree.is_constant(table.inputs):
            return None
        parts = [*table.inputs, *filter(None, [table.session])]
        if len(parts) == 1:
            return self._database.expression(f"__0::{table.key_type}", *parts)
        listed = ", ".join(f"__{number}" for number in range(len(parts)))
        return self._database.expression(f"json_array({listed})::VARCHAR", *parts)

    def _choose_columns(self, table: RangeTable) -> None:
        kind, record = table.range.kind, table.range.record
        if record is None:
            offered = STAR_COLUMNS[kind] | NAMED_COLUMNS[kind]
            wanted = [n for n in offered if n in table.named and n not in ("base", "position")]
            table.columns = [Column(name, offered[name]) for name in wanted]
        else:
            from webquery.sql.bind.record_columns import set_initial_columns

            set_initial_columns(table)

    def _is_column(self, table: RangeTable, node: Node) -> bool:
        """Tell whether the variable's name is also a column's, which then comes first."""
        name = quote_name(tree.spelled_path(node)[0])
        around = [q for q in tree.walk(self._query) if tree.is_query(q) and _contains(q, node)]
        tables = [
            leaf
            for select in filter(tree.is_select, around)
            if tree.has_source(select)
            for leaf in tree.leaves(tree.source(select))
            if not _contains(leaf, node)
        ]
        listed = ", ".join(f"__{number}" for number in range(len(tables))) or "(SELECT 1)"
        test = self._database.query(f"SELECT {name} FROM (FROM {listed}) AS __wq", *tables)
        scope = tuple(Level(tuple(tree.ctes(query))) for query in around)
        return self._database.binds(Prober(self._database).within(test, scope))


def _only_filters(table: RangeTable) -> bool:
    """Tell whether a range is on the right of a SEMI or ANTI join, where `*` does not see it."""
    joins = tree.joins(tree.source(table.select))
    return any(
        join.kind in ("SEMI", "ANTI") and _contains(join.right, table.node) for join in joins
    )


def _contains(root: Node, node: Node) -> bool:
    return any(other is node for other in tree.walk(root))


def _nodes_in_scope(select: Node, variable: str) -> Iterator[Node]:
    """Walk the parts of a query from which one of its tables can be seen."""

    def sees(node: Node) -> bool:
        tables = tree.leaves(tree.source(node)) if tree.is_select(node) else []
        return all(tree.visible_name(table) != variable for table in tables)

    return tree.walk(tree.body(select), sees)


def _is_own(table: RangeTable, path: tuple[str, ...]) -> bool:
    """Tell whether an unqualified name is one of the range's columns."""
    declared = table.range.record.columns or () if table.range.record else ()
    names = [*STAR_COLUMNS[table.range.kind], *(column.name.lower() for column in declared)]
    return len(path) == 1 and path[0] in names


def _known_column(table: RangeTable, name: str, node: Node) -> str:
    kind = table.range.kind
    offered = [*STAR_COLUMNS[kind], *NAMED_COLUMNS[kind]]
    if name in offered or table.range.record or name.startswith("__wq"):
        return name
    raise QueryError(
        f"{kind} {table.range.variable} has no column {name}",
        remedy=did_you_mean(closest(name, offered), f"its columns are {', '.join(offered)}"),
        span=tree.span(node),
        code="unknown-column",
    )


def _renames(item: Node) -> bool:
    name = tree.alias(item).lower()
    return bool(name) and all(tree.bare_name(node) != name for node in tree.walk(item))


def _expands_all(node: Node) -> bool:
    return tree.star_table(node) == "" or tree.columns_pattern(node) is not None
