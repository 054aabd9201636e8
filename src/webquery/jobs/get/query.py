"""Writes the query that reads a whole listing, and starts it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice, takewhile

from webquery.browser.needs import needs_browser
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.errors import SourceError, UsageError
from webquery.jobs.get.comparison import other_page, unsearched
from webquery.jobs.get.late_fields import watch_for_fields
from webquery.jobs.get.repeats import needs_distinct
from webquery.jobs.get.survey import Survey, detail_pages, goes_on
from webquery.navigation.pagination.next_data import may_have_more
from webquery.pages.store import PageStore
from webquery.records.auto.choice import EmptyListingError, ListChoice, choose
from webquery.records.auto.coverage import loses_text
from webquery.records.auto.details import DetailFields, detail_fields, listed_rows
from webquery.records.auto.embedded import embedded_list
from webquery.records.auto.examples import choose_like
from webquery.records.auto.idle import idle_columns, left_out_note, without
from webquery.records.auto.later_fields import LaterFields
from webquery.records.auto.other_page import OtherPage
from webquery.records.auto.query_text import as_query, name_text, range_text
from webquery.records.auto.ranking import ChoiceDoubt
from webquery.records.fields import Field
from webquery.records.page_records import may_fill_later, read_records
from webquery.records.spec import RecordSpec
from webquery.report.ledger import Ledger
from webquery.run import Run
from webquery.settings.fields import Settings
from webquery.sources import load
from webquery.sql_quoting import quote_string

_MOST_SURVEYED = 18


@dataclass(frozen=True, slots=True, kw_only=True)
class Wanted:
    """What a user asks of a listing: the arguments of `get`."""

    url: str
    search: str | None = None
    all: bool = False
    """Whether to split the search of the page's form, to get past a cap."""
    details: bool = False
    number: int | None = None
    """Which of the page's lists, from 1."""
    like: Mapping[str, str] = field(default_factory=dict)
    limit: int | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        for name, value, least in (("list", self.number, 1), ("limit", self.limit, 0)):
            if value is not None and (type(value) is not int or value < least):
                raise UsageError(f"{name} is {value!r}", remedy=f"give a whole number from {least}")
        if self.like and self.number is not None:
            raise UsageError("both --like and --list choose the list", remedy="leave one out")
        if not all(str(name).strip() and str(value).strip() for name, value in self.like.items()):
            raise UsageError(
                "an example has no name or no value", remedy="write --like price=18.00"
            )


@dataclass(frozen=True, slots=True)
class WrittenQuery:
    """A query with explicit selectors, and what its reader should know of how it was found."""

    text: str
    notes: list[str]
    has_more_pages: bool = False
    """Whether the listing goes on past what the query reads."""
    spec: RecordSpec = field(default_factory=RecordSpec)
    """The range `r` of a query that `start` wrote."""
    pages: Sequence[Page] = ()
    """The pages from which `start` chose that range's list."""
    doubt: str | None = None
    """The one of `notes` that says why the list may be the wrong one."""


def start(
    wanted: Wanted,
    settings: Settings,
    on_ledger: Callable[[Ledger], None] = lambda _: None,
    on_store: Callable[[PageStore], None] = lambda _: None,
    *,
    names_flags: bool = True,
) -> tuple[Run, WrittenQuery]:
    """Find the listing's query, and give its run, which goes on from the pages already fetched.

    `on_ledger` gets the run's ledger before any request, to show progress or to cancel.
    `on_store` gets its store, to stop with the pages that have arrived.
    With `names_flags`, a doubt about the list says which flags read another.
    """
    ledger = Ledger()
    on_ledger(ledger)
    if wanted.search is None and not wanted.all:
        ledger.task = ascii(wanted)
    with ExitStack() as stack:
        store = PageStore(settings, ledger)
        stack.callback(store.close)
        on_store(store)
        written = _write(store, wanted, names_flags)
        run = Run(written.text, {}, settings, pages=store)
        stack.pop_all()
    return run, replace(written, text=ledger.secrets.mask(written.text))


def suggestion(source: str, settings: Settings, options: ReadOptions) -> WrittenQuery:
    """Write the query for one page's records, or all of an API's. For `-` it takes `$source`."""
    ledger = Ledger()
    if source == "-":
        pages = [load(source, settings, ledger, options)]
    else:
        store = PageStore(replace(settings, workers=0), ledger)
        try:
            pages = Survey(store, source, None, options).pages
        finally:
            store.close()
    choice = _choose(pages, Wanted(url=source), settings, ledger)
    if choice.flaw and not choice.doubt:
        choice = replace(choice, doubt=ChoiceDoubt(choice.flaw))
    spec, notes = _without_idle(choice, pages, settings)
    text = ledger.secrets.mask(as_query(None if source == "-" else source, spec))
    notes = [note.replace("--list", "webquery get --list") for note in notes]
    if choice.lists and (embedded := embedded_list(pages[0], choice.lists[0].elements)):
        clauses = range_text("r", "...", embedded.spec).splitlines()[1:]
        notes.append(f"JSON within the page has the same list:{''.join(c[1:] for c in clauses)}")
    is_api = source != "-" and pages[0].model != "html"
    if is_api and (goes_on(pages[0]) or may_have_more(pages[0])):
        paged = _text(Wanted(url=source), spec, ListChoice(spec), None)
        return WrittenQuery(ledger.secrets.mask(paged), notes)
    return WrittenQuery(text, notes, goes_on(pages[0]))


def _write(store: PageStore, wanted: Wanted, names_flags: bool) -> WrittenQuery:
    settings = store.settings
    seen = Survey(store, wanted.url, wanted.search, wanted.options, splits=wanted.all)
    try:
        choice = _choose(seen.pages, wanted, settings, store.ledger, partial(other_page, seen))
    except EmptyListingError:
        # There is nothing to write selectors from, and the query will say so in its own way.
        choice = ListChoice(RecordSpec(auto=True, options=seen.pages[0].options))
        wanted = replace(wanted, details=False)
    if wanted.number is None and not wanted.like and not choice.flaw:
        choice = replace(choice, flaw=unsearched(seen, choice) or _lost_text(choice, settings))
    # The query sends its searches anew, so those of a split would all be sent twice.
    is_surveyed = wanted.limit is None and not wanted.all
    later: Iterator[Page] = islice(seen.later_pages(), _MOST_SURVEYED if is_surveyed else 0)
    fields = LaterFields(choice.spec, lambda: seen.pages, settings)
    scanned = list(seen.pages)
    for page in later if fields.may_grow else ():
        fields.see(page)
        scanned.append(page)
        store.ledger.gathered = fields.rows_seen + sum(len(each.records) for each in choice.lists)
    store.ledger.gathered = store.ledger.expected = 0
    choice = replace(choice, spec=fields.spec)
    watch_for_fields(store, fields, set(seen.ids))
    if choice.doubt and not names_flags:
        choice = replace(choice, doubt=ChoiceDoubt(choice.doubt.reason))
    advice = "--list 1 accepts it, and --list 2 reads another" if names_flags else ""
    if gap := choice.gap(seen.pages[0].url, advice):
        store.ledger.add(gap)
        choice = replace(choice, doubt=None)
    looked_at = () if wanted.all else chain(scanned, later)
    spec, notes = _without_idle(choice, looked_at, settings, wanted.like)
    if is_distinct := needs_distinct(scanned, spec, settings):
        notes.append("the records that are on more than one page are given once")
        store.ledger.drops_repeats = True
    if seen.neighbour:
        notes.append(f"its next page is another listing, and was not read: {seen.neighbour.url}")
    details = None
    if wanted.details:
        listed = listed_rows(seen.pages[0], spec, settings)
        listed.names.update(name.lower() for name in choice.renamed.values())
        pages = detail_pages(store, listed.urls, seen.session)
        details = detail_fields(pages, listed, settings)
        if details is None:
            notes.append(f"the details add nothing: {_why_no_details(len(pages))}")
    for note in notes:
        store.ledger.add(note)
    return WrittenQuery(
        _text(wanted, spec, choice, details, is_distinct, is_paged=not seen.neighbour),
        notes,
        spec=spec,
        pages=seen.pages,
        doubt=str(choice.doubt) if choice.doubt else None,
    )


def _without_idle(
    choice: ListChoice, pages: Iterable[Page], settings: Settings, kept: Collection[str] = ()
) -> tuple[RecordSpec, list[str]]:
    """Give the range and its notes. A column goes only if it is idle to the listing's very end."""
    spec, notes = choice.spec, [str(choice.doubt)] if choice.doubt else []
    last: list[Page] = []

    def fields() -> Iterator[list[Field]]:
        for page in takewhile(lambda each: each.model == "html", pages):
            last[:] = [page]
            yield read_records(page, spec, settings).fields

    idle = idle_columns(fields()) if spec.columns else []
    idle = [name for name in idle if name not in kept and name not in choice.renamed]
    if not idle or not last or goes_on(last[0]):
        return spec, notes
    return replace(spec, columns=without(spec.columns or (), idle)), [*notes, left_out_note(idle)]


def _lost_text(choice: ListChoice, settings: Settings) -> str | None:
    is_lost = choice.lists and loses_text(choice.lists[0], choice.spec, settings)
    return "the columns lack most of what the records say" if is_lost else None


def _choose(
    pages: list[Page],
    wanted: Wanted,
    settings: Settings,
    ledger: Ledger,
    other: Callable[[], OtherPage | None] = lambda: None,
) -> ListChoice:
    if not pages:
        gap = next(iter(ledger.report().gaps), None)
        raise SourceError(
            f"{wanted.url} gave no page to read" + (f": {gap.detail}" if gap else ""),
            code=gap.code if gap else "no-records",
            setting=gap.setting if gap else None,
        )
    try:
        if wanted.like:
            return choose_like(pages, wanted.like, settings)
        choice = choose(pages, settings, number=wanted.number, other_page=other)
    except SourceError as error:
        is_answered = isinstance(error, EmptyListingError) and not may_fill_later(pages[0])
        if error.code == "no-records" and not is_answered:
            _require_no_scripts(pages[0], settings)
        raise
    if choice.flaw:
        _require_no_scripts(pages[0], settings)
    return choice


def _require_no_scripts(page: Page, settings: Settings) -> None:
    if not settings.browser and (gap := needs_browser(page)):
        raise SourceError(
            f"{page.url} shows no list without its scripts",
            remedy="add --browser",
            code=gap.code,
            setting="browser",
        ) from None


def _why_no_details(count: int) -> str:
    if count:
        return f"the {count} pages looked at differ in no field that the list lacks"
    return "none of the pages that records link to could be loaded"


def _text(
    wanted: Wanted,
    spec: RecordSpec,
    choice: ListChoice,
    details: DetailFields | None,
    is_distinct: bool = False,
    *,
    is_paged: bool = True,
) -> str:
    renamed = choice.renamed.items()
    names = ", ".join(f"{name_text(old)} AS {name_text(new)}" for old, new in renamed)
    star = f"r.* EXCLUDE ({choice.wrapper})" if choice.wrapper and not spec.columns else "r.*"
    items = [f"{star} RENAME ({names})" if names else star, *(details.items if details else ())]
    words = "" if wanted.search is None else quote_string(wanted.search)
    search = f" SUBMIT ALL({words})" if wanted.all else words and f" SUBMIT({words})"
    path = f"{search} [next]*" if is_paged else search or " ="
    ranges = f"Document p SUCH THAT {quote_string(wanted.url)}{path} p,\n"
    ranges += range_text("r", "p", spec)
    limit = "" if wanted.limit is None else f"\nLIMIT {wanted.limit}"
    select = "SELECT DISTINCT" if is_distinct else "SELECT"
    if details:
        # A limit outside the join would come only after a whole page's details were fetched.
        ranges = f"({select} r.* FROM {ranges}{limit}) r" if limit else ranges
        ranges, limit = f"{ranges}\nLEFT JOIN {range_text('d', details.link, details.spec)}", ""
    selected = (",\n  " if len(items) > 2 else ", ").join(items)
    return f"{select} {selected}\nFROM {ranges}{limit}\n"
