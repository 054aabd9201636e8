"""Knows a next page that is an earlier one again, although a clock or a token on it differs."""

from collections.abc import Collection, Hashable

from webquery.documents.page import Page
from webquery.errors import LimitError, SourceError
from webquery.extractors.records import RecordsOf
from webquery.navigation.pagination.fingerprints import fingerprint, sketch
from webquery.pages.extraction import Extractor
from webquery.pages.store import PageStore, StoredPage
from webquery.records.tally import PageTally

_TELLING_ROWS = 5
"""So many like rows make two pages one. Fewer may be the tags of two articles."""
_FEW_WORDS = 8


def repeat_extractors(
    extractors: Collection[Extractor], *, in_tasks: bool = False
) -> tuple[Extractor, ...]:
    """Give what must be read from each page along `[next]`, beside these.

    A task keeps no page, so it cannot take a fingerprint later, when two sketches are equal.
    """
    if any(isinstance(each, RecordsOf) for each in extractors):
        return ()
    return (fingerprint,) if in_tasks else (sketch,)


class PagesMet:
    """The pages of one trail: by their rows if Record ranges read them, else by their content."""

    def __init__(self, pages: PageStore, extractors: Collection[Extractor]) -> None:
        self._pages = pages
        self._readers = [each for each in extractors if isinstance(each, RecordsOf)]
        self._first_with: dict[Hashable, StoredPage] = {}
        self._has_lists = False
        self._has_twins = False
        self._is_narrow = False
        self._last_empty: StoredPage | None = None

    def earlier(self, page: StoredPage) -> StoredPage | None:
        """Give the page that this one repeats, or else remember it."""
        tallies = self._tallies(page)
        rows = [frozenset(tally.keys or ()) for tally in tallies]
        before, self._last_empty = self._last_empty, None
        if not any(rows):
            is_empty = all(not tally.count and tally.model == "html" for tally in tallies)
            if is_empty and self._has_lists and not self._is_narrow:
                # Past its end, a site may link on for ever through pages that differ by a clock.
                self._last_empty = page
                if before is not None and self._differ_little(page, before):
                    self._last_empty = before
                    return before
            return self._first_alike(page)
        self._is_narrow |= any(tally.passed_over for tally in tallies)
        self._has_lists |= any(tally.count > 1 for tally in tallies)
        self._has_twins |= any(
            0 < len(keys) < t.count for keys, t in zip(rows, tallies, strict=True)
        )
        earlier = self._first(page, hash(tuple(rows)))
        if earlier is None:
            return None
        if self._has_lists and not self._has_twins:
            is_telling = any(
                tally.count >= _TELLING_ROWS and not (tally.is_aside or tally.passed_over)
                for tally in tallies
            )
            if is_telling or self._differ_little(page, earlier):
                return earlier
        self._first_alike(earlier)
        return self._first_alike(page)

    def _first_alike(self, page: StoredPage) -> StoredPage | None:
        """As `_first` by the fingerprint, which is taken only of pages with the same sketch."""
        similar = self._first(page, ("sketch", self._pages.extract(page, sketch)))
        if similar is None:
            return None
        self._first(similar, self._content(similar))
        return self._first(page, self._content(page))

    def _first(self, page: StoredPage, key: Hashable) -> StoredPage | None:
        first = self._first_with.setdefault(key, page)
        return None if first is page else first

    def _content(self, page: StoredPage) -> Hashable:
        return self._pages.extract(page, fingerprint) or page

    def _tallies(self, page: StoredPage) -> list[PageTally]:
        try:
            return [self._pages.extract_required(page, each).tally for each in self._readers]
        except (SourceError, LimitError):
            return []  # The Record range reports it.

    def _differ_little(self, page: StoredPage, other: StoredPage) -> bool:
        words, others = (self._pages.extract(each, _words, keep=False) for each in (page, other))
        if words is None or others is None:
            return False
        return len(words ^ others) <= max(_FEW_WORDS, len(words) // 20)


def _words(page: Page) -> frozenset[str]:
    """The words of an HTML page. In data, the records are all that counts."""
    return frozenset((page.text or "").split() if page.model == "html" else ())
