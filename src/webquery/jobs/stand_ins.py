"""Keeps an index whole while its site answers every URL with one notice, in whatever words."""

from collections import Counter
from collections.abc import Callable, Set

from webquery import urls
from webquery.documents.page import Page
from webquery.fetch.messages import Request
from webquery.index.store import Index, IndexEntry
from webquery.pages.store import PageStore, StoredPage
from webquery.report.entries import Gap

_SHORT = 1000
_DETAIL = (
    "the site responds with one short page in place of most that were indexed, so they were kept; "
    "index again later, or start anew with `webquery index --remove`"
)


class StandIns:
    """Holds back the short pages that would change an index, until it is clear what they are."""

    def __init__(self, index: Index, earlier: Set[str]) -> None:
        self._index = index
        self._earlier = earlier
        self._held: list[IndexEntry] = []

    def holds(self, entry: IndexEntry) -> bool:
        may_stand_in = len(self._earlier) > 1 and len(entry.text) <= _SHORT
        if may_stand_in and urls.is_web(entry.url) and not self._index.has(entry):
            self._held.append(entry)
            return True
        return False

    def release(
        self, pages: PageStore, seen: set[str], read: Callable[[Page], IndexEntry | None]
    ) -> list[IndexEntry]:
        """Give the entries that are real. The others leave `seen`, and are a gap."""
        if not self._held:
            return []
        notice, copies = Counter(entry.text for entry in self._held).most_common(1)[0]
        missing = sorted(self._earlier - seen)
        if copies + len(missing) <= len(self._earlier) / 2:
            return self._held
        if missing and copies <= len(self._earlier) / 2:
            # Only a page that is no longer linked can show whether it is gone or hidden.
            answer = pages.wait(pages.want(Request(missing[len(missing) // 2], whole=False)))
            entry = pages.extract(answer, read) if isinstance(answer, StoredPage) else None
            if entry is None or all(each.text != entry.text for each in self._held):
                return self._held
            notice = entry.text
        replaced = [entry.url for entry in self._held if entry.text == notice]
        seen.difference_update(replaced)
        pages.ledger.add(Gap("blocked", replaced[0], _DETAIL, code="stand-in"))
        return [entry for entry in self._held if entry.text != notice]
