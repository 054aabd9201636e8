"""A walk's path in the form that tasks follow, where the walk is sharded by host."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from webquery.documents.content.links import Targets, targets
from webquery.fetch.messages import Request, Response
from webquery.navigation.automaton import State
from webquery.navigation.blocking import check_page
from webquery.navigation.following import following, returns_to_itself
from webquery.navigation.paths import LinkStep, NextStep
from webquery.pages.extraction import Extractor, Unreadable
from webquery.pages.lookahead import Lookahead, RoutePlace, SeenSet
from webquery.urls import same_server

_LOCAL = LinkStep("local")
_NEXT = NextStep()


class PathRoute:
    """A `Route` along local links and stated next URLs. It guesses nothing and judges nothing."""

    def __init__(self, first: State, *, whole: bool, deepest: float) -> None:
        self._whole = whole
        self._deepest = deepest
        self._numbers = {first: 0}
        self._moves: list[list[tuple[bool, int]]] = []
        """For each state, whether a step is `[next]`, and the state after it."""
        states = [first]
        for state in states:
            self._moves.append([])
            for step, after in state.transitions:
                if after not in self._numbers:
                    self._numbers[after] = len(states)
                    states.append(after)
                if step in (_LOCAL, _NEXT):
                    self._moves[-1].append((step == _NEXT, self._numbers[after]))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_numbers": {}}  # A long automaton is too deep to be pickled.

    def at(self, state: State, depth: int) -> Lookahead:
        return Lookahead(self, (self._numbers[state], depth))

    def follow(
        self, place: RoutePlace, response: Response, values: Mapping[Extractor, Any], seen: SeenSet
    ) -> Iterator[tuple[Request, RoutePlace]]:
        state, depth = place
        asked = response.request
        has_left = response.url != asked.url and not same_server(asked.url, response.url)
        is_wall = values.get(check_page, True) is not None
        if depth >= self._deepest or is_wall or (has_left and depth):
            return
        for is_next, after in self._moves[state]:
            urls: Collection[str] = ()
            if is_next:
                urls = _next_urls(response, values, seen)
            elif isinstance(links := values.get(targets), Targets):
                urls = links.local
                if "?" in response.url:
                    urls = [url for url in urls if not returns_to_itself(response.url, url)]
            onward = after, depth + 1
            for url in seen.add_all(urls):
                # A login in a URL makes the walk wary of links that act.
                if "@" not in url:
                    yield following(asked, url, whole=is_next or self._whole), onward


def _next_urls(response: Response, values: Mapping[Extractor, Any], seen: SeenSet) -> list[str]:
    """Give the next URL, unless the page may repeat an earlier one, where a listing ends."""
    from webquery.extractors.records import RecordsOf
    from webquery.navigation.pagination.fingerprints import fingerprint
    from webquery.navigation.pagination.listing import next_url
    from webquery.navigation.pagination.page_numbers import page_key

    url = values.get(next_url)
    if not isinstance(url, str) or not same_server(url, response.url):
        return []
    read = [value for extractor, value in values.items() if isinstance(extractor, RecordsOf)]
    if any(isinstance(each, Unreadable) for each in read):
        return []
    rows = [sorted(set(each.tally.keys or ())) for each in read]
    content = values.get(fingerprint) or (any(rows) and rows)
    seen.add(f"page {page_key(response.url)}")
    is_new = content and seen.add(f"content {content}") and seen.add(f"page {page_key(url)}")
    return [url] if is_new else []
