"""One HTML file with the static parts as they are now. It holds no script."""

import re
from datetime import UTC, datetime
from html import escape

import turbohtml

from webquery import urls
from webquery.errors import Error
from webquery.mashup.assets import asset
from webquery.mashup.page import DEFAULT_WIDTH
from webquery.mashup.parts.cards import STATIC_POLICY, card_of, error_card, footer
from webquery.mashup.parts.part import MashupPart, frame_targets, is_live, merged_ledger, start_part
from webquery.mashup.wacdl.description import Description, MashupTarget
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.report.report import Report
from webquery.service.problems import problem_of
from webquery.settings.fields import Settings

_WHOLE_PAGE = re.compile(r"(?<![\w.#-])(?:html|body|:root)\b(?=[^{};]*\{)")


def snapshot(description: Description, keyword: str, settings: Settings) -> tuple[str, Report]:
    """Give the HTML and its report. A part that fails shows its cause, and is a gap."""
    targets = sorted(frame_targets(description), key=_reading_order)
    futures = {
        t: start_part(t, keyword, settings, description.folder) for t in targets if not is_live(t)
    }
    ledger, reports, sections = Ledger(), [], []
    for target in targets:
        if is_live(target):
            ledger.add(f"{target.name} is a live part, which a snapshot leaves out")
            sections.append(_section(target, _message("A live part is not kept in a snapshot.")))
            continue
        try:
            part = futures[target].result()
        except Error as error:
            card = error_card(target.name, error)
            detail = f"{target.name}: {problem_of(error).detail}"
            ledger.add(Gap("failed", None, detail, code=error.code, setting=error.setting))
            sections.append(_section(target, _message(card.error, card.remedy)))
        else:
            reports.append(part.report)
            sections.append(_section(target, _body(target, part), part.source))
    html = asset("snapshot.html").format(
        policy=STATIC_POLICY,
        title=escape(description.title),
        keyword=escape(keyword),
        time=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        style=f"{asset('page.css')}\n@scope (.content) {{\n{_scoped(asset('part.css'))}}}",
        parts="\n".join(sections),
    )
    return html, merged_ledger(*reports, ledger.report()).report()


def _reading_order(target: MashupTarget) -> tuple[bool, int, int]:
    return target.top is None, target.top or 0, target.left or 0


def _section(target: MashupTarget, body: str, source: str | None = None) -> str:
    link = source and f'<a href="{escape(source)}">{escape(urls.server(source) or "file")}</a>'
    return (
        f'<section class="part" data-name="{escape(target.name)}" '
        f'style="--width: {target.width or DEFAULT_WIDTH}">'
        f"<header><h2>{escape(target.title or target.name)}</h2>{link or ''}</header>"
        f"{body}</section>"
    )


def _message(cause: str | None, remedy: str | None = None) -> str:
    return f'<div class="message"><p>{escape(cause or "")}</p><p>{escape(remedy or "")}</p></div>'


def _body(target: MashupTarget, part: MashupPart) -> str:
    assert isinstance(part.content, str)
    fragment = turbohtml.parse_fragment(part.content)
    for style in fragment.select("style"):  # Without frames, it would reach the other parts.
        style.set_text(f"@scope {{{_scoped(style.text)}}}")
    return f'<div class="content">{fragment.inner_html}</div>{footer(card_of(target, part))}'


def _scoped(css: str) -> str:
    return _WHOLE_PAGE.sub(":scope", css)
