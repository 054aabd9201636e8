"""The mashup's page (WACDL, section 3.4). Its script fills the frames as the parts come."""

from collections.abc import Mapping
from html import escape
from urllib.parse import urlencode

from webquery.mashup.assets import asset
from webquery.mashup.live.origins import FRAME_SANDBOX
from webquery.mashup.parts.cards import STATIC_SANDBOX
from webquery.mashup.parts.part import frame_targets, is_live
from webquery.mashup.wacdl.description import Description, MashupTarget

POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; form-action 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src * data:; media-src *; base-uri 'none'; "
    "frame-src 'self' http: https:; frame-ancestors 'self'"
)
"""The page's Content-Security-Policy, which the frames of static parts inherit."""

DEFAULT_WIDTH = 6
DEFAULT_HEIGHT = 360


def needs_keyword(target: MashupTarget) -> bool:
    return bool(target.input_type or "$keyword" in (target.query or "").lower())


def mashup_page(
    description: Description, query: Mapping[str, str], *, identity: str, runs: bool, editable: bool
) -> str:
    """Give the page's HTML, with an empty frame for each part.

    `query` holds the keyword `q`, and `draft` in a preview. If `runs` is false, no part loads until
    the user asks for it.
    """
    targets = frame_targets(description)
    keyword, title = query["q"], description.title
    sections = "".join(
        _section(target, query, loads=runs and bool(keyword or not needs_keyword(target)))
        for target in targets
    )
    draft = '<input type="hidden" name="draft" value="1">' if "draft" in query else ""
    return _render(
        "page.html",
        title=escape(title),
        tab=escape(f"{keyword} – {title}" if keyword else title),
        keyword=escape(keyword),
        query=escape(urlencode(query)),
        identity=identity,
        hidden=draft,
        search="" if any(map(needs_keyword, targets)) else "hidden",
        edit='<a href="/edit/">Edit</a>' if editable and not draft else "",
        parts=sections or '<p class="vacant">This mashup has no parts yet.</p>',
    )


def error_page(cause: str, remedy: str | None) -> str:
    return _render("fault.html", cause=escape(cause), remedy=escape(remedy or ""))


def _section(target: MashupTarget, query: Mapping[str, str], *, loads: bool) -> str:
    sandbox = FRAME_SANDBOX if is_live(target) else STATIC_SANDBOX
    title = escape(target.title or target.name)
    url = escape(f"/part?{urlencode({**query, 'name': target.name})}")
    plain = f'<iframe title="{title}" sandbox="{sandbox}" src="{url}"></iframe>'
    return _render(
        "section.html",
        name=escape(target.name),
        title=title,
        kind="live" if is_live(target) else "query" if target.query else "static",
        state="loading" if loads else "waiting",
        sandbox=sandbox,
        width=str(target.width or DEFAULT_WIDTH),
        height=str(target.height or DEFAULT_HEIGHT),
        place="" if target.top is None else f"; --left: {target.left}; --top: {target.top}",
        plain=f"<noscript>{plain}</noscript>" if loads else "",
    )


def _render(template: str, **markup: str) -> str:
    return asset(template).format_map(markup)
