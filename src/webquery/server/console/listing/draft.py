"""A listing's query, and how a change of its columns is written into it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from webquery.errors import UsageError
from webquery.records.auto.query_text import name_text, range_text
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.settings.fields import Settings

_STAR = re.compile(r"r\.\*(?: EXCLUDE \([^)]*\))?(?: RENAME \([^)]*\))?")


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownColumn:
    """A column of the range, and the name that the user has given it."""

    spec: ColumnSpec
    label: str


@dataclass(frozen=True, slots=True, kw_only=True)
class QueryDraft:
    """A query with its range `r`. The user may edit all but the two pieces that are rewritten."""

    query: str
    star: str
    """The piece of the SELECT list that gives the range's columns."""
    range: str
    """The piece of the FROM clause that `spec` is written as."""
    spec: RecordSpec
    columns: Sequence[ShownColumn] | None
    """None while the source names its own."""

    @classmethod
    def of(cls, query: str, spec: RecordSpec) -> Self:
        star = _STAR.search(query)
        columns = spec.columns and [ShownColumn(spec=c, label=c.name) for c in spec.columns]
        return cls(
            query=query,
            star=star[0] if star else "r.*",
            range=range_text("r", "p", spec),
            spec=spec,
            columns=columns or None,
        )


def run_rewrite(_: Settings, draft: QueryDraft, columns: Sequence[ShownColumn]) -> QueryDraft:
    """Give the draft with these columns. What the user wrote round them stays, and so does a
    removed column that the query still needs, which is then only left out of the result.
    """
    before, found, after = draft.query.partition(draft.range)
    if not found or draft.star not in before:
        raise UsageError(
            "The columns were changed in the SQL, so they can now be changed only there",
            remedy="edit the SQL, or press Undo",
        )
    _check_labels(columns)
    rest = before.replace(draft.star, "", 1) + after
    # Without one of its columns, DISTINCT would take different records for the same.
    is_distinct = f"DISTINCT {draft.star}" in before
    known = {c.name: c for c in draft.spec.columns or [each.spec for each in draft.columns or ()]}
    columns = [_apart_from(known, each) for each in columns]
    shown = {each.spec.name for each in columns}
    hidden = [c for n, c in known.items() if n not in shown and (is_distinct or _is_used(n, rest))]
    columns = _renamed_in_place(columns, {c.name.lower() for c in hidden}, rest)
    spec = replace(draft.spec, columns=(*(each.spec for each in columns), *hidden))
    star = _star(columns, hidden)
    if is_distinct and hidden:
        star = f"ON ({', '.join(f'r.{name_text(c.name)}' for c in spec.columns or ())}) {star}"
    written = range_text("r", "p", spec)
    query = before.replace(draft.star, star, 1) + written + after
    return QueryDraft(query=query, star=star, range=written, spec=spec, columns=columns)


def _apart_from(known: Mapping[str, ColumnSpec], column: ShownColumn) -> ShownColumn:
    """Keep a new column from taking the place of a hidden one that has its name."""
    spec = column.spec
    while spec.selector and spec.name in known and known[spec.name].selector != spec.selector:
        spec = replace(spec, name=f"{spec.name}_2")
    return replace(column, spec=spec)


def _star(columns: Sequence[ShownColumn], hidden: Sequence[ColumnSpec]) -> str:
    excluded = ", ".join(name_text(each.name) for each in hidden)
    renamed = ", ".join(
        f"{name_text(each.spec.name)} AS {name_text(each.label)}"
        for each in columns
        if each.label != each.spec.name
    )
    return f"r.*{excluded and f' EXCLUDE ({excluded})'}{renamed and f' RENAME ({renamed})'}"


def _check_labels(columns: Sequence[ShownColumn]) -> None:
    if not columns:
        raise UsageError("A table needs a column", remedy="add another before you remove this one")
    for label, count in Counter(each.label.lower() for each in columns).items():
        if not label.strip():
            raise UsageError("A column has no name", remedy="give it one")
        if count > 1:
            raise UsageError(f"Two columns are called {label}", remedy="give each its own name")


def _renamed_in_place(
    columns: Sequence[ShownColumn], hidden: set[str], rest: str
) -> list[ShownColumn]:
    """Declare each column under its label, unless its name finds its values or the SQL uses it."""
    names = hidden | {each.spec.name.lower() for each in columns}
    return [
        replace(each, spec=replace(each.spec, name=each.label))
        if each.spec.selector
        and each.label.lower() not in names
        and not _is_used(each.spec.name, rest)
        else each
        for each in columns
    ]


def _is_used(name: str, sql: str) -> bool:
    pattern = rf'(?<![\w.$])(?:r\.)?"?{re.escape(name)}"?(?![\w(])'
    outside = re.sub(r"'[^']*'|--.*|(?s:COLUMNS \(.*?\n  \))", "", sql)
    return re.search(pattern, outside, re.I) is not None
