"""The live record of a run, from which its report is made."""

from dataclasses import replace
from typing import NamedTuple

from webquery.errors import Cancelled
from webquery.report.blame import Blame
from webquery.report.counts import Completeness
from webquery.report.effect import Effect, assumed_effect
from webquery.report.entries import Broken, Excluded, Gap, acting_link, logout_link
from webquery.report.listings import Listing
from webquery.report.report import Report
from webquery.report.secrets import Secrets


class Progress(NamedTuple):
    """How far a run has come."""

    requests: int
    documents: int
    rows: int
    found: int = 0
    """The results that `SUBMIT ALL` has found, or `get` while it looks for columns."""
    total: int | None = None
    """How many the site states for those searches."""


class Ledger:
    """The live record of one run, which all its layers share: counts, entries and state.

    An entry counts once, however often it is added. Secrets are masked in the report.
    """

    def __init__(self) -> None:
        self.rows = 0
        self.requests = 0
        self.documents = 0
        self.gathered = 0
        self.expected = 0
        self.completeness: dict[str, Completeness] = {}
        self.filled: dict[str, int] = {}
        self.listings: list[Listing] = []
        self.blame = Blame()
        self.effect: Effect | None = None
        """Set by a query at its end. Without it, the report assumes the worst of any gap."""
        self.secrets = Secrets()
        self.redirects: dict[str, str] = {}
        """For each URL that answered with a redirect, its Location, resolved."""
        self.task: str | None = None
        """The key by which the cache recognises this crawl when it is run again, to resume it."""
        self.drops_repeats = False
        """Whether `get` has written DISTINCT into the query, so that no note need advise it."""
        self.finished = False
        """The run came to its own end: it was neither killed nor stopped."""
        self.cancelled = False
        """Any thread or signal handler may set this, to stop the run."""
        self._entries: dict[Gap | Broken | Excluded | str, None] = {}

    def add(self, entry: Gap | Broken | Excluded | str) -> None:
        """Write down an entry; a string is a note."""
        self._entries[entry] = None
        if isinstance(entry, Gap):
            self.blame.add(entry)

    @property
    def gaps(self) -> list[Gap]:
        return [entry for entry in list(self._entries) if isinstance(entry, Gap)]

    def __contains__(self, entry: Gap | Broken | Excluded | str) -> bool:
        return entry in self._entries

    def forbids(self, url: str) -> bool:
        """Tell whether a page has shown this URL to act, or to log out."""
        return logout_link(url) in self or acting_link(url) in self

    def raise_if_cancelled(self) -> None:
        """Call this in every loop that waits or sends requests."""
        if self.cancelled:
            raise Cancelled

    def progress(self) -> Progress:
        return Progress(
            self.requests, self.documents, self.rows, self.gathered, self.expected or None
        )

    def after(self, count: int) -> "Ledger":
        """Give the entries that follow the first `count`. Another thread may call this."""
        later = Ledger()
        later.secrets, later._entries = self.secrets, dict.fromkeys(list(self._entries)[count:])
        return later

    def report(self) -> Report:
        mask = self.secrets.mask
        entries, gaps = list(self._entries), self.gaps
        effect = self.effect or assumed_effect(self.filled, has_gaps=bool(gaps))
        return Report(
            rows=self.rows,
            requests=self.requests,
            documents=self.documents,
            gaps=tuple(replace(e, url=e.url and mask(e.url), detail=mask(e.detail)) for e in gaps),
            effect=Effect(effect.rows, {mask(name): its for name, its in effect.columns.items()}),
            broken=tuple(
                Broken(mask(e.url), e.status, mask(e.detail))
                for e in entries
                if isinstance(e, Broken)
            ),
            excluded=tuple(
                Excluded(mask(e.url), e.reason) for e in entries if isinstance(e, Excluded)
            ),
            completeness={name: self._masked(c) for name, c in self.completeness.items()},
            filled={mask(name): count for name, count in self.filled.items()},
            notes=tuple(mask(e) for e in entries if isinstance(e, str)),
            listings=tuple(
                replace(e, start=mask(e.start), stated_by=e.stated_by and mask(e.stated_by))
                for e in self.listings
            ),
        )

    def _masked(self, completeness: Completeness) -> Completeness:
        return Completeness(
            {
                name: replace(counts, pages=[self.secrets.mask(url) for url in counts.pages])
                for name, counts in completeness.fields.items()
            }
        )
