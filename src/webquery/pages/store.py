"""The page store of a run: each request is sent once, and each page is kept."""

import sys
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

from webquery.documents.page import Page
from webquery.errors import LimitError, SourceError
from webquery.fetch.messages import Failure, Request, Response
from webquery.pages.extraction import Extractor, Unreadable
from webquery.pages.files import for_file, wants_body
from webquery.pages.readers.local import LocalReader
from webquery.pages.readers.protocol import BodyLocation, LoadedPage, Reader
from webquery.pages.spill import SpilledResponse, SpillStore
from webquery.report.entries import Gap, GapKind
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.pages.lookahead import Lookahead
    from webquery.pages.readers.shards.reader import ShardingReader
    from webquery.pages.traps import Trap

Value = TypeVar("Value")

POLL_SECONDS = 0.05
_TRAPS_NAMED = 4
_STOPPED = "the run was stopped before this page arrived"


@dataclass(eq=False, slots=True)
class StoredPage:
    """A loaded page: its response, where its body is, and the values extracted so far."""

    id: int
    head: Response | SpilledResponse
    length: int | None
    stored: BodyLocation
    values: dict[Extractor, Any]
    gaps: tuple[Gap, ...]
    used: bool = False
    spilled: tuple[Extractor, ...] = ()
    """The extractors whose values have moved to the spill store."""

    @property
    def response(self) -> Response:
        """The response without its body, which is `stored`. Only `head` outlasts the store."""
        head = self.head
        return head.store.response(head) if isinstance(head, SpilledResponse) else head

    @property
    def request(self) -> Request:
        return self.head.request

    @property
    def url(self) -> str:
        return self.head.url

    @property
    def session(self) -> int:
        return self.head.request.session


@dataclass(eq=False, slots=True)
class PendingPage:
    """A request and, once it has ended, its outcome."""

    request: Request
    outcome: StoredPage | Failure | None = None


class PageStore:
    """The pages of one run, by request. It sends each request once, and reports what is used."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings = settings
        self.ledger = ledger
        self.documents: list[StoredPage] = []
        self.is_stopping = False
        """Any thread may set this. What has not arrived by then fails, as at a limit."""
        self.on_records: Callable[[str, StoredPage], None] | None = None
        """Called with a Record range's name and each page in which it finds records."""
        self._reader, self._shards = _open_reader(settings, ledger)
        self.fetcher = self._reader.fetcher
        self._spill = SpillStore()
        self._requests: dict[Hashable, PendingPage] = {}
        self._sessions: dict[Hashable, int] = {}
        self._waiting: dict[int, PendingPage] = {}
        self._over_limit: dict[tuple[str, str, str | None], dict[str, None]] = {}
        """The URLs that each limit stopped, by its detail, code and setting."""

    def want(self, request: Request, extractors: Collection[Extractor] = ()) -> PendingPage:
        """Send a request, unless it was sent before. `extractors` run as the page arrives."""
        self.ledger.raise_if_cancelled()
        request, extractors = for_file(request, extractors)
        key = _identity(request, request.url)
        pending = self._requests.get(key)
        if pending is not None and request.whole and not pending.request.whole:
            outcome = self.wait(pending)
            if isinstance(outcome, StoredPage) and outcome.stored is None:
                pending = None
        if pending is None:
            pending = self._requests[key] = self._waiting[id(request)] = PendingPage(request)
            if self.is_stopping:
                self._give_up()
            else:
                self._reader.submit(request, extractors)
        return pending

    @property
    def pending(self) -> int:
        """The number of wanted pages that have not arrived."""
        return len(self._waiting)

    def shard(self, servers: Collection[str]) -> bool:
        """Have tasks walk these servers, if there are workers or it pays to start some."""
        if len(servers) < 2 or self.settings.browser:
            return False
        if self._shards is None:
            from webquery.pages.readers.shards.rules import open_pool

            self._shards = open_pool(self._reader, self.settings, self.ledger, len(servers))
            if self._shards is None:
                return False
            self._reader = self._shards
            urls = (each.request.url for each in self._requests.values())
            self._shards.know(urls, under_way=len(self._waiting))
        self._shards.shard(servers)
        return True

    def look_ahead(self, pending: PendingPage, lookahead: "Lookahead") -> None:
        """Say where a sharded walk goes on from a page that it has asked for."""
        assert self._shards is not None
        self._shards.look_ahead(pending.request, lookahead)

    def fetch(self, request: Request) -> Response | Failure:
        """Send a request now, though it was sent before. Its page is not kept."""
        if self._shards is not None and not self.is_stopping:
            self._shards.recall()
        # Waiting for it would also send all the requests that were given up.
        return self._stopped(request) if self.is_stopping else self.fetcher.fetch(request)

    def session_for(self, request: Request) -> int:
        """Give the session that a POST opens, so that two logins never share their cookies."""
        key = _identity(request, request.url)
        if key not in self._sessions:
            self._sessions[key] = self.fetcher.new_session(request.session)
        return self._sessions[key]

    def poll(self, seconds: float = POLL_SECONDS) -> bool:
        """Take in the outcomes that come within this time, and tell whether any did."""
        self.ledger.raise_if_cancelled()
        if self.is_stopping:
            self._give_up()
            return True
        outcomes = self._reader.poll(seconds)
        for outcome in outcomes:
            self._accept(outcome)
        return bool(outcomes)

    def wait(self, pending: PendingPage) -> StoredPage | Failure:
        while pending.outcome is None:
            self.poll()
        return pending.outcome

    def use(self, outcome: StoredPage | Failure) -> StoredPage | None:
        """Enter an outcome in the report: what was fetched ahead and never used stays out."""
        if isinstance(outcome, Failure):
            if outcome.kind == "limit":
                limit = outcome.detail, outcome.code, outcome.setting
                self._over_limit.setdefault(limit, {})[outcome.request.url] = None
                first = next(iter(self._over_limit[limit]))  # `close` reports them all under it.
                self.ledger.blame.add(Gap("limit", first, outcome.detail, code=outcome.code))
            else:
                self.ledger.add(outcome.entry())
            return None
        if not outcome.used:
            outcome.used = True
            self.ledger.documents += 1
        for gap in outcome.gaps:
            self.ledger.add(gap)
        return outcome

    def page(self, document: StoredPage) -> Page:
        """Give a stored page for reading again. Passing extractors to `want` is cheaper."""
        return self._reader.page(document.response, document.stored)

    def extract(
        self, document: StoredPage, extractor: Callable[[Page], Value], *, keep: bool = True
    ) -> Value | None:
        """Give what an extractor finds. An unreadable page gives None and a gap."""
        try:
            return self.extract_required(document, extractor, keep=keep)
        except (SourceError, LimitError) as error:
            detail = f"{error.cause}; {error.remedy}" if error.remedy else error.cause
            if error.code == "missing-extra":
                self.ledger.add(detail)
                return None
            is_limit = isinstance(error, LimitError)
            self.ledger.add(
                Gap(
                    "limit" if is_limit else "failed",
                    document.url,
                    detail,
                    code=error.code,
                    setting=error.setting,
                )
            )
            return None

    def extract_required(
        self, document: StoredPage, extractor: Callable[[Page], Value], *, keep: bool = True
    ) -> Value:
        """As `extract`, but an unreadable page raises. With `keep` false, the value is dropped."""
        self.ledger.raise_if_cancelled()
        if document.stored is None and wants_body(
            extractor, document.url, document.response.headers
        ):
            document = self._downloaded(document)
        if extractor in document.spilled:
            value = self._spill.unpack(document, extractor)
        else:
            if extractor not in document.values:
                self._read(document, extractor)
            value = document.values[extractor] if keep else document.values.pop(extractor)
        if isinstance(value, Unreadable):
            raise value.error
        return cast("Value", value)

    def traps(self) -> "list[Trap]":
        """Name the traps among the URLs that were wanted so far."""
        from webquery.pages.traps import find_traps

        wanted = [each for each in self._requests.values() if each.request.body is None]
        codes = {
            each.request.url: each.outcome.code if isinstance(each.outcome, Failure) else None
            for each in wanted
        }
        for (_, code, _), urls in self._over_limit.items():
            codes |= dict.fromkeys(urls, code)
        met = [url for url, code in codes.items() if code not in ("robots", "out-of-scope")]
        return find_traps(met, {url for url in met if codes[url] == "max-pages"})

    @property
    def has_requests(self) -> bool:
        return bool(self._requests)

    @property
    def has_given_up(self) -> bool:
        """Whether a page was wanted that `is_stopping` kept from arriving."""
        return (_STOPPED, "stopped", None) in self._over_limit

    def close(self) -> None:
        # A site far past --max-pages would otherwise fill the report with one gap a link.
        for (detail, code, setting), urls in self._over_limit.items():
            more = f" (this URL and {len(urls) - 1:,} more)" if len(urls) > 1 else ""
            if code == "max-pages":
                more += "".join(f"; {trap.advice}" for trap in self.traps()[:_TRAPS_NAMED])
            kind: GapKind = "truncated" if code == "stopped" else "limit"
            self.ledger.add(Gap(kind, next(iter(urls)), detail + more, code=code, setting=setting))
        self._spill.close()
        self._reader.close()

    def _give_up(self) -> None:
        """Fail the requests that are under way. The report names the one sent first."""
        if not self.has_given_up:
            for outcome in self._reader.poll(0):
                self._accept(outcome)
        for pending in self._waiting.values():
            pending.outcome = self._stopped(pending.request)
        self._waiting.clear()

    def _stopped(self, request: Request) -> Failure:
        self._over_limit.setdefault((_STOPPED, "stopped", None), {})[request.url] = None
        return Failure(request, "limit", _STOPPED, code="stopped")

    def _downloaded(self, document: StoredPage) -> StoredPage:
        """Ask again for a file that only its headers showed to be one."""
        request = document.response.request._replace(url=document.url, whole=True)
        outcome = self.wait(self.want(request))
        if isinstance(outcome, Failure):
            raise outcome.error(self.ledger.secrets)
        outcome.used = document.used
        return outcome

    def _accept(self, outcome: LoadedPage | Failure) -> None:
        request = outcome.request if isinstance(outcome, Failure) else outcome.response.request
        pending = self._waiting.pop(id(request), None)
        if pending is None:  # A task has gone ahead of the walk.
            pending = PendingPage(request)
            if self._requests.setdefault(_identity(request, request.url), pending) is not pending:
                return
        if isinstance(outcome, Failure):
            pending.outcome = outcome
            return
        url = outcome.response.url
        if url == pending.request.url or pending.request.body is not None:
            pending.outcome = self._store(outcome)
        else:
            final = PendingPage(pending.request._replace(url=url))
            final = self._requests.setdefault(_identity(pending.request, url), final)
            if not isinstance(final.outcome, StoredPage) or final.outcome.stored is None:
                final.outcome = self._store(outcome)
            pending.outcome = final.outcome

    def _store(self, loaded: LoadedPage) -> StoredPage:
        response, length, stored, (values, gaps) = loaded
        known = self._requests.get(_identity(response.request, response.url))
        # A redirect may have brought this very document while its own request was under way.
        same = known.outcome if known and response.request.body is None else None
        if isinstance(same, StoredPage) and same.stored is not None:
            return same
        number = len(self.documents)
        self.documents.append(
            StoredPage(number, response, length, stored, values, response.gaps + gaps)
        )
        self._spill.admit(self.documents[number])
        return self.documents[number]

    def _read(self, document: StoredPage, extractor: Extractor) -> None:
        values, gaps = self._reader.extract(document.response, document.stored, (extractor,))
        document.values = {**document.values, **values}
        document.gaps += gaps
        if document.used:
            for gap in gaps:
                self.ledger.add(gap)


def _identity(request: Request, url: str) -> Hashable:
    if request.explicit and request.headers:
        headers = tuple(sorted((name.lower(), value) for name, value in request.headers))
        return request.method, url, request.body, request.session, request.actions, headers
    if request.body is None and not (request.session or request.actions or request.view):
        return url
    return request.method, url, request.body, request.session, request.actions, request.view


def _open_reader(settings: Settings, ledger: Ledger) -> "tuple[Reader, ShardingReader | None]":
    """Give the reader, and the same again if it hands hosts to tasks."""
    if settings.cluster and settings.replay:
        ledger.add("The cluster was not used, as --replay reads an archive on this machine.")
    elif settings.cluster:
        from webquery.pages.readers.dask.reader import open_cluster

        return open_cluster(settings, ledger)
    if settings.workers == 0 or sys.platform == "win32":
        return LocalReader(settings, ledger), None
    from webquery.pages.readers.pool.reader import PoolReader

    return PoolReader(settings, ledger), None
