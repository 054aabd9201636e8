"""Run an audit, and put its findings and its report together."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

from webquery import urls
from webquery.errors import Cancelled, Error, UsageError
from webquery.fetch.messages import Failure
from webquery.jobs.audit.crawl import SiteCrawl, page_key
from webquery.jobs.audit.findings import Audit, DuplicateTitle, LinkLocation, LinkTarget
from webquery.jobs.audit.folder import page_files, with_ending
from webquery.jobs.audit.options import AuditOptions
from webquery.jobs.audit.sitemaps import SitemapEntries, read_sitemaps
from webquery.jobs.audit.soft_404 import probe_folders, soft_404s
from webquery.jobs.audit.verdicts import (
    Fault,
    LinkVerdict,
    fragment_verdicts,
    is_dead,
    link_verdicts,
    places_of,
)
from webquery.pages.store import PageStore, StoredPage
from webquery.pages.traps import Trap
from webquery.report.effect import assumed_effect
from webquery.report.entries import Broken
from webquery.report.ledger import Ledger, Progress
from webquery.report.report import Report
from webquery.settings.fields import Settings


class AuditRun:
    """An audit that is under way. Any thread may watch it or stop it."""

    def __init__(self) -> None:
        self.ledger = Ledger()
        self.pages: PageStore | None = None

    def progress(self) -> Progress:
        return self.ledger.progress()

    def report(self) -> Report:
        return self.ledger.report()

    def wrap_up(self) -> bool:
        """Fetch no more, and end with the findings so far. Give False if there can be none yet."""
        if self.pages is None or not self.ledger.documents:
            return False
        self.pages.is_stopping = True
        return True

    def cancel(self, *, wait: bool = False) -> None:
        """It stops at its next poll, and frees what it holds by itself: nothing is waited for."""
        self.ledger.cancelled = True

    def close(self) -> None:
        self.cancel()


def audit(
    start: str | os.PathLike[str],
    settings: Settings,
    *,
    external: bool = False,
    resources: bool = False,
    max_depth: int | None = None,
    clean_urls: bool = True,
    on_start: Callable[[AuditRun], None] | None = None,
) -> Audit:
    """Crawl a site or folder once. `on_start` is given the run, to watch or to cancel it."""
    if max_depth is not None and (not isinstance(max_depth, int) or max_depth < 0):
        raise UsageError(f"max_depth cannot be {max_depth!r}", remedy="give a number from 0")
    site = urls.start_url(os.fspath(start), allow_files=settings.confinement is None)
    options = AuditOptions(
        external=external, resources=resources, max_depth=max_depth, clean_urls=clean_urls
    )
    run = AuditRun()
    ledger = run.ledger
    ledger.task = f"audit {site} {options}"
    if on_start:
        on_start(run)
    try:
        with closing(PageStore(settings, ledger)) as pages:
            run.pages = pages
            try:
                crawl = SiteCrawl(pages, site, options)
                findings = _findings(crawl, options)
            except Error:
                ledger.finished = True
                raise
            ledger.finished = not pages.has_given_up
    except Cancelled:
        raise UsageError(
            "The audit was stopped before its end",
            remedy="run it again, and close its connection only afterwards",
            code="stopped",
        ) from None
    # Some gaps are known only once the pages are closed.
    return replace(findings, report=_own_report(ledger.report(), findings, crawl))


def _findings(crawl: SiteCrawl, options: AuditOptions) -> Audit:
    crawl.visit_plain_pages()
    listed, stand_ins = SitemapEntries(), []
    if urls.is_web(crawl.start):
        listed = read_sitemaps(crawl)
        stand_ins = probe_folders(crawl)
        linked = _linked(crawl)
        crawl.put_off_checks(url for url in listed.pages if page_key(url) not in linked)
    crawl.visit_the_rest()

    ledger = crawl.pages.ledger
    mask = ledger.secrets.mask
    traps = crawl.pages.traps()
    soft = soft_404s(crawl, stand_ins)
    targets = _link_targets(crawl, soft, traps)
    # Pages that a limit kept the crawl from would look like orphans.
    is_whole = not crawl.too_deep and not any(map(_is_past_limit, crawl.outcomes.values()))
    orphans, could_look = _orphans(crawl, listed)
    counts = Counter(crawl.depths[page] for page in crawl.titles if page in crawl.depths)
    if options.clean_urls and (short := sum(with_ending(url) != url for url in crawl.visits)):
        ledger.add(
            f"{short:,} of the linked URLs need a host that adds .html; "
            "if yours does not, give --no-clean-urls"
        )
    return Audit(
        root=mask(crawl.home.head.root or f"{urls.origin(crawl.home.url)}/"),
        depths=[counts[depth] for depth in range(max(counts, default=-1) + 1)],
        broken=targets["broken"],
        missing_fragments=targets["missing-fragment"],
        unchecked=targets["unchecked"],
        soft_404s=targets["soft-404"],
        redirect_chains=targets["redirect-chain"],
        duplicate_titles=_duplicate_titles(crawl, soft, traps),
        orphans=sorted(map(mask, orphans)) if is_whole else [],
        orphans_checked=is_whole and could_look and not listed.unread,
        stale_sitemap_entries=_stale_entries(crawl, listed),
        unread_sitemaps=[
            _target(url, cause, listed.named_by.get(url), mask)
            for url, cause in sorted(listed.unread.items())
            if not _is_past_limit(cause)
        ],
        traps=[trap._replace(example=mask(trap.example)) for trap in traps],
        external_not_asked=len(crawl.not_asked),
        report=ledger.report(),
    )


def _is_past_limit(outcome: object) -> bool:
    return isinstance(outcome, Failure) and outcome.code in ("max-pages", "stopped")


def _link_targets(
    crawl: SiteCrawl, soft: dict[str, str], traps: list[Trap]
) -> dict[Fault, list[LinkTarget]]:
    # A trap's own count stands for the thousands of its URLs that were left.
    verdicts = [
        verdict
        for verdict in link_verdicts(crawl)
        if not (_is_past_limit(crawl.outcomes.get(verdict.url)) and _is_in(traps, verdict.url))
    ]
    verdicts += [LinkVerdict("soft-404", url, 200, detail) for url, detail in soft.items()]
    in_doubt = {verdict.url for verdict in verdicts if verdict.fault == "unchecked"}
    verdicts += fragment_verdicts(crawl, in_doubt)
    places = places_of(crawl, {verdict.url for verdict in verdicts})
    mask = crawl.pages.ledger.secrets.mask
    targets: dict[Fault, list[LinkTarget]] = defaultdict(list)
    for fault, url, status, detail in sorted(verdicts, key=lambda verdict: verdict.url):
        if found := sorted(places[url], key=lambda place: (place.url, place.line or 0)):
            targets[fault].append(LinkTarget(mask(url), status, mask(detail), tuple(found)))
    return targets


def _is_in(traps: list[Trap], url: str) -> bool:
    return any(trap.holds(url) for trap in traps)


def _duplicate_titles(
    crawl: SiteCrawl, soft: Iterable[str], traps: list[Trap]
) -> list[DuplicateTitle]:
    missing = set(soft)
    by_title = defaultdict(list)
    for page, title in crawl.titles.items():
        if title and page.url not in missing and not _is_in(traps, page.url):
            by_title[title].append(crawl.pages.ledger.secrets.mask(page.url))
    groups = sorted(by_title.items())
    return [DuplicateTitle(title, sorted(found)) for title, found in groups if len(found) > 1]


def _linked(crawl: SiteCrawl) -> set[str]:
    reached = (page.url for page in crawl.depths)
    return set(map(page_key, (*reached, *crawl.visits, *crawl.checked, *crawl.too_deep)))


def _orphans(crawl: SiteCrawl, listed: SitemapEntries) -> tuple[set[str], bool]:
    """Give the listed pages that no link leads to, and whether any pages are listed."""
    if not urls.is_web(crawl.start):
        files = page_files(urls.file_path(crawl.start))
        reached = {url.partition("?")[0] for url in (*(p.url for p in crawl.depths), *crawl.visits)}
        unlinked = (url for url in files if url not in reached)
        return set(filter(crawl.is_in_scope, unlinked)), bool(files)
    linked = _linked(crawl)
    # An entry may redirect to a page that is linked.
    led_to = (crawl.outcomes.get(url) for url in listed.pages if page_key(url) not in linked)
    pages = {page.url for page in led_to if isinstance(page, StoredPage)}
    return {u for u in pages if crawl.is_own(u) and page_key(u) not in linked}, bool(listed.pages)


def _stale_entries(crawl: SiteCrawl, listed: SitemapEntries) -> list[LinkTarget]:
    linked = _linked(crawl)
    return [
        _target(url, outcome, sitemap, crawl.pages.ledger.secrets.mask)
        for url, sitemap in sorted(listed.pages.items())
        if isinstance(outcome := crawl.outcomes.get(url), Failure)
        and is_dead(outcome)
        and page_key(url) not in linked
    ]


def _target(
    url: str, cause: Failure | str, source: str | None, mask: Callable[[str], str]
) -> LinkTarget:
    status, detail = (None, cause) if isinstance(cause, str) else (cause.status, cause.detail)
    places = (LinkLocation(mask(source), None),) if source else ()
    return LinkTarget(mask(url), status, mask(detail), places)


def _own_report(report: Report, findings: Audit, crawl: SiteCrawl) -> Report:
    """Leave out what the audit has as findings: they say how the site is, and cost no page."""
    start = crawl.pages.ledger.secrets.mask(crawl.start)
    gaps = tuple(
        gap
        for gap in report.gaps
        if gap.code != "redirect-loop"
        and (gap.code != "login" or crawl.is_signed_in or gap.url == start)
    )
    broken = tuple(Broken(link.url, link.status, link.detail) for link in findings.broken)
    effect = assumed_effect({}, has_gaps=bool(gaps))
    return replace(report, gaps=gaps, broken=broken, effect=effect)
