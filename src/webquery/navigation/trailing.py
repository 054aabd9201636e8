"""Writes a walk's trails."""

from collections.abc import Collection, Hashable

from webquery.fetch.messages import Failure
from webquery.navigation.blocking import check_page
from webquery.navigation.frontier import Frontier, FrontierEntry
from webquery.navigation.paths import Choose, DefinedLink, LinkStep, Submit
from webquery.navigation.trail import Beginning, RepeatedPage, Trail, turns_page
from webquery.pages.extraction import Extractor
from webquery.pages.store import PageStore, PendingPage, StoredPage


class TrailKeeper:
    """Keeps the trails of one walk."""

    def __init__(
        self,
        pages: PageStore,
        extractors: Collection[Extractor],
        walked: dict[Trail, Hashable],
        *,
        turns: bool,
    ) -> None:
        """`walked` is given each trail along `[next]`, with the range that walks it.

        `turns` tells whether the path has such a step at all.
        """
        self._turns = turns
        self._walked = walked
        self._pages = pages
        self._extractors = extractors

    def settle(
        self, frontier: Frontier, entry: FrontierEntry, outcome: StoredPage | Failure
    ) -> StoredPage | Failure | None:
        """Enter what `[next]` brought. Give the earlier page for a copy, and None for a failure.

        Whether a failure cost rows is known only once they are counted.
        """
        trail = entry.trail
        assert trail is not None
        if isinstance(outcome, Failure):
            trail.failure = outcome
            return outcome if outcome.kind == "limit" else None
        url = entry.target.request.url if isinstance(entry.target, PendingPage) else outcome.url
        if outcome.stored is not None and (wall := self._pages.extract(outcome, check_page)):
            trail.unreached = wall.gap(url)
            return None
        known = frontier.trails.get(outcome.id)
        if known is not None and known is not trail:
            trail.joins = known
            return outcome
        if known is not None and not _was_redirected(entry, outcome):
            return outcome
        earlier = outcome if known else frontier.met[trail].earlier(outcome)
        if earlier is None:
            trail.pages.append(outcome)
            frontier.trails[outcome.id] = trail
            return outcome
        last = trail.pages[-1]
        is_alias = len(trail.pages) == 1 and _names_first_page(outcome.url) and known is None
        if not is_alias:
            trail.repeats += (RepeatedPage(url, len(trail.pages), earlier is last),)
        if entry.source is last and known is None:
            # `/list` leads to `?page=1`, which is itself, and only that leads on to `?page=2`.
            frontier.unsent.appendleft(
                FrontierEntry(None, entry.state, entry.depth, entry.step, outcome, trail)
            )
        return last if is_alias else earlier

    def trail_of(
        self, frontier: Frontier, entry: FrontierEntry, page: StoredPage, *, goes_on: bool
    ) -> Trail:
        """Give the trail of a page that the walk has reached, and begin one if it has none."""
        follows = self._turns and any(turns_page(step) for step, _ in entry.state.transitions)
        trail = frontier.trails.get(page.id)
        if trail is None:
            trail = Trail(
                frontier.start, _beginning(frontier, entry, follows), [page], entry.state.accepts
            )
            # A crawl gives a page once, and has no more use for its trail.
            if self._turns or not entry.state.accepts:
                frontier.trails[page.id] = trail
        if follows and trail not in frontier.met:
            from webquery.navigation.repeats import PagesMet

            frontier.met[trail] = PagesMet(self._pages, self._extractors)
            self._walked[trail] = self._pages.ledger.blame.reader
            frontier.met[trail].earlier(page)
        if page is trail.pages[-1] and page.id not in frontier.found:
            trail.follows = follows
            trail.is_open = follows
            if follows and goes_on:
                frontier.turning.add(trail)
            else:
                frontier.turning.discard(trail)
        return trail

    def close(self, frontier: Frontier) -> None:
        """Note that a start's search has come to its own end."""
        for trail in frontier.turning:
            trail.is_open = trail.is_cut


def _names_first_page(url: str) -> bool:
    from webquery.navigation.pagination.page_numbers import position_of  # Not for a crawl.

    position = position_of(url)
    return position.number is not None and position.may_be_first


def _was_redirected(entry: FrontierEntry, page: StoredPage) -> bool:
    """Tell a later page that sent us back, from a link that itself leads back."""
    if not isinstance(entry.target, PendingPage) or entry.target.request.actions:
        return False
    from webquery.navigation.pagination.page_numbers import page_key

    asked = entry.target.request.url
    return page_key(asked) != page_key(page.url) and not _names_first_page(asked)


def _beginning(frontier: Frontier, entry: FrontierEntry, follows: bool) -> Beginning:
    if entry.depth:
        return "form" if isinstance(entry.step, Submit | Choose) else "link"
    has_links = any(isinstance(step, LinkStep | DefinedLink) for step, _ in entry.state.transitions)
    if has_links and not follows:
        return "link"
    return "given" if frontier.start.required else "computed"
