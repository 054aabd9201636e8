"""What a report says of each listing, and the words for what its verdict rests on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

Ending = Literal["total", "last-page", "not-followed", "limit", "gap"]
TotalKind = Literal["exact", "about", "over", "asked", "unsought"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    """One list that a `Record` range read: its pages and rows, its stated size, and its end."""

    range: str
    start: str
    pages: int
    rows: int
    distinct: int
    stated: int | None
    stated_by: str | None
    ended: Ending
    _from_top: bool = field(default=True, repr=False)
    """Whether it was read from its first page."""
    _total_is: TotalKind = field(default="exact", repr=False)
    """`asked` is a number after EXPECT, and `unsought` is EXPECT NULL."""


def listing_json(listing: Listing) -> dict[str, Any]:
    return {f.name: getattr(listing, f.name) for f in fields(listing) if f.name[0] != "_"}


def basis_lines(listings: Iterable[Listing]) -> list[str]:
    """Say what the verdict rests on: a line for each range and each way its listings ended."""
    alike: defaultdict[tuple[object, ...], list[Listing]] = defaultdict(list)
    for each in listings:
        alike[each.range, each.ended, each.stated is None, each._total_is].append(each)
    lines = []
    for group in alike.values():
        several = f" in {len(group):,} listings" if len(group) > 1 else ""
        lines.append(f"{group[0].range}{several}: {basis_of(group)}")
    return lines


def basis_of(group: Sequence[Listing]) -> str:
    """Word the evidence for listings that ended alike."""
    first, pages = group[0], max(each.pages for each in group)
    distinct = sum(each.distinct for each in group)
    stated = sum(each.stated or 0 for each in group)
    size = (
        f"{first._total_is} {stated:,}" if first._total_is in ("about", "over") else f"{stated:,}"
    )
    source = "EXPECT asks for" if first._total_is == "asked" else "the site states"
    share = f"{distinct:,}" if first.stated is None else f"{distinct:,} of {size}"
    from_top = all(each._from_top for each in group)
    if first.ended == "total":
        return f"all {size} that {source}" if stated else "none, as the site states"
    if first.ended == "not-followed":
        if pages > 1:
            return f"{pages:,} pages only: {share}, and more follow; use [next]*"
        more = ", and a next page exists" if first.stated is None else ""
        return f"{'page 1' if from_top else 'one page'} only: {share}{more}; add [next]*"
    if first.ended == "limit":
        return f"as far as LIMIT or WHERE asks: {share}"
    if first.ended == "gap":
        return f"{share} read" if first.stated is None else f"{share} that {source}"
    if not distinct:
        return "none, as the site says"
    reach = "to the last page" if from_top else "from a later page to the last"
    if first._total_is == "unsought":
        return f"{reach}; EXPECT NULL seeks no total"
    if first.stated is None:
        return f"{reach}; the site states no total"
    return f"{reach}: {distinct:,}, where {source} {size}"
