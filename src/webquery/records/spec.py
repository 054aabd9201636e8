"""What a `Record` range asks of each of its sources."""

from dataclasses import dataclass, field
from typing import Literal

from webquery.documents.options import ReadOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class ColumnSpec:
    name: str
    type: str = "VARCHAR"
    """As DuckDB prints it: `DECIMAL(18,3)`, `DATE`, `VARCHAR[]`. Bare `DECIMAL` is `DECIMAL`."""
    selector: str | None = None
    presence: Literal["expected", "optional", "required"] = "expected"


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordSpec:
    matches: str | None = None
    columns: tuple[ColumnSpec, ...] | None = None
    """None: the source's own."""
    schema: str | None = None
    """The text of the schema that `CONFORMS TO` names."""
    expect: int | str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
