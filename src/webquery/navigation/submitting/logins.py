"""Recognize a login that was refused, and the links that would log out."""

import re

from webquery.documents.content.links import anchors
from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.forms import purposes
from webquery.forms.controls import HtmlForm, html_forms
from webquery.urls import without_fragment

Login = tuple[tuple[str, str], ...]
"""What a login form is known by: the types and names of its boxes."""

_ERROR_MESSAGES = "[role=alert], [class*=error i], [id*=error i], .alert, .flash"
_SHORT = 200
_WRONG = r"(?:invalid|incorrect|wrong|bad|unknown)"
_SECRET = r"(?:password|credentials|user ?name|login)"
_REFUSAL = re.compile(
    rf"\b{_WRONG} (?:[\w-]+ (?:or|and) )?{_SECRET}\b|\b{_SECRET} (?:is |was |are )?{_WRONG}\b"
    r"|(?<!last )\b(?:log ?in|sign ?in|authentication) failed\b",
    re.I,
)
_LOGIN_URL = re.compile(r"(?:log|sign)[_-]?(?:in|on)\b", re.I)


def login_of(form: HtmlForm) -> Login | None:
    if not purposes.asks_for_password(form):
        return None
    boxes = (c for c in form.controls if c.type in ("text", "email", "tel", "password"))
    return tuple((box.type, box.name) for box in boxes)


def asks_again(page: Page, login: Login) -> bool:
    """Tell whether a page shows this login form, and no sign that the user is logged in."""
    if page.model != "html":
        return False
    boxes = (c for form in html_forms(page) if _holds(form, login) for c in form.controls)
    shown = any(
        box.type == "password" and box.element.attr("data-webquery-box") != "hidden"
        for box in boxes
    )
    return shown and not _offers_log_out(page)


def says_refused(page: Page) -> bool:
    """Tell whether the response to a login says that it was wrong, though it may show no form."""
    if page.model != "html":
        return False
    text = page.text or ""
    message = text if len(text) <= _SHORT else error_message(page)
    return _REFUSAL.search(message) is not None and not _offers_log_out(page)


def is_login_url(url: str) -> bool:
    return _LOGIN_URL.search(url.split("/", 3)[-1]) is not None


def _holds(form: HtmlForm, login: Login) -> bool:
    # After a failure a site may add a box, as for a captcha. A sign-up form repeats the password.
    added = set(boxes := login_of(form) or ()) - set(login)
    return set(login) <= set(boxes) and all(kind != "password" for kind, _ in added)


def _offers_log_out(page: Page) -> bool:
    return bool(logout_links(page)) or any(map(purposes.is_log_out, html_forms(page)))


def error_message(page: Page) -> str:
    """Give what the page says went wrong, if it says anything."""
    return next(filter(None, map(visible_text, page.tree.select(_ERROR_MESSAGES))), "")[:200]


def refusal_message(page: Page) -> str:
    """Give the words in which a page refuses a login, also where no markup sets them apart."""
    body = page.tree.find("body")
    texts = () if body is None else map(visible_text, body.select("p, div, span, li, td"))
    refusals = (text for text in texts if len(text) <= _SHORT and _REFUSAL.search(text))
    return error_message(page) or min(refusals, key=len, default="")


def logout_links(page: Page) -> frozenset[str]:
    return frozenset(
        without_fragment(anchor.href)
        for anchor in anchors(page)
        if anchor.kind != "fragment" and purposes.logs_out(anchor.href, anchor.label or "")
    )
