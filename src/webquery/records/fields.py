"""The records of one page as columns of text, before they get their types."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import Any

from arro3.core import ChunkedArray
from turbohtml import Element

from webquery.documents.page import Page
from webquery.errors import LimitError
from webquery.lazy import cached_property
from webquery.records.shapes import Shape, as_json, is_nested, shape_of
from webquery.report.entries import Gap

_FLAGS = bytes.maketrans(b"\0\1", b"01")


class Numeral(str):
    """The text of a number from JSON or XPath, in which a point is always the decimal mark."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Field:
    """One column of one page's records, as text."""

    name: str
    values: list[Any] | ChunkedArray
    """Text, or None for a missing value; lists of text for a declared list."""
    absent: bytes = b""
    """A `0` or `1` for each record, `1` where it lacks the element; empty if none does."""
    shape: Shape = "text"
    optional: bool = False
    stored_type: str | None = None
    """The type that the file gives the column, as DuckDB names it."""

    def to_list(self) -> list[Any]:
        return self.values if isinstance(self.values, list) else list(self.values.to_pylist())

    def __reduce__(self) -> tuple[Any, ...]:
        details = self.absent, self.shape, self.optional, self.stored_type
        return Field, (self.name, self.to_list(), *details)


def flags(lacking: Iterable[bool]) -> bytes:
    """Encode which records lack an element, in the form of `Field.absent`."""
    marks = bytes(lacking)
    return marks.translate(_FLAGS) if 1 in marks else b""


def absent_field(name: str, count: int) -> Field:
    """Give a field that every record lacks."""
    return Field(name, [None] * count, b"1" * count, "null")


@dataclass
class Rows:
    """The records found in a page. Their fields and elements are made only when asked for."""

    count: int
    make_fields: Callable[[], list[Field]] = list
    make_elements: Callable[[], list[Element]] = list
    stated_empty: bool = False
    """The source has a place for records, and nothing in it."""
    notes: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    @cached_property
    def fields(self) -> list[Field]:
        fields = self.make_fields()
        names = distinct_names([each.name for each in fields])
        return [replace(each, name=name) for each, name in zip(fields, names, strict=True)]

    @cached_property
    def elements(self) -> list[Element]:
        return self.make_elements()


def distinct_names(labels: Sequence[str]) -> list[str]:
    """Name a blank label `column3` by its place, and a repeated one `price_1`."""
    labels = [" ".join(_encodable(label).replace("\0", "").split()) for label in labels]
    given = {label.lower() for label in labels}
    repeats: dict[str, int] = {}
    names = []
    for place, label in enumerate(labels, 1):
        name = stem = label or f"column{place}"
        while name.lower() in repeats or (name != label and name.lower() in given):
            repeats[stem.lower()] = repeats.get(stem.lower(), 0) + 1
            name = f"{stem}_{repeats[stem.lower()]}"
        repeats[name.lower()] = 0
        names.append(name)
    return names


def check_size(page: Page, rows: int, columns: int) -> None:
    """Refuse a small source that would expand to a huge, mostly empty table."""
    limit = page.options.max_bytes
    if rows * columns > limit // 2 or columns > max(2000, limit // 10_000):
        raise LimitError(
            f"{page.url} makes a table of {rows:,} rows and {columns:,} columns",
            remedy="pick a part of it with MATCHES and COLUMNS, or raise --max-bytes",
            code="max-bytes",
            setting="max_bytes",
        )


def grid_fields(page: Page, labels: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Field]:
    """Turn rows of cells into a field for each column."""
    lengths = set(map(len, rows))
    width = max(len(labels), *lengths, 0)
    check_size(page, len(rows), width)
    columns: list[Sequence[str | None]] = list(zip_longest(*rows))
    columns += [[None] * len(rows)] * (width - len(columns))
    shortest = min(lengths, default=width)
    return [
        Field(
            labels[at] if at < len(labels) else "",
            [cell if cell and not cell.isspace() else None for cell in column],
            flags([cell is None for cell in column]) if at >= shortest else b"",
        )
        for at, column in enumerate(columns)
    ]


def object_fields(page: Page, objects: Sequence[dict[str, Any]]) -> list[Field]:
    """Turn JSON objects into a field for each key."""
    keys = dict.fromkeys(chain.from_iterable(objects))
    check_size(page, len(objects), len(keys))
    regular = sum(map(len, objects)) == len(keys) * len(objects)
    return [
        value_field(
            key,
            [each.get(key) for each in objects],
            b"" if regular else flags([key not in each for each in objects]),
        )
        for key in keys
    ]


def value_field(name: str, values: list[Any], absent: bytes = b"") -> Field:
    """A field of JSON values. A blank string is a missing value, as an empty cell is."""
    values = [None if type(value) is str and not value.strip() else value for value in values]
    shape = shape_of(values)
    if shape in ("integer", "number"):
        return Field(name, [None if v is None else str(v) for v in values], absent, shape)
    bare = None if is_nested(shape) else str
    texts = [v if v is None or type(v) is bare else as_json(v) for v in values]
    return Field(name, [t if not t or t.isascii() else _encodable(t) for t in texts], absent, shape)


def _encodable(text: str) -> str:
    """Replace the lone surrogates that JSON's escapes can spell and UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
