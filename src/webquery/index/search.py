"""Answer MENTIONS and CONFORMS TO. A query never learns which index server answered."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from webquery import urls
from webquery.errors import LimitError, SourceError, UsageError
from webquery.fetch.fetcher import DirectFetcher
from webquery.fetch.messages import Outcome, Request
from webquery.fetch.protocol import Fetcher
from webquery.index.opensearch import ask_opensearch
from webquery.index.searxng import ask_searxng
from webquery.index.servers import Ranking, ServerSearch
from webquery.index.store import Hit, index_path, open_index
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.settings.fields import Settings
from webquery.sources import load

__all__ = ["Hit", "conforming", "mentions"]

# The constant of reciprocal rank fusion: it keeps one first place from outweighing agreement.
_RANK_DAMPING = 60


def mentions(
    words: str, settings: Settings, ledger: Ledger, *, lazily: bool = False
) -> Iterator[Hit]:
    """Yield the documents that have these words, best first. A server that fails is a gap.

    The score is BM25 where the embedded index alone is asked, and else the fused rank. `lazily`
    asks the servers for a further page only once the hits so far are used up, and so ranks each
    hit by what is known then.
    """
    if not (settings.searxng or settings.opensearch):
        yield from _from_index(words, settings, ledger)
        return
    if not words.strip():
        return
    indexed: list[Hit] = []
    if settings.index or (settings.confinement is None and index_path(settings).exists()):
        try:
            indexed = _from_index(words, settings, ledger)
        except (SourceError, UsageError) as error:
            ledger.add(Gap("failed", None, error.cause, code=error.code, setting=error.setting))
    rounds = _from_servers(words.encode(errors="replace").decode(), settings, ledger, lazily)
    given: set[str] = set()
    for rankings in rounds:
        hit_lists = [
            _capped([Hit(url, None) for url in each.result_urls], each.server, settings, ledger)
            for each in rankings
        ]
        for hit in _fused([indexed, *hit_lists]):
            if hit.url not in given:
                given.add(hit.url)
                yield hit


def conforming(schema: str, settings: Settings) -> list[Hit]:
    """Give the indexed documents that declare this DTD, schema or namespace."""
    with open_index(_searched_path(settings)) as index:
        return _visible_to_caller(
            index.conforming(schema.encode(errors="replace").decode()), settings
        )


def _searched_path(settings: Settings) -> Path:
    # What the operator has indexed for private use is hidden from a server's callers.
    if settings.confinement is not None and not settings.index:
        raise UsageError(
            "this server has no index to search",
            remedy="its operator can start it with --index, --searxng or --opensearch",
            code="no-index",
            setting="index",
        )
    return index_path(settings)


def _from_index(words: str, settings: Settings, ledger: Ledger) -> list[Hit]:
    with open_index(_searched_path(settings)) as index:
        hits = index.search(words, min(settings.max_hits + 1, 2**62))
        has_files = settings.confinement is not None and index.has_files()
        if not hits and not any(site.documents for site in index.sites()):
            ledger.add("the index is empty; `webquery index URL` adds a site")
    if has_files:
        ledger.add("the index has local files too, which this server does not search")
    return _visible_to_caller(_capped(hits, "the index", settings, ledger), settings)


def _visible_to_caller(hits: list[Hit], settings: Settings) -> list[Hit]:
    """Drop local files for a server's caller, who must not learn their names or their words."""
    return [hit for hit in hits if settings.confinement is None or urls.is_web(hit.url)]


def _capped(hits: list[Hit], server: str, settings: Settings, ledger: Ledger) -> list[Hit]:
    if len(hits) > settings.max_hits:
        detail = f"{server} has more than {settings.max_hits:,} hits; raise --max-hits"
        ledger.add(Gap("limit", None, detail, code="max-hits", setting="max_hits"))
    return hits[: settings.max_hits]


def _fused(hit_lists: list[list[Hit]]) -> list[Hit]:
    """Merge several rankings into one, by reciprocal rank fusion."""
    scores: dict[str, float] = defaultdict(float)
    for hits in hit_lists:
        for rank, hit in enumerate(hits, 1):
            scores[hit.url] += 1 / (_RANK_DAMPING + rank)
    roots = {hit.url: hit.root for hits in hit_lists for hit in hits}
    best_first = sorted(scores, key=scores.__getitem__, reverse=True)
    return [Hit(url, scores[url], roots[url]) for url in best_first]


def _from_servers(
    words: str, settings: Settings, ledger: Ledger, lazily: bool
) -> Iterator[list[Ranking]]:
    """Yield the servers' rankings at the end or, `lazily`, after each page of results."""
    searches: list[tuple[Ranking, ServerSearch]] = []
    for name in settings.searxng:
        ranking = Ranking(name, settings.max_hits)
        searches.append((ranking, ask_searxng(_searxng_url(name), words, ranking)))
    for name in settings.opensearch:
        ranking = Ranking(name, settings.max_hits)
        searches.append((ranking, _load_and_ask_opensearch(name, words, ranking, settings)))
    rankings = [ranking for ranking, _ in searches]
    with DirectFetcher(_server_settings(settings), ledger) as fetcher:
        # A login in a description's URL is for the searches on its server too.
        for url in filter(None, map(urls.resolve, settings.opensearch)):
            if urls.is_web(url):
                fetcher.trust(url)
        for _ in _run_searches(searches, fetcher, ledger, lazily):
            for gap in (gap for ranking in rankings for gap in ranking.gaps):
                ledger.add(gap)
            yield rankings


def _searxng_url(instance: str) -> str:
    url = urls.resolve(instance)
    if url is None or not urls.is_web(url):
        raise UsageError(
            "--searxng takes an HTTP or HTTPS URL",
            remedy="give one such as http://localhost:8888",
            code="bad-setting",
            setting="searxng",
        )
    return urls.without_fragment(url)


def _load_and_ask_opensearch(
    name: str, words: str, ranking: Ranking, settings: Settings
) -> ServerSearch:
    url = urls.start_url(name, allow_files=True)
    own_file = replace(settings, confinement=None, browser=False)
    description = url if urls.is_web(url) else load(url, own_file, Ledger())
    yield from ask_opensearch(description, words, ranking)


def _server_settings(settings: Settings) -> Settings:
    """Give the settings with which index servers are fetched.

    The user named these servers, so they may be private, and robots.txt does not apply: on a
    SearXNG instance it forbids every search. They are no starts, and get no --header.
    """
    confinement = settings.confinement
    if confinement is not None:
        named = filter(None, map(urls.resolve, (*settings.searxng, *settings.opensearch)))
        places = [urls.host_and_port(url) for url in named if urls.is_web(url)]
        hosts = {f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in places}
        confinement = replace(confinement, private_hosts=confinement.private_hosts | hosts)
    unscoped = replace(settings, ignore_robots=True, exclude=(), include=())
    return replace(unscoped, confinement=confinement, header=(), header_for=())


def _run_searches(
    searches: list[tuple[Ranking, ServerSearch]], fetcher: Fetcher, ledger: Ledger, lazily: bool
) -> Iterator[None]:
    """Run the searches side by side. Yield at the end or, `lazily`, before each further page."""
    waiting: dict[int, tuple[Ranking, ServerSearch]] = {}
    held_back: list[Request] = []

    def advance(ranking: Ranking, search: ServerSearch, outcome: Outcome | None) -> None:
        try:
            request = next(search) if outcome is None else search.send(outcome)
        except StopIteration:
            return
        except (SourceError, LimitError) as error:
            detail = "; ".join(filter(None, [error.cause, error.remedy]))
            ranking.add_gap(detail, error.code, error.setting)
            return
        waiting[id(request)] = ranking, search
        if lazily and ranking.result_urls:
            held_back.append(request)
        else:
            fetcher.submit(request)

    for ranking, search in searches:
        advance(ranking, search, None)
    while True:
        while len(waiting) > len(held_back):
            ledger.raise_if_cancelled()
            for outcome in fetcher.poll(0.1):
                advance(*waiting.pop(id(outcome.request)), outcome)
        yield
        if not held_back:
            return
        while held_back:
            fetcher.submit(held_back.pop())
