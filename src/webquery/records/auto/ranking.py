"""Ranks a listing's lists by its first two pages and its stated size, and says how surely."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.locate.lists.main import FoundList, find_lists
from webquery.locate.lists.scoring import Evidence
from webquery.locate.selector_writer.records import list_selector
from webquery.records.signs.totals import stated_total
from webquery.sql_quoting import quote_string

_CLOSE = 0.5


@dataclass(frozen=True, slots=True)
class ChoiceDoubt:
    """Why a list may be the wrong one."""

    reason: str
    advice: str = ""
    """How the flags of `get` read another."""

    def __str__(self) -> str:
        return f"{self.reason}; {self.advice}" if self.advice else self.reason


def ranked_lists(pages: Sequence[Page]) -> list[FoundList]:
    """Give the first page's lists: those of its content, the likeliest first, and then the rest."""
    second = pages[1].tree if len(pages) > 1 and pages[1].model == "html" else None
    evidence = Evidence(second)
    lists = find_lists(pages[0].tree, evidence)
    if second is not None and not any(each.is_content for each in lists[:3]):
        # A pager that leads to the same records again tells nothing of furniture.
        evidence = Evidence()
        lists = find_lists(pages[0].tree, evidence)
    if not _is_plainly_main(lists):
        stated = _with_stated_counts(pages[0], lists, evidence)
        lists = lists if stated == evidence else find_lists(pages[0].tree, stated)
    best = lists[0].score if lists else 0
    leading = [e for e in lists if e.is_content and (e.score > best / 4 or e.is_rich)]
    return [*leading, *(each for each in lists if not any(each is e for e in leading))]


def is_weak(lists: Sequence[FoundList]) -> bool:
    """Tell whether even the first list would not make its page a listing."""
    return not lists or not lists[0].is_content or lists[0].is_slight or len(lists[0].records) < 3


def _is_plainly_main(lists: Sequence[FoundList]) -> bool:
    if is_weak(lists) or lists[0].has_sections:
        return False
    return len(lists) == 1 or lists[1].score < lists[0].score / 4


def _with_stated_counts(page: Page, lists: Sequence[FoundList], evidence: Evidence) -> Evidence:
    """Add what the page says of its size, in the words beside the likeliest lists or anywhere."""
    counts, totals = set(), []
    for elements in [*(each.elements for each in lists[:2] if each.is_content), []]:
        if (stated := stated_total(page, len(elements) or 1, elements)) is None:
            continue
        if stated.first is not None and stated.last is not None:
            counts.add(stated.last - stated.first + 1)
        if stated.total and stated.exact:
            counts.add(stated.total)
            totals += [stated.total] if stated.sure else []
    return replace(evidence, counts=frozenset(counts), total=max(totals, default=None))


def flaw_of(lists: Sequence[FoundList]) -> str | None:
    """Say why nothing shows that the first of these lists is what its page lists, if so."""
    first = lists[0]
    is_stray = len(first.records) < 3 and not first.is_linked and not first.is_paged
    if first.is_rich or not (first.is_slight or is_stray):
        return None
    return f"the page may be no listing: its likeliest list is a slight one, {described(first)}"


def doubt_of(lists: Sequence[FoundList]) -> ChoiceDoubt | None:
    """Say why the first of these lists may be the wrong one, if it may."""
    if len(lists) > 1 and lists[1].is_content and lists[1].score > _CLOSE * lists[0].score:
        reason = f"another list is nearly as likely: {described(lists[1])}"
        return ChoiceDoubt(reason, "--list 2 reads that one")
    if len(lists[0].records) == 1 and not lists[0].is_stated:
        return ChoiceDoubt("the page has no list but one of one record, and may be no listing")
    if lists[0].is_slight:
        reason = "the list is a small part of the page, and may not be the one that you want"
        return ChoiceDoubt(
            reason, f"--list 2 reads {described(lists[1])}" if len(lists) > 1 else ""
        )
    return None


def described(found: FoundList) -> str:
    first = visible_text(found.elements[0])
    shown = first if len(first) <= 40 else f"{first[:39]}…"
    count, selector = len(found.records), quote_string(list_selector(found.elements))
    return f"{count:,} record{'s' * (count != 1)} from {shown!r} ({selector})"
