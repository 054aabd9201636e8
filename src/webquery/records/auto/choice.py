"""Chooses the list that a listing is about, and gives the range that reads it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from turbohtml import Element

from webquery.browser.needs import browser_reason
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.documents.parts import SeveralPartsError
from webquery.errors import SourceError, UsageError
from webquery.locate.lists.main import FoundList, find_lists
from webquery.locate.lists.scoring import Evidence
from webquery.locate.selector_writer.records import list_selector
from webquery.records.auto.columns import PageList, propose_columns
from webquery.records.auto.embedded import embedded_list
from webquery.records.auto.other_page import OtherPage
from webquery.records.auto.ranking import (
    ChoiceDoubt,
    described,
    doubt_of,
    flaw_of,
    is_weak,
    ranked_lists,
)
from webquery.records.auto.tables import as_table, table_spec
from webquery.records.finding import matched_rows, natural_rows
from webquery.records.page_records import answers_search, find_rows
from webquery.records.signs.empty import says_empty
from webquery.records.signs.totals import stated_total
from webquery.records.signs.walls import wall
from webquery.records.sources.choices import SeveralChoicesError
from webquery.records.sources.html import data_tables, table_rows
from webquery.records.sources.json_wrappers import doubled_wrapper
from webquery.records.spec import RecordSpec
from webquery.records.types.engine import memory_limit
from webquery.report.entries import Gap
from webquery.settings.fields import Settings

_SAME_TEMPLATE = 0.55
_MOST_TIPS = 6
_PLAINLY_A_LIST = 8


class EmptyListingError(SourceError):
    """The page says that its listing has no records, so that none of its lists is the one."""


class NoListError(SourceError):
    """The page has no list that is likely to be its content."""

    has_other_lists = False


@dataclass(frozen=True, slots=True)
class ListChoice:
    """The range that reads a listing, with what its user should know of how it was chosen."""

    spec: RecordSpec
    doubt: ChoiceDoubt | None = None
    lists: Sequence[PageList] = ()
    """The records in those pages, if they are HTML."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The user's names for columns that the range finds by their own."""
    wrapper: str | None = None
    """A JSON column whose members are columns too."""
    flaw: str | None = None
    """Why the rows must not pass for the listing's, which is more than a doubt."""

    def gap(self, url: str, remedy: str = "") -> Gap | None:
        if self.flaw is None:
            return None
        return Gap("no-records", url, str(ChoiceDoubt(self.flaw, remedy)), code="doubtful-list")


def choose(
    pages: Sequence[Page],
    settings: Settings,
    *,
    number: int | None = None,
    other_page: Callable[[], OtherPage | None] = lambda: None,
) -> ListChoice:
    """Choose from a listing's first pages.

    `number` asks for another list than the likeliest, which is 1. With no list, raise SourceError.
    `other_page` fetches a page to compare with, and is called only where the choice is weak.
    """
    with memory_limit(settings):
        choice = _choose(pages, settings, number, other_page)
    if choice.spec.options != ReadOptions():
        return choice
    return replace(choice, spec=replace(choice.spec, options=pages[0].options))


def _choose(
    pages: Sequence[Page],
    settings: Settings,
    number: int | None,
    other_page: Callable[[], OtherPage | None],
) -> ListChoice:
    if pages[0].model != "html" or pages[0].handler.on_demand or pages[0].options.table:
        return _in_data(pages[0], settings, number)
    lists = ranked_lists(pages)
    if number is not None:
        _check_number(number, len(lists), pages[0])
        choice = list_choice(lists[number - 1], pages, settings)
        return replace(choice, doubt=ChoiceDoubt(choice.flaw) if choice.flaw else None, flaw=None)
    is_denied = (is_weak(lists) or not lists[0].is_paged) and says_empty(pages[0])
    if (is_denied and not _may_be_results(lists)) or _counts_none(pages[0], lists):
        raise EmptyListingError(f"{pages[0].url} says that it has no results", code="no-records")
    if len(pages) == 1 and (embedded := _embedded(pages[0], lists)):
        return embedded
    other = other_page() if len(pages) == 1 and _needs_comparing(lists) else None
    is_furniture = bool(other and lists and other.has_as_furniture(lists[0]))
    if other and is_denied and not answers_search(pages[0]):
        is_denied = not other.denies_alike(pages[0])
    if other and (is_furniture or not lists or not lists[0].is_content or flaw_of(lists)):
        own = [each for each in lists if each.is_content and not other.has_as_furniture(each)]
        is_empty = is_denied and not _may_be_results(own)
        if borrowed := _as_on(other, pages[0], settings, is_empty=is_empty):
            return borrowed
        if own and is_furniture:
            lists, is_furniture = own, False
    if not lists or not lists[0].is_content:
        return _only_table(pages[0], lists, settings)
    flaw = flaw_of(lists)
    if other and is_furniture:
        flaw = f"its likeliest list, {described(lists[0])}, also stands on {other.page.url}"
    if flaw and (table := _empty_table(pages[0])):
        return ListChoice(RecordSpec(matches=list_selector([table])))
    if is_denied and len(lists[0].records) == 1 and not answers_search(pages[0]):
        # On the page of one thing, "No project" is the value of a field.
        flaw = f"the page may be no listing: it shows only {described(lists[0])}"
    elif is_denied:
        flaw = f"the page says that it has no results, yet shows {described(lists[0])}"
    choice = list_choice(lists[0], pages, settings)
    return replace(choice, doubt=doubt_of(lists), flaw=flaw or choice.flaw)


def _needs_comparing(lists: Sequence[FoundList]) -> bool:
    """Tell whether nothing in the page itself shows that its first list is no furniture."""
    if not lists or not lists[0].is_content or flaw_of(lists):
        return True
    first = lists[0]
    return not first.is_paged and (len(first.records) < _PLAINLY_A_LIST or first.is_slight)


def _as_on(
    other: OtherPage, page: Page, settings: Settings, *, is_empty: bool
) -> ListChoice | None:
    """Read a page's few records as those of a fuller page, which has its own in the same place."""
    elements = other.in_place_of_main(page)
    are_linked = all(each.select_one("a[href]") for each in elements)
    if other.main is None or is_empty == bool(elements) or not are_linked:
        return None
    choice = list_choice(other.main, [other.page], settings)
    if choice.flaw or find_rows(page, choice.spec, settings).elements != elements:
        return None
    if is_empty:
        return ListChoice(choice.spec)
    doubt = f"the page has too few records to tell its list, so it is read as {other.page.url} is"
    return ListChoice(
        choice.spec, ChoiceDoubt(doubt), [PageList(page, [[each] for each in elements])]
    )


def _counts_none(page: Page, lists: Sequence[FoundList]) -> bool:
    """Tell a search that shows no list, and has a count of 0 anywhere, even in its pager."""
    if (lists and lists[0].is_content) or not answers_search(page):
        return False
    stated = stated_total(page, 0, [])
    return stated is not None and stated.total == 0


def _may_be_results(lists: Sequence[FoundList]) -> bool:
    """Tell whether a list is too much like results for the page's word to set it aside."""
    if not lists or not lists[0].is_content:
        return False
    first = lists[0]
    is_long = len(first.records) > (2 if first.is_linked else _MOST_TIPS)
    return first.is_rich or (is_long and not first.is_slight)


def _empty_table(page: Page) -> Element | None:
    """Give the page's table if it has a header and no rows, as that of an empty listing has."""
    tables = data_tables(page)
    is_empty = len(tables) == 1 and not table_rows(page, tables).count
    return tables[0] if is_empty else None


def _embedded(page: Page, lists: Sequence[FoundList]) -> ListChoice | None:
    """Take the JSON within a page if it has records that the page does not show."""
    shown = lists[0].elements if lists and lists[0].is_content else []
    if not shown and data_tables(page):
        return None
    found = embedded_list(page, shown)
    if found is None or len(found.records) <= len(shown):
        return None
    doubt = f"the page shows {len(shown) or 'no'} records, and JSON within it has these"
    doubt = f"{doubt} {len(found.records):,}"
    # A few objects on a page that shows its content without them are likelier its settings.
    is_stray = not shown and len(found.records) < 5 and browser_reason(page) is None
    return ListChoice(found.spec, ChoiceDoubt(doubt), flaw=doubt if is_stray else None)


def list_choice(found: FoundList, pages: Sequence[Page], settings: Settings) -> ListChoice:
    """Give the range for one list of the first page, which also reads that list in the others."""
    lists = [PageList(pages[0], found.records)]
    for page in pages[1:]:
        others = find_lists(page.tree, Evidence(pages[0].tree)) if page.model == "html" else []
        alike = [each for each in others if found.likeness(each) > _SAME_TEMPLATE]
        if alike:
            lists.append(
                PageList(page, max(alike, key=lambda e: found.likeness(e) ** 4 * e.score).records)
            )
    tabled = list(filter(None, map(as_table, lists)))
    if len(tabled) == len(lists):
        rows, tables = zip(*tabled, strict=True)
        if proposed := table_spec(rows, tables, settings):
            return ListChoice(proposed, lists=rows)
    matches = list_selector(*(each.elements for each in lists))
    columns = propose_columns(lists, settings)
    surplus = matched_rows(pages[0], matches, settings, open_tables=False).count - len(
        found.records
    )
    flaw = (
        f"{surplus:,} of the first page's rows may be no records, but no selector leaves them out"
    )
    spec = RecordSpec(matches=matches, columns=tuple(columns))
    return ListChoice(spec, lists=lists, flaw=flaw if surplus > 0 else None)


def _only_table(page: Page, lists: Sequence[FoundList], settings: Settings) -> ListChoice:
    """Take a data table that is too short to be a list."""
    if tables := data_tables(page):
        largest = max(tables, key=lambda each: table_rows(page, [each]).count)
        return ListChoice(RecordSpec(matches=list_selector([largest])))
    if found := wall(page):
        raise SourceError(f"{page.url} shows no list: {found.detail}", code="no-records")
    remedy = "start from a page that lists several; if scripts build it, add --browser"
    error = NoListError(
        f"{page.url} has no table and no repeated records",
        remedy=f"{remedy}; --list 1 reads {described(lists[0])}" if lists else remedy,
        code="no-records",
        setting="browser",
    )
    error.has_other_lists = bool(lists)
    raise error


def data_choices(page: Page, settings: Settings) -> list[tuple[RecordSpec, int]]:
    """Give each list of a document that is not HTML with its length, the longest first."""
    try:
        rows = natural_rows(page)
    except SeveralChoicesError as error:
        found = [
            (RecordSpec(matches=each), matched_rows(page, each, settings).count)
            for each in error.selectors
        ]
        return sorted(found, key=lambda each: -each[1])
    except SeveralPartsError as error:
        return [
            (RecordSpec(options=replace(page.options, **{error.option: value})), size)  # type: ignore[arg-type]
            for value, size in sorted(error.sizes, key=lambda each: -each[1])
        ]
    return [(RecordSpec(), rows.count)] if rows.count or rows.stated_empty or rows.fields else []


def _in_data(page: Page, settings: Settings, number: int | None) -> ListChoice:
    if not (found := data_choices(page, settings)):
        raise SourceError(
            f"{page.url} has no table and no repeated records",
            remedy="start from a document that lists several",
            code="no-records",
        )
    _check_number(number or 1, len(found), page)
    if number is None and len(found) > 1:
        reason = f"it has {len(found)} lists"
        advice = f"--list 2 reads the next longest, of {found[1][1]:,}"
        if sheets := [repr(spec.options.sheet) for spec, _ in found if spec.options.sheet]:
            reason = f"this is the sheet {sheets[0]} of {', '.join(sheets[:10])}"
            advice = "--sheet names another, and --sheet '*' unites them all"
        return ListChoice(found[0][0], ChoiceDoubt(reason, advice))
    spec = found[(number or 1) - 1][0]
    if page.model == "json" and spec == RecordSpec():
        return ListChoice(spec, wrapper=doubled_wrapper(natural_rows(page).fields))
    return ListChoice(spec)


def _check_number(number: int, count: int, page: Page) -> None:
    if not 1 <= number <= count:
        raise UsageError(
            f"there is no list {number}: {page.url} has {count or 'none'}",
            remedy="lists count from 1, the likeliest first",
            code="no-such-list",
        )
