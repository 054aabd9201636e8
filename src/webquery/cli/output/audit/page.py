"""An audit as one HTML page that needs no other file, for a site's owner to read and sort."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files

from webquery.cli.output.audit.rows import why_no_orphans
from webquery.cli.output.terminal import count_of
from webquery.jobs.audit.findings import Audit, LinkTarget

_MOST_ROWS = 2000
_MOST_PLACES = 50
_LINK_SECTIONS = (
    ("broken", "Broken links", "These lead nowhere. Mend or remove each one."),
    ("missing_fragments", "Missing fragments", "The page is there, but not the part after #."),
    ("soft_404s", "Soft 404s", "These seem to be gone, though the server reports success."),
    ("unchecked", "Unchecked links", "These may be fine: try them in a browser."),
    ("redirect_chains", "Redirect chains", "These work. Link straight to the last URL."),
    ("stale_sitemap_entries", "Broken pages in the sitemap", "Take these out of the sitemap."),
    ("unread_sitemaps", "Unread sitemaps", "The site names these, and they could not be read."),
)
_SEVERE = ("broken", "missing_fragments")

_Cell = str | int
"""Markup, or a number that sorts as one."""
_Section = tuple[str, str, str, Sequence[str], list[list[_Cell]]]
"""Its id, heading, explanation, column names and rows."""


def audit_page(findings: Audit) -> str:
    assets = files(__package__)
    style, script = (assets.joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    sections = list(_sections(findings))
    title = f"Audit of {escape(findings.root)}"
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
            f"style-src 'unsafe-inline'; script-src 'sha256-{digest}'\">",
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta name="referrer" content="no-referrer">',
            f"<title>{title}</title><style>{style}</style><main><h1>{title}</h1>",
            *_overview(findings),
            "<nav>",
            *(_card(name, heading, len(rows)) for name, heading, _, _, rows in sections if rows),
            '</nav><input type="search" aria-label="Filter" placeholder="Filter by URL or cause">',
            *(_table(*section) for section in sections if section[-1]),
            f"</main><script>{script}</script></html>",
        ]
    )


def _overview(findings: Audit) -> Iterator[str]:
    broken = count_of(len(findings.broken), "broken link")
    missing = count_of(len(findings.missing_fragments), "missing fragment")
    pages = count_of(findings.pages, "page")
    yield f'<p class="verdict">{pages} checked: {broken} and {missing}.</p>'
    notes = [why_no_orphans(findings), *findings.report.notes]
    if findings.external_not_asked:
        left = count_of(findings.external_not_asked, "link")
        notes.append(f"Not checked without --external: {left} to other servers.")
    if not findings.report.complete:
        yield '<p class="partial">Some of the site was not read: see <a href="#gaps">Gaps</a>.</p>'
    yield from (f'<p class="note">{escape(note)}</p>' for note in notes if note)


def _sections(findings: Audit) -> Iterator[_Section]:
    def link(url: str) -> str:
        return _link(url, findings.root)

    # These are not shown as links: some would act in the reader's name.
    excluded = {address.url for address in findings.report.excluded}
    for name, heading, advice in _LINK_SECTIONS:
        rows = [_link_row(target, findings.root, excluded) for target in getattr(findings, name)]
        yield name, heading, advice, ("URL", "Cause", "Links", "Found on"), rows
    yield (
        "duplicate_titles",
        "Duplicate titles",
        "Readers and search engines cannot tell these pages apart.",
        ("Title", "Pages", "URLs"),
        [
            [escape(t), len(urls), _list(list(map(link, urls)))]
            for t, urls in findings.duplicate_titles
        ],
    )
    orphans: list[list[_Cell]] = [[link(url)] for url in findings.orphans]
    yield "orphans", "Orphans", "No link leads to these pages.", ("URL",), orphans
    yield (
        "traps",
        "Likely traps",
        "The site makes such URLs without end. Give the flag to leave them out.",
        ("Kind", "Example", "URLs", "Not asked for", "Flag"),
        [
            [
                trap.kind,
                link(trap.example),
                trap.urls,
                trap.left,
                f"<code>{escape(trap.flag)}</code>",
            ]
            for trap in findings.traps
        ],
    )
    gaps: list[list[_Cell]] = [[link(g.url or ""), escape(g.detail)] for g in findings.report.gaps]
    yield "gaps", "Gaps", "Findings may be missing because of these.", ("URL", "Cause"), gaps
    left: list[list[_Cell]] = [[escape(e.url), escape(e.reason)] for e in findings.report.excluded]
    yield "excluded", "Excluded", "These were left alone on purpose.", ("URL", "Reason"), left
    depths: list[list[_Cell]] = [[depth, count] for depth, count in enumerate(findings.depths)]
    yield "depths", "Click depth", "How far pages lie from the start.", ("Clicks", "Pages"), depths


def _link_row(target: LinkTarget, root: str, excluded: set[str]) -> list[_Cell]:
    places = [
        _link(url, root) + (f" <small>line {line}</small>" if line else "")
        for url, line in target.places[:_MOST_PLACES]
    ]
    shown = escape(target.url) if target.url in excluded else _link(target.url, root)
    mark = " <small>in the baseline</small>" if target.known else ""
    cause = escape(target.detail.replace(root, "/"))
    return [shown + mark, cause, len(target.places), _list(places, len(target.places))]


def _link(url: str, root: str) -> str:
    shown = escape(f"/{url.removeprefix(root)}" if url.startswith(root) else url)
    is_safe = url.startswith(("http://", "https://", "file:///"))
    return f'<a href="{escape(url)}">{shown}</a>' if is_safe else shown


def _list(items: Sequence[str], total: int = 0) -> str:
    total = total or len(items)
    if total <= 2:
        return "<br>".join(items)
    rest = [*items[1:_MOST_PLACES], *(["…"] if total > _MOST_PLACES else [])]
    return f"{items[0]}<details><summary>{total - 1:,} more</summary>{'<br>'.join(rest)}</details>"


def _card(name: str, heading: str, count: int) -> str:
    if name == "depths":
        return ""
    severity = ' class="severe"' if name in _SEVERE else ""
    return f'<a href="#{name}"{severity}><b>{count:,}</b> {heading}</a>'


def _table(
    name: str, heading: str, advice: str, columns: Iterable[str], rows: list[list[_Cell]]
) -> str:
    head = "".join(
        f"<th{' class=number' * isinstance(cell, int)}><button>{column}</button></th>"
        for column, cell in zip(columns, rows[0], strict=True)
    )
    body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        advice += f" The first {_MOST_ROWS:,} of {len(rows):,} are shown; JSON has them all."
    return (
        f'<section id="{name}"><h2>{heading}</h2><p class="note">{advice}</p>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></section>"
    )


def _cell(cell: _Cell) -> str:
    return f"<td class=number>{cell:,}</td>" if isinstance(cell, int) else f"<td>{cell}</td>"
