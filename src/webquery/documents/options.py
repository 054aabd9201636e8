"""What a user may say about a source, to override a guess."""

from dataclasses import dataclass
from typing import Literal

Format = Literal["html", "xml", "json", "jsonl", "csv", "text", "binary"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """None leaves a choice to detection."""

    format: Format | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    header: int | None = None
    """How many rows name the columns; 0 for none."""
    skip: int | None = None
    """Rows above the header, or above the data where there is no header."""
    comment: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    max_bytes: int = 100_000_000
    max_nesting: int = 256
