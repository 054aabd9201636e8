"""Sort all that went wrong in a run by the range, start, page and listing that it concerns."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from webquery.fetch.messages import Failure
from webquery.navigation.frontier import ReachedPage, Start
from webquery.navigation.paths import STAY
from webquery.navigation.visits import WalkVisit
from webquery.pages.store import PageStore, StoredPage
from webquery.report.entries import Gap
from webquery.report.listings import Listing, basis_of
from webquery.sql.account.effect.damage import OF_THE_LIST, OF_THE_MAIN_CONTENT
from webquery.sql.account.origins.places import Lapse, RowPlace
from webquery.sql.bind.tables import RangeTable
from webquery.sql.execute.record_loader import RecordLoader
from webquery.sql.execute.steps import StepRunner


@dataclass(eq=False, slots=True)
class RangeSurvey:
    """How well one range or look-up was read. URLs have their secrets masked."""

    table: RangeTable
    name: str
    started: set[str] = field(default_factory=set)
    loaded: set[tuple[str, str]] = field(default_factory=set)
    """Each start, with each URL that was loaded on the way from it."""
    everywhere: Lapse | None = None
    starts: dict[str, Lapse] = field(default_factory=dict)
    """The starts from which some page may not have been reached."""
    pages: dict[str, Lapse] = field(default_factory=dict)
    """By each of their URLs, the pages that failed and the listings that were not read whole."""
    gone: dict[str, Lapse] = field(default_factory=dict)
    """The pages of which the server says that they do not exist."""
    blank: dict[str, Lapse] = field(default_factory=dict)
    """The pages outside any listing that have no records, and do not say that there are none."""
    misread: dict[str, Gap] = field(default_factory=dict)
    """By URL, and by start along `[next]`, the pages that came and were not read in full."""
    whole: dict[str, Listing] = field(default_factory=dict)
    """By their starts, the listings that were read whole."""
    failure: Lapse | None = None
    """The first gap that cost it rows, wherever that was."""
    failed_starts: defaultdict[tuple[str, str], list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )

    @property
    def any_lapse(self) -> Lapse | None:
        lapses = [self.everywhere, self.failure, *self.starts.values(), *self.pages.values()]
        return next(filter(None, lapses), None)

    def lapse_at(self, place: RowPlace, *, is_reached: bool = False) -> Lapse | None:
        """Say why rows of a place may have been missed. `is_reached`: its page is known to be."""
        urls = (place.page, place.listing, "" if is_reached else place.start_url)
        lapses = [self.everywhere, *(self.pages.get(url) for url in urls)]
        lapses.append(self.blank.get(place.page))
        if place.listing:
            lapses += (self.gone.get(url) for url in (place.listing, place.start_url))
        if not is_reached:
            lapses += [self.starts.get(place.start), self._lapse_under_other_url(place)]
        return next(filter(None, lapses), None)

    def _lapse_under_other_url(self, place: RowPlace) -> Lapse | None:
        """A link may carry a token or a rank that is new each day, and still be the same page."""
        if place.start in self.started:
            return None
        url = urlsplit(place.start_url)
        own = set(parse_qsl(url.query))
        for start in self.failed_starts.get((url.netloc, url.path), ()):
            other = set(parse_qsl(urlsplit(start.partition(" ")[0]).query))
            if not own or not other or own & other:
                return self.starts[start]
        return None


class Surveyor:
    """Makes the surveys of a run that has ended, and names the places of its rows."""

    def __init__(self, tables: Iterable[RangeTable], runner: StepRunner, pages: PageStore) -> None:
        self._runner = runner
        self._ledger = pages.ledger
        self._mask = cache(pages.ledger.secrets.mask)
        self._first_pages = {
            page.id: trail.pages[0] for trail in runner.book.walked for page in trail.pages
        }
        self._visits: defaultdict[str, list[tuple[RangeSurvey, WalkVisit]]] = defaultdict(list)
        self.surveys: dict[RangeTable, RangeSurvey] = {}
        names: set[str] = set()
        for table in tables:
            name = table.range.variable.lower()
            while name in names:
                name += "'"
            names.add(name)
            self.surveys[table] = RangeSurvey(table, name)

    def place(self, table: RangeTable, source: int) -> RowPlace:
        reached = self._reached(table)[source]
        page, listing = reached.document, self._listing(table, source)
        is_walked = reached.trail in self._runner.book.walked or (
            reached.start.place is page and page.id in self._first_pages
        )
        return RowPlace(
            self.surveys[table].name,
            self._start(reached.start),
            "" if is_walked else self._url(page),
            self._mask(listing.start) if listing else "",
        )

    def survey(self, gaps: Iterable[Gap], cut_short: Collection[RangeTable]) -> None:
        """Take in the gaps that cost rows, and the ranges that were not read to their ends."""
        for table, survey in self.surveys.items():
            for visit in (self._runner.visits or {}).get(table, ()):
                self._add_visit(survey, visit)
            for start, page, depth, _ in self._reached(table):
                # The pages of a SUBMIT ALL come from walks of its own.
                if (self._start(start), self._url(page)) not in survey.loaded:
                    self._add_visit(survey, WalkVisit(start, page.url, page, depth, is_leaf=False))
            if table in cut_short:
                survey.everywhere = Lapse("LIMIT ended the reading", is_failure=False)
        for gap in gaps:
            self._add_gap(gap)
        for table, survey in self.surveys.items():
            self._add_listings(table, survey)

    def _reached(self, table: RangeTable) -> list[ReachedPage]:
        return self._runner.reached[table]

    def _listing(self, table: RangeTable, source: int) -> Listing | None:
        loader = self._runner.loaders[table]
        return loader.listing_of(source) if isinstance(loader, RecordLoader) else None

    def _url(self, page: StoredPage) -> str:
        return self._mask(page.request.url)

    def _start(self, start: Start) -> str:
        place = start.place
        if isinstance(place, StoredPage):
            url = self._url(self._first_pages.get(place.id, place))
        else:
            url = self._mask(place.url)
        return f"{url} {self._mask(ascii(start.values))}" if start.values else url

    def _add_visit(self, survey: RangeSurvey, visit: WalkVisit) -> None:
        start, outcome, url = self._start(visit.start), visit.outcome, self._mask(visit.url)
        survey.started.add(start)
        if isinstance(outcome, StoredPage):
            survey.loaded |= {(start, url), (start, self._url(outcome))}
            urls = {visit.url, outcome.url, outcome.request.url}
        else:
            urls = {visit.url, outcome.request.url, outcome.reached or visit.url}
            self._add_failure(survey, visit, outcome)
        for each in urls:
            self._visits[each].append((survey, visit))

    def _add_failure(self, survey: RangeSurvey, visit: WalkVisit, failure: Failure) -> None:
        """Take in what the report has no gap for, or one gap for many pages."""
        url = self._mask(visit.url)
        lapse = Lapse(self._mask(f"{visit.url}: {failure.detail}"))
        if failure.kind == "limit":
            self._lose(survey, visit, lapse)
        elif failure.kind in ("broken", "excluded"):
            is_gone = failure.status in (404, 410)
            (survey.gone if is_gone else survey.pages)[url] = lapse
            if not visit.depth and not (is_gone and survey.table.range.path == STAY):
                survey.starts[self._start(visit.start)] = lapse

    def _add_gap(self, gap: Gap) -> None:
        lapse = Lapse(self._mask(f"{gap.url}: {gap.detail}" if gap.url else gap.detail))
        visits = self._visits.get(gap.url or "", [])
        for survey, visit in visits:
            if gap.code not in OF_THE_MAIN_CONTENT:
                self._lose(survey, visit, lapse)
            if isinstance(page := visit.outcome, StoredPage) and gap.code not in OF_THE_LIST:
                survey.misread[self._url(page)] = gap
                if page.id in self._first_pages:
                    survey.misread[self._start(visit.start)] = gap
        readers = self._ledger.blame.readers(gap)
        for table, survey in self.surveys.items():
            if table in readers and gap.code not in OF_THE_MAIN_CONTENT:
                survey.failure = survey.failure or lapse
            is_unplaced = not visits or table.role == "status"
            # A value that is no URL says nothing of the starts that are.
            is_other_start = gap.code == "bad-url" and bool(survey.started)
            if is_unplaced and not is_other_start and (table in readers or not (readers or visits)):
                survey.everywhere = survey.failure = lapse

    def _lose(self, survey: RangeSurvey, visit: WalkVisit, lapse: Lapse) -> None:
        start = self._start(visit.start)
        survey.failure = survey.failure or lapse
        survey.pages.setdefault(self._mask(visit.url), lapse)
        if start not in survey.starts and not (visit.is_leaf and visit.depth):
            survey.starts[start] = lapse
            url = urlsplit(start.partition(" ")[0])
            survey.failed_starts[url.netloc, url.path].append(start)

    def _add_listings(self, table: RangeTable, survey: RangeSurvey) -> None:
        accounts = (each for each in self._runner.book.accounts if each.owner is table)
        tallies = next((account.tallies for account in accounts), {})
        for source, reached in enumerate(self._reached(table)):
            listing, trail = self._listing(table, source), reached.trail
            if listing is None:
                tally, url = tallies.get(reached.document.id), self._url(reached.document)
                if tally and not tally.count and not tally.says_empty:
                    reason = f"{url} has no records now, and does not say that there are none"
                    survey.blank[url] = Lapse(reason, is_failure=False)
                if trail.follows and trail.is_open:
                    lapse = Lapse("the query does not read to the last page", is_failure=False)
                    survey.starts.setdefault(self._start(reached.start), lapse)
                continue
            start, url = self._mask(listing.start), self._url(reached.document)
            if listing.ended in ("total", "last-page") and listing._from_top:
                survey.whole[start] = listing
                if url in survey.pages and reached.document.id in self._first_pages:
                    survey.pages.setdefault(start, survey.pages[url])
            else:
                lapse = self._lapse_of(listing, survey)
                for each in (start, url):
                    survey.pages.setdefault(each, lapse)

    def _lapse_of(self, listing: Listing, survey: RangeSurvey) -> Lapse:
        reason = f"{listing.start} was not read whole ({basis_of([listing])})"
        lapse = Lapse(self._mask(reason), is_failure=listing.ended == "gap")
        if lapse.is_failure:
            survey.failure = survey.failure or lapse
        return lapse
