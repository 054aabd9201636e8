"""Enters the verdict on each listing, and its gaps, in the report of a run."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from webquery.listings.account import RangeAccount
from webquery.listings.endings import doubts_of
from webquery.listings.grouping import readings_of
from webquery.listings.probes import PageProbe
from webquery.listings.verdict import RangeFacts, Verdict
from webquery.navigation.split_trail import SplitTrail
from webquery.navigation.trail import Trail
from webquery.pages.store import PageStore
from webquery.records.spec import RecordSpec
from webquery.report.entries import Broken, Gap
from webquery.report.listings import Listing


class Closing:
    """The judging of a run's listings. `walked` has each trail along `[next]`, and its range."""

    def __init__(
        self, pages: PageStore, walked: Mapping[Trail, Hashable], *, may_read: bool
    ) -> None:
        self._pages = pages
        self._walked = walked
        self._probe = PageProbe(pages if may_read else None)
        report = pages.ledger.report()
        self._failed: list[Gap | Broken] = [*report.gaps, *report.broken]
        self._blocked = {gap.url for gap in report.gaps if gap.kind == "blocked"}

    def enter(self, accounts: Sequence[RangeAccount]) -> None:
        listings = []
        # Beside a range over a listing's items, one over each page's heading reads no list.
        listed = {trail for each in accounts if each.reads_lists for trail in each.trails}
        verdicts = {
            account: self._verdicts(account)
            for account in accounts
            if account.reads_lists or not listed.issuperset(account.trails)
        }
        explained = self._report_trails([each for found in verdicts.values() for each in found])
        for account, found in verdicts.items():
            for verdict in found:
                is_explained = any(trail in explained for trail in verdict.reading.trails)
                gaps = verdict.gaps(is_explained=is_explained)
                walkers = {self._walked.get(trail) for trail in verdict.reading.trails} - {None}
                notes = verdict.notes(drops_repeats=self._pages.ledger.drops_repeats)
                self._enter([*gaps, *notes], account.owner, *walkers)
                listing = verdict.listing(has_gap=is_explained or bool(gaps))
                listings.append(listing)
                account.listing_of |= {each.page.id: listing for each in verdict.reading.pages}
            self._enter(list(_unmet_expectation(account, found)), account.owner)
        for account in accounts:
            listings += self._split_listings(account)
        for trail in self._walked:
            if isinstance(trail, SplitTrail):
                self._pages.ledger.add(trail.account())
        self._pages.ledger.listings = listings

    def _split_listings(self, account: RangeAccount) -> Iterator[Listing]:
        name, exhausted = account.name, account.exhausted
        for reading in account.splits.values():
            gaps = list(reading.gaps(name, account.spec, exhausted=exhausted))
            self._enter(gaps, account.owner)
            listing = reading.listing(name, exhausted=exhausted, has_gap=bool(gaps))
            account.listing_of |= dict.fromkeys(reading.page_ids, listing)
            yield listing

    def _enter(self, findings: Sequence[Gap | str], *ranges: Hashable) -> None:
        """Write findings down as those of the ranges whose rows they concern."""
        ledger = self._pages.ledger
        for range_ in ranges:
            ledger.blame.reader = range_
            for finding in findings:
                ledger.add(finding)
        ledger.blame.reader = None

    def _verdicts(self, account: RangeAccount) -> list[Verdict]:
        readings = readings_of(account, self._probe, self._failed)
        tallies = account.tallies.values()
        facts = RangeFacts(
            name=account.name,
            spec=account.spec,
            exhausted=account.exhausted,
            rows=sum(tally.count for tally in tallies),
            holders={tally.holder for tally in tallies if tally.holder},
            blocked=self._blocked,
            is_narrow=any(tally.passed_over for tally in tallies),
        )
        return [Verdict(reading, facts, self._probe) for reading in readings]

    def _by_main_list(self, trail: Trail) -> list[Verdict]:
        """Judge a trail that no Record range reads, by the list that its pages seem to hold."""
        account = RangeAccount(None, "", RecordSpec(), exhausted=True)
        for page in trail.pages:
            account.add(page, [trail], self._probe.main_list(page))
        return self._verdicts(account)

    def _report_trails(self, verdicts: list[Verdict]) -> set[Trail]:
        """Enter the gaps at which trails stopped, unless some range found its listing whole."""
        judges: dict[Trail, list[Verdict]] = {trail: [] for trail in self._walked}
        for verdict in verdicts:
            for trail in verdict.reading.trails:
                judges.get(trail, []).append(verdict)
        ledger, with_gaps = self._pages.ledger, set()
        for trail, found in judges.items():
            if trail.failure is not None and trail.failure.status in (404, 410):
                ledger.add(
                    Broken(trail.failure.request.url, trail.failure.status, trail.failure.detail)
                )
            doubts = list(doubts_of(trail))
            judged = found
            if not found and (trail.repeats or any(doubt.may_be_end for doubt in doubts)):
                judged = self._by_main_list(trail)
                doubts += (doubt for verdict in judged for doubt in verdict.repeated_pages())
            for doubt in doubts:
                if not any(verdict.settles(doubt) for verdict in judged):
                    self._enter([doubt.gap], self._walked[trail])
                    with_gaps.add(trail)
            if trail.failure is not None and trail.failure.kind == "limit":
                with_gaps.add(trail)
        return with_gaps


def _unmet_expectation(account: RangeAccount, verdicts: list[Verdict]) -> Iterator[Gap | str]:
    """Report an EXPECT that finds no total: as a gap if it finds none anywhere."""
    unchecked = [each for each in verdicts if each.size.stated is None and each.size.count.rows]
    if isinstance(account.spec.expect, str) and account.exhausted and unchecked:
        url = unchecked[0].reading.filled[0].page.url
        problem = (
            f"EXPECT {account.spec.expect!r} finds no total, so nothing shows that "
            f"{account.name} has all its rows"
        )
        if all(each.size.stated is None for each in verdicts):
            yield Gap("short-of-total", url, problem, code="short-of-total")
        else:
            yield f"{url}: {problem}"
