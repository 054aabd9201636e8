"""Run a Python function for DuckDB, and remember its values where a row may be read twice."""

import inspect
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import _duckdb as duckdb

from webquery.settings.hooks import PythonFunction
from webquery.sql.engine.tree import Node


class Catalog(NamedTuple):
    """The names that DuckDB gives a meaning of its own, in lower case."""

    taken: frozenset[str]
    macros: frozenset[str]
    aggregates: frozenset[str]
    functions: frozenset[str]
    keywords: frozenset[str]
    reserved: frozenset[str]
    """The keywords that cannot be the name of a column."""
    types: frozenset[str]


@cache
def catalog() -> Catalog:
    with duckdb.connect() as connection:
        rows = connection.execute(
            "SELECT lower(function_name), function_type FROM duckdb_functions() UNION "
            "SELECT keyword_name, keyword_category FROM duckdb_keywords() UNION "
            "SELECT lower(type_name), 'type' FROM duckdb_types()"
        ).fetchall()

    def named(*kinds: str) -> frozenset[str]:
        return frozenset(name for name, kind in rows if kind in kinds)

    in_expressions = ("scalar", "macro", "aggregate", "window")
    return Catalog(
        taken=named(*in_expressions, "reserved", "column_name"),
        macros=named("macro"),
        aggregates=named("aggregate"),
        functions=named(*in_expressions, "table", "table_macro"),
        keywords=named("reserved", "type_function", "column_name", "unreserved"),
        reserved=named("reserved", "type_function"),
        types=named("type"),
    )


def named_arguments(call: Node) -> list[tuple[str, Node]]:
    """Give each argument with the name before its `:=`, which is empty for most."""
    return [(each.get("name") or "", each["expression"]) for each in call["arguments"]]


def set_arguments(call: Node, values: Sequence[Node]) -> None:
    call["arguments"] = [{"name": "", "expression": v} for v in values]


class PythonCalls:
    """The Python functions of one database. They run one at a time, on any of DuckDB's threads.

    Each gets one more argument, its tag: a 1 or 0 for each argument that the query gave or left
    out, a colon, and what tells the row from others, if anything does.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._lock = threading.RLock()
        self.raised: BaseException | None = None
        self._is_reported = False
        self._names: list[str] = []

    def add(self, function: PythonFunction, *, remembers: bool) -> None:
        self._names.append(function.name)
        types = [*(each.type for each in function.parameters), "VARCHAR"]
        self._connection.create_function(  # type: ignore[call-overload]
            function.name,
            self._adapter(function, {} if remembers else None),
            [self._connection.sqltype(each) for each in types],
            self._connection.sqltype(function.returns),
            null_handling="special",
            side_effects=not (remembers or function.is_pure),
        )

    def without_tags(self, message: str) -> str:
        """Take the tag out of the signatures that an error of DuckDB's lists."""
        for name in self._names:
            tagged = rf"\b({name}\(.*?), (?:STRING_LITERAL|VARCHAR)\)(?='| ->)"
            message = re.sub(tagged, r"\1)", message)
        return message

    def reraise(self) -> None:
        """Raise what a function raised, once, in place of the text that DuckDB makes of it."""
        if (error := self.raised) is not None:
            self.raised, self._is_reported = None, True
            raise error

    def _adapter(
        self, function: PythonFunction, memory: dict[bytes, dict[str, Any]] | None
    ) -> Callable[..., Any]:
        from hashlib import blake2b

        def value_of(values: tuple[Any, ...]) -> Any:
            given, _, row = values[-1].partition(":")
            arguments = {}
            for parameter, value, flag in zip(function.parameters, values, given, strict=False):
                if flag == "1":
                    if value is None and not parameter.takes_null:
                        return None
                    arguments[parameter.name] = value
            if memory is None:
                return function.call(arguments)
            by_row = memory.setdefault(blake2b(ascii(arguments).encode()).digest()[:16], {})
            if by_row and not row:
                return next(iter(by_row.values()))
            if "" in by_row:  # The call that knew no row counts as this row's.
                by_row[row] = by_row.pop("")
            if row not in by_row:
                by_row[row] = function.call(arguments)
            return by_row[row]

        def adapter(*values: Any) -> Any:
            with self._lock:
                if self._is_reported:  # The run has failed, and only its report is being made.
                    return None
                if self.raised is None:
                    try:
                        return value_of(values)
                    except BaseException as error:  # noqa: BLE001 (`reraise` hands it on)
                        self.raised = error
                raise RuntimeError(f"{function.name} failed")

        # DuckDB counts the parameters.
        names = (f"p{number}" for number in range(len(function.parameters) + 1))
        adapter.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        )
        return adapter
