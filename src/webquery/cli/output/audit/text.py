"""An audit as text for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from webquery.cli.output.audit.rows import trap_size, why_no_orphans
from webquery.cli.output.terminal import count_of
from webquery.jobs.audit.findings import LINK_FINDINGS, Audit, LinkTarget

_SHOWN = 5


def text_lines(findings: Audit) -> Iterator[str]:
    yield (
        f"{count_of(findings.pages, 'page')}; by clicks from the start: "
        + (
            ", ".join(f"{count:,} at {depth}" for depth, count in enumerate(findings.depths[:20]))
            or "none"
        )
        + (f", and on to {len(findings.depths) - 1:,}" if findings.depths[20:] else "")
    )
    known = sum(link.known for key in LINK_FINDINGS.values() for link in getattr(findings, key))
    if not findings.fails:
        yield f"No {'new ' if known else ''}broken link or missing fragment was found."
    yield from _grouped_by_cause(findings.broken, "broken link")
    yield from _grouped_by_cause(findings.missing_fragments, "missing fragment")
    yield from _grouped_by_cause(findings.soft_404s, "soft 404")
    yield from _grouped_by_cause(findings.unchecked, "unchecked link", limit=_SHOWN)
    if chains := [link for link in findings.redirect_chains if not link.known]:
        yield f"\n{count_of(len(chains), 'redirect chain')}"
        yield from _abridged([f"{link.url}: {link.detail}" for link in chains], "  ")
    if findings.duplicate_titles:
        yield f"\n{count_of(len(findings.duplicate_titles), 'title')} on several pages"
    for title, urls in findings.duplicate_titles:
        yield f"  {title}"
        yield from _abridged(urls, "    ")
    if findings.orphans:
        yield f"\n{count_of(len(findings.orphans), 'orphan')}, which no link leads to"
        yield from (f"  {url}" for url in findings.orphans)
    yield from _grouped_by_cause(
        findings.stale_sitemap_entries, "broken page in the sitemap", "broken pages in the sitemap"
    )
    yield from _grouped_by_cause(findings.unread_sitemaps, "unread sitemap")
    if findings.traps:
        yield f"\n{count_of(len(findings.traps), 'likely trap')}, visited after the rest"
    for trap in findings.traps:
        yield from (f"  {trap_size(trap)}", f"    as {trap.example}", f"    {trap.flag}")
    if reason := why_no_orphans(findings):
        yield f"\n{reason}"
    if known:
        yield f"\nNot shown: {count_of(known, 'finding')} that the baseline has too."
    if findings.external_not_asked:
        left = count_of(findings.external_not_asked, "URL", "URLs")
        yield f"\nNot asked without --external: {left} on other servers."


def _grouped_by_cause(
    targets: Sequence[LinkTarget], noun: str, plural: str | None = None, *, limit: int | None = None
) -> Iterator[str]:
    groups: dict[str, list[LinkTarget]] = defaultdict(list)
    for target in targets:
        if not target.known:
            groups[target.detail].append(target)
    for cause, group in groups.items():
        yield f"\n{count_of(len(group), noun, plural)}: {cause}"
        for target in group[:limit]:
            yield f"  {target.url}"
            places = [
                f"on {url}" + (f", line {line}" if line else "") for url, line in target.places
            ]
            yield from _abridged(places, "    ")
        if limit is not None and len(group) > limit:
            yield f"  and {len(group) - limit:,} more"


def _abridged(lines: Sequence[str], indent: str) -> Iterator[str]:
    yield from (indent + line for line in lines[:_SHOWN])
    if len(lines) > _SHOWN:
        yield f"{indent}and {len(lines) - _SHOWN:,} more; --format json lists them all"
