"""Picks the sheets, members, pages or table that the reading options name."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from webquery.errors import SourceError
from webquery.sql_quoting import quote_string

Choice = tuple[str | int, str]
"""A value for an option, and a few words on what it picks."""

_MAX_LISTED = 30
_MINOR = 5


class SeveralPartsError(SourceError):
    """A file has several sheets, members or tables. `sizes` pairs `option`'s values with rows."""

    option = ""
    values: Sequence[str | int] = ()
    sizes: Sequence[tuple[str | int, int]] = ()


def matching(names: Sequence[str], wanted: str) -> list[str]:
    """Give the name that is `wanted` or, if there is none, those that fit it as a pattern."""
    if wanted in names:
        return [wanted]
    folded = {name: name.strip().casefold() for name in names}
    pattern = wanted.strip().casefold()
    same = [name for name in names if folded[name] == pattern]
    return same or [name for name in names if fnmatchcase(folded[name], pattern)]


def several_parts_error(
    url: str, what: str, option: str, choices: Sequence[Choice], sizes: Sequence[int] = ()
) -> SeveralPartsError:
    """Make the error. `sizes` are the numbers of rows, where they are known."""
    everything = "" if option == "table" else f"; {option} = '*' unites them all"
    error = SeveralPartsError(
        f"{url} has {len(choices)} {what}:{_listed(option, choices)}",
        remedy=f"name one, in WITH ({option} = ...) or with --{option}{everything}",
        code="several-tables",
    )
    error.option = option
    error.values = [value for value, _ in choices]
    error.sizes = [(value, size) for (value, _), size in zip(choices, sizes, strict=False)]
    return error


def no_part_error(url: str, option: str, wanted: object, choices: Sequence[Choice]) -> SourceError:
    others = f"; it has:{_listed(option, choices)}" if choices else ", nor any other"
    return SourceError(
        f"{url} has no {option} {wanted!r}{others}",
        remedy="name one of these" if choices else f"leave out the option {option}",
        code="no-such-part",
    )


def main_table(sizes: Sequence[int]) -> int | None:
    """Give the index of the table beside which all others together are small, if there is one."""
    largest = max(sizes)
    return sizes.index(largest) if (sum(sizes) - largest) * _MINOR <= largest else None


def main_table_note(index: int, count: int) -> str:
    return f"read table {index + 1} of {count}, as the rest is small; set table to read another"


def _listed(option: str, choices: Sequence[Choice]) -> str:
    lines = [
        f"\n  {option} = {quote_string(value) if isinstance(value, str) else value}  -- {about}"
        for value, about in choices[:_MAX_LISTED]
    ]
    more = f"\n  and {len(choices) - _MAX_LISTED} more" if len(choices) > _MAX_LISTED else ""
    return "".join(lines) + more
