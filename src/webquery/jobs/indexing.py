"""Fill the embedded index from a site, a folder or a query."""

import math
import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from webquery import urls
from webquery.documents.content.main_content import named_text
from webquery.documents.headers import extension
from webquery.documents.page import Page
from webquery.errors import Error, UsageError
from webquery.fetch.messages import Request
from webquery.index.document_types import declared_types
from webquery.index.store import Change, Index, IndexEntry, index_path, open_index
from webquery.jobs.stand_ins import StandIns
from webquery.navigation import paths
from webquery.navigation.frontier import Start
from webquery.navigation.steps import Stepper
from webquery.navigation.walk import Walk
from webquery.pages.files import Opened
from webquery.pages.store import PageStore, StoredPage
from webquery.report.entries import Gap, too_deep
from webquery.report.ledger import Ledger
from webquery.report.report import Report
from webquery.report.secrets import Secrets, names_a_secret
from webquery.run import Run
from webquery.settings.fields import Settings

_COMMIT_SECONDS = 1.0
_COMMIT_CHARACTERS = 8_000_000
_GONE = (404, 410)
_DOCUMENT_EXTENSION = re.compile(
    r"[sx]?html?|xml|rss|atom|rdf|json|jsonl|ndjson|csv|tsv|txt|md|markdown|rst"
    r"|pdf|docx|xlsx?|ods"
)
_LOCAL = paths.LinkStep("local")
_WHOLE_SITE = paths.Repeat(_LOCAL, 0, None)


class IndexUpdate(NamedTuple):
    """What one run changed in a site's index, in numbers of documents."""

    site: str
    added: int
    updated: int
    unchanged: int
    dropped: int
    kept: int
    """Documents that this run did not find, but kept as it may have failed to reach them."""


def index_site(
    source: str,
    settings: Settings,
    ledger: Ledger,
    name: str | None = None,
    *,
    max_depth: int | None = None,
) -> tuple[IndexUpdate, Report]:
    """Index what local links reach from an address, or a folder's documents, or one file."""
    url = urls.start_url(source, allow_files=True)
    with open_index(index_path(settings), write=True) as index:
        writer = _SiteWriter(index, name or site_name(url))
        ledger.task = f"index {url}"
        with closing(PageStore(settings, ledger)) as pages:
            pages.fetcher.trust(url)
            try:
                writer.store(pages, _documents_at(url, pages, max_depth), url)
            except Error:
                ledger.finished = True
                raise
            ledger.finished = True
        return writer.finish(ledger.report())


def index_query(run: Run, settings: Settings, name: str) -> tuple[IndexUpdate, Report]:
    """Index the documents in the `url` column of a query's result, as the query got them."""
    with open_index(index_path(settings), write=True) as index:
        writer = _SiteWriter(index, name)
        writer.store(run.pages, _documents_in(run))
        return writer.finish(run.report())


def remove_site(name: str, settings: Settings) -> int:
    """Take a site out, and tell how many documents it had. A folder need no longer exist."""
    path = index_path(settings)
    with open_index(path) as index:
        sizes = {site.site: site.documents for site in index.sites()}
    local = Path(os.path.abspath(name))  # noqa: PTH100
    address = urls.resolve(name) or ""
    spellings = [name, site_name(address), urls.file_url(local), urls.file_url(local, folder=True)]
    site = next((spelling for spelling in spellings if spelling in sizes), None)
    if site is None:
        raise UsageError(
            f"the index has no site {name!r}",
            remedy="`webquery index --list` shows their names",
            code="no-such-site",
        )
    with open_index(path, write=True) as index:
        index.remove(site)
    return sizes[site]


def site_name(url: str) -> str:
    return Secrets().mask(urls.without_fragment(url)).replace("://***@", "://", 1)


def query_name(query: str, params: Mapping[str, object]) -> str:
    """Name a query without its text, which may hold a password."""
    public = {name: value for name, value in params.items() if not names_a_secret(name)}
    spelled = repr((query.split(), sorted(public.items())))
    return f"query-{blake2b(spelled.encode(errors='replace'), digest_size=4).hexdigest()}"


def entry_of(page: Page) -> IndexEntry | None:
    if (text := named_text(page)) is None:
        return None
    return IndexEntry(page.url, page.title or "", text, declared_types(page), page.root)


_ENTRY_OF = Opened(entry_of)


def _documents_at(url: str, pages: PageStore, max_depth: int | None) -> Iterator[StoredPage | None]:
    is_folder = url.endswith("/") and not urls.is_web(url)
    addresses = _files_in(urls.file_path(url), pages.ledger) if is_folder else [url]
    starts = (Start(a, Request(a, whole=False), required=not is_folder) for a in addresses)
    if max_depth is not None and is_folder:
        raise UsageError(
            "--max-depth counts clicks, and a folder is indexed without following links",
            remedy="leave parts of it out with --exclude",
        )
    stepper, path = Stepper(pages, {}), _WHOLE_SITE if urls.is_web(url) else paths.STAY
    walk = Walk(stepper, path, [_ENTRY_OF], False, math.inf if max_depth is None else max_depth)
    is_within: dict[str, bool] = {}
    for found in walk.run(starts):
        if found and max_depth is not None and urls.is_web(url):
            is_within[found.document.url] = True
            for link in stepper.link_urls(found.document, _LOCAL):
                is_within.setdefault(link, found.depth < max_depth or link == url)
        yield found and found.document
    for link in (link for link, within in is_within.items() if not within):
        pages.ledger.add(too_deep(link))


def _documents_in(run: Run) -> Iterator[StoredPage | None]:
    names = [name.lower() for name in run.columns]
    if "url" not in names and len(names) > 1:
        raise UsageError(
            "the query does not say which documents to index",
            remedy="give it a column named url, as in SELECT d.url FROM Document d SUCH THAT ...",
        )
    column = names.index("url") if "url" in names else 0
    pages, seen_count = run.pages, 0
    fetched: dict[str, StoredPage] = {}
    for rows in run.batches():
        fetched.update((document.url, document) for document in pages.documents[seen_count:])
        seen_count = len(pages.documents)
        named = [_absolute_url(row[column]) for row in rows if row[column] is not None]
        pending = [fetched.get(url) or pages.want(Request(url, whole=False)) for url in named]
        for page in pending:
            yield pages.use(page if isinstance(page, StoredPage) else pages.wait(page))


def _absolute_url(value: object) -> str:
    url = urls.resolve(str(value))
    if url is None:
        raise UsageError(
            f"the query gives {Secrets().mask(str(value)[:100])!r}, which is not a URL",
            remedy="select d.url, or another column of absolute URLs",
        )
    return urls.without_fragment(url)


def _files_in(folder: Path, ledger: Ledger) -> Iterator[str]:
    def unlisted(error: OSError) -> None:
        url = urls.file_url(Path(error.filename), folder=True)
        ledger.add(
            Gap(
                "failed",
                url,
                f"the folder cannot be listed: {error.strerror}",
                code="unreadable-file",
            )
        )

    for parent, folders, files in os.walk(folder, onerror=unlisted):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            url = urls.file_url(Path(parent, name))
            if not name.startswith(".") and _DOCUMENT_EXTENSION.fullmatch(extension(url)):
                yield url


def _is_deleted(url: str) -> bool:
    try:
        return not urls.is_web(url) and not urls.file_path(url).exists()
    except OSError:
        return False


class _SiteWriter:
    """Updates one site: it stores documents as they come, and drops missing ones at the end."""

    def __init__(self, index: Index, site: str) -> None:
        self._index = index
        self._site = site.encode(errors="replace").decode()
        self._earlier = index.addresses(self._site)
        self._seen: set[str] = set()
        self._changes: Counter[Change] = Counter()

    def store(
        self, pages: PageStore, documents: Iterable[StoredPage | None], start: str = ""
    ) -> None:
        """Store the documents. None means that the crawl is waiting, a chance to commit."""
        batch: list[IndexEntry] = []
        stand_ins = StandIns(self._index, self._earlier)
        size, due = 0, time.monotonic() + _COMMIT_SECONDS
        for document in documents:
            is_new = document is not None and document.url not in self._seen
            reader = Opened(entry_of, bulk=document is not None and document.url == start)
            if document and is_new and (entry := pages.extract(document, reader, keep=False)):
                self._seen.add(entry.url)
                if not stand_ins.holds(entry):
                    batch.append(entry)
                    size += len(entry.text)
            if batch and (size > _COMMIT_CHARACTERS or time.monotonic() > due):
                self._changes.update(self._index.put(self._site, batch))
                batch, size, due = [], 0, time.monotonic() + _COMMIT_SECONDS
        batch += stand_ins.release(pages, self._seen, entry_of)
        self._changes.update(self._index.put(self._site, batch))

    def finish(self, report: Report) -> tuple[IndexUpdate, Report]:
        missing = self._earlier - self._seen
        mask = Secrets().mask
        gone = {entry.url for entry in report.broken if entry.status in _GONE}
        # A page that refuses us, or a server that is down, hides the pages behind it too.
        withheld = {entry.url for entry in report.broken} - gone
        in_doubt = not report.complete or any(mask(url) in withheld for url in missing)
        dropped = {url for url in missing if not in_doubt or mask(url) in gone or _is_deleted(url)}
        self._index.drop(self._site, dropped)
        changes = self._changes
        counts = changes["added"], changes["updated"], changes["unchanged"]
        return IndexUpdate(self._site, *counts, len(dropped), len(missing - dropped)), report
