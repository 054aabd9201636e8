"""Tell a login that was refused, and the links that would end one."""

from webquery.documents.links import anchors
from webquery.documents.page import Page
from webquery.documents.text import visible_text
from webquery.forms import purposes
from webquery.forms.controls import HtmlForm, html_forms
from webquery.urls import without_fragment

Login = tuple[tuple[str, str], ...]
"""What a login form is known by: the types and names of its boxes."""

_COMPLAINTS = "[role=alert], [class*=error i], [id*=error i], .alert, .flash"


def login_of(form: HtmlForm) -> Login | None:
    if not purposes.asks_for_password(form):
        return None
    boxes = (c for c in form.controls if c.type in ("text", "email", "tel", "password"))
    return tuple((box.type, box.name) for box in boxes)


def asks_again(page: Page, login: Login) -> bool:
    """Tell whether a page shows this login form, and no sign that the user is logged in."""
    if page.format != "html":
        return False
    forms = html_forms(page)
    boxes = (c for form in forms if login_of(form) == login for c in form.controls)
    shown = any(
        box.type == "password" and box.element.attr("data-webquery-box") != "hidden"
        for box in boxes
    )
    return shown and not logout_links(page) and not any(map(purposes.is_log_out, forms))


def complaint(page: Page) -> str:
    """Give what the page says went wrong, if it says anything."""
    return next(filter(None, map(visible_text, page.tree.select(_COMPLAINTS))), "")[:200]


def logout_links(page: Page) -> frozenset[str]:
    return frozenset(
        without_fragment(anchor.href)
        for anchor in anchors(page)
        if anchor.kind != "fragment" and purposes.logs_out(anchor.href, anchor.label or "")
    )
