"""What a user may say about a source, to override a guess."""

from dataclasses import dataclass
from typing import Literal, get_args

from webquery.errors import UsageError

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


def known_format(name: str | None) -> Format | None:
    formats: list[Format] = [known for known in get_args(Format) if known != "binary"]
    for known in formats:
        if known == name:
            return known
    if name is not None:
        raise UsageError(
            f"There is no format {name!r}", remedy=f"choose among {', '.join(formats)}"
        )
    return None
