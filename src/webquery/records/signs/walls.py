"""Walls: the challenge, login or maintenance page that stands where content should.

A wall is first of all a page with next to nothing on it. Only then do a password field, a CAPTCHA,
a vendor's mark or its wording tell which kind it is.
"""

import copy
import re
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from turbohtml import Element

from webquery.documents.page import Page
from webquery.documents.text import UNSEEN, visible_text
from webquery.errors import Error
from webquery.records.signs import wall_words
from webquery.records.signs.folding import folded
from webquery.records.signs.wall_words import phrases, says
from webquery.report.entries import Gap

_FRAME = (
    "nav, aside, header:not(main *), footer, [role=navigation], [role=banner], [role=contentinfo],"
    "#header, #footer, #sidebar, .header:not(main *, h1, h2, h3, h4), .footer, .sidebar, .navbar"
)
_PASSWORD = "input[type=password i]"
_FIELDS = (
    "textarea, select, input:not([type=hidden i], [type=submit i], [type=button i],"
    "[type=checkbox i], [type=radio i], [type=image i], [type=reset i])"
)
_CAPTCHA = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, [id*=captcha i], [name*=captcha i],"
    "img[src*=captcha i], iframe[src*=captcha i]"
)
_MOST_TEXT = 700
"""Characters of its own that a wall may have, beside its form and the site's frame."""
_MOST_BYTES = 1_000_000
_MOST_LINKS = 8
_MOST_BLOCKS = 12
_MOST_IN_FRAME = 120
_MOST_SOURCE = 100_000
_MOST_NOTICE = 450
"""The same, where only its wording tells it."""
_FEW_LINKS = 3
_HEADLINE = 60
_TITLE_PARTS = re.compile(r" [-|–—·:] ")
_LAYOUT_MARK = re.compile(rb"""\s(?:class|id|href)=["']?([^\s"'>]+)""")
_CONTENT = "article, time, li ~ li ~ li, tr ~ tr ~ tr, pre, code, textarea"


@dataclass(frozen=True, slots=True)
class Wall:
    """A page that stands in for the one that was asked for."""

    code: Literal["challenge", "login", "maintenance", "stand-in"]
    detail: str

    def gap(self, url: str) -> Gap:
        return Gap("blocked", url, self.detail, code=self.code)


def _challenge(vendor: str | None) -> Wall:
    whose = f"{vendor}'s" if vendor else "a"
    return Wall(
        "challenge",
        f"{whose} check against robots stands in its place; "
        "go slower with --delay, or pass a browser's session with --cookies",
    )


LOGIN = Wall(
    "login", "a login page stands in its place; sign in with SUBMIT, --cookies or --header"
)
DENIAL = Wall("challenge", "a refusal stands in its place; go slower with --delay, or sign in")
_MAINTENANCE = Wall("maintenance", "a maintenance page stands in its place; try again later")
_WORDED = (
    (wall_words.CHALLENGE, _challenge(None)),
    (wall_words.DENIAL, DENIAL),
    (wall_words.MAINTENANCE, _MAINTENANCE),
    (wall_words.SIGN_IN_FIRST, LOGIN),
)
_ANY_WORDING = " ".join(
    (*dict(_WORDED), wall_words.UNAVAILABLE, wall_words.UPKEEP, wall_words.PLEASE_SIGN_IN)
)


def wall(page: Page) -> Wall | None:
    """Tell whether a page is a wall. Whether a login page was asked for is the caller's to know."""
    if page.headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in page.headers:
        return _challenge("Cloudflare" if "cf-mitigated" in page.headers else "AWS WAF")
    try:
        is_small = len(page.body) <= _MOST_BYTES
        body = page.tree.find("body") if is_small and page.format == "html" else None
    except Error:
        return None
    if body is None:
        return None
    # Most pages leave here, at the cost of a short walk.
    is_full = _has_more(body, ("p", "tr", "article", "pre"), _MOST_BLOCKS) or _has_more(
        body, ("a", "img"), _MOST_IN_FRAME
    )
    has_password = _asks_for_password(page)
    if is_full and not has_password:
        return None
    heading = next(body.iter_elements(("h1", "h2", "h3")), None)
    headline = f"{page.title or ''} {'' if heading is None else heading.text[:200]}"
    if is_full and not says(wall_words.LOGIN, headline):
        return None
    if has_password and _is_login(page, body):
        return LOGIN
    return None if is_full else _named_wall(page, body, headline)


def layout_marks(page: Page) -> frozenset[str] | None:
    """Give the classes, ids and links by which a site's pages resemble each other."""
    if page.format != "html" and page.content.strip():
        return None
    found = _LAYOUT_MARK.findall(page.content[:_MOST_BYTES])
    return frozenset(mark.decode("latin-1") for mark in found)


def names_account_page(text: str) -> bool:
    """Tell whether a URL or a link's label speaks of logging in or out, or of registering."""
    return says(wall_words.LOGIN, text) or says(wall_words.ACCOUNT, text)


def _asks_for_password(page: Page) -> bool:
    fields = page.tree.find_all("input")  # From the tree's index, with no pass over it.
    return any((field.attr("type") or "").lower() == "password" for field in fields)


def _has_more(body: Element, tags: tuple[str, ...], most: int) -> bool:
    return next(islice(body.iter_elements(tags), most, None), None) is not None


def _named_wall(page: Page, body: Element, headline: str) -> Wall | None:
    source = page.content[:_MOST_SOURCE].lower()
    vendor = _vendor(source) if b"<script" in source or b"<iframe" in source else None
    if not (vendor or b"captcha" in source or b"turnstile" in source):
        has_links = _has_more(body, ("a",), _FEW_LINKS)
        is_brief = not has_links and not _has_more(body, ("li", "td"), _FEW_LINKS)
        headings = (each.text for each in islice(body.iter_elements(("h1", "h2")), 1, 4))
        rest = body.text[: 4 * _MOST_NOTICE] if is_brief else " ".join(headings)
        if not says(_ANY_WORDING, f"{headline} {rest}"):
            return None
    own = own_part(body)
    text = visible_text(own)
    if len(text) > _MOST_TEXT or len(own.select("a[href]")) > _MOST_LINKS:
        return None
    if vendor:
        return _challenge(vendor)
    # A contact form has a CAPTCHA too, and fields beside it.
    if own.select_one(_CAPTCHA) and all(each.matches(_CAPTCHA) for each in own.select(_FIELDS)):
        return _challenge(None)
    if len(text) > _MOST_NOTICE or own.select_one(_CONTENT) is not None:
        return None
    heading = own.select_one("h1, h2, h3")
    subject = "" if heading is None else visible_text(heading)
    return _worded_wall(page.title or "", subject, text, len(body.select("a[href]")))


def _worded_wall(title: str, heading: str, text: str, links: int) -> Wall | None:
    """Judge a short notice. Wording counts where it is the page's subject, or there is no other."""
    subjects = [part for part in (*_TITLE_PARTS.split(title), heading) if len(part) <= _HEADLINE]
    has_other_subject = " " in heading and len(heading) > len("We're sorry!")
    said = " ".join(subjects if has_other_subject or links > _FEW_LINKS else [*subjects, text])
    for words, found in _WORDED:
        if says(words, said):
            return found
    headline = " ".join(subjects) if heading or links > 1 else said
    if says(wall_words.UNAVAILABLE, headline):
        return _MAINTENANCE
    if says(wall_words.PLEASE_SIGN_IN, headline):
        return LOGIN
    names = {folded(each).strip(" .!") for each in subjects}
    if "captcha" in names:
        return _challenge(None)
    if links:  # A manual's chapter may have that name too.
        return None
    is_upkeep = not names.isdisjoint(phrases(wall_words.UPKEEP))
    is_untitled = not heading and not title
    return _MAINTENANCE if is_upkeep or (is_untitled and says(wall_words.UPKEEP, text)) else None


def _is_login(page: Page, body: Element) -> bool:
    """Tell whether a form that asks for a password is all that the page has to offer."""
    if body.select_one(_PASSWORD) is None:
        return False
    own = own_part(body)
    passwords = own.select(_PASSWORD)
    if not passwords:
        return False
    form = passwords[0].closest("form") or passwords[0].parent
    if not isinstance(form, Element):
        return False
    # To register or to change a password, one types it twice, or much else beside it.
    if len(form.select(_PASSWORD)) > 1 or len(form.select(_FIELDS)) > 4:
        return False
    # A login says `new-password` too, to keep browsers from filling it in.
    if passwords[0].attr("autocomplete") == "new-password" and not _has_login_button(form):
        return False
    heading = own.select_one("h1, h2")
    headline = f"{page.title or ''} {'' if heading is None else heading.text}"
    is_before_heading = heading is not None and heading in islice(form.following, 200)
    # Some frameworks wrap the whole page in one form.
    if form != own and len(visible_text(form)) <= _MOST_TEXT:
        form.decompose()
    text, links = visible_text(own), len(own.select("a[href]"))
    if says(wall_words.LOGIN, headline) and len(headline) <= 2 * _HEADLINE:
        return len(text) <= 2 * _MOST_TEXT and links <= 5 * _MOST_LINKS
    if len(text) > _MOST_NOTICE or links > _MOST_LINKS or is_before_heading:
        return False
    if own.select_one(f"{_CONTENT}, p ~ p ~ p") is not None:
        return False
    prose = visible_text(own.remove("h1, h2, h3, a, form"))
    return not prose or names_account_page(prose) or says(wall_words.SIGN_IN_FIRST, prose)


def _has_login_button(form: Element) -> bool:
    buttons = form.select("button, input[type=submit i]")
    labels = " ".join(each.text or each.attr("value") or "" for each in buttons)
    return says(wall_words.LOGIN, labels) and not says(wall_words.ACCOUNT, labels)


def own_part(body: Element) -> Element:
    """Copy a page's main part, without the site's frame and without what is hidden."""
    main = body.select_one("main, [role=main]") or body
    return copy.copy(main).remove(f"{_FRAME}, {UNSEEN}")


def _vendor(source: bytes) -> str | None:
    for vendor, marks in wall_words.VENDORS.items():
        if any(mark.encode() in source for mark in marks):
            return vendor
    return None
