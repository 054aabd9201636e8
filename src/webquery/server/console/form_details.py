"""The form tab's job: what /forms tells, and what else it takes to write a SUBMIT step."""

import json

from webquery.browser.needs import needs_browser
from webquery.documents.page import Page
from webquery.forms.model import Condition, Form, Part
from webquery.forms.purposes import submit_button
from webquery.forms.searching import why_no_search
from webquery.forms.sending.entries import FilledForm
from webquery.locate.areas import elements_as_css
from webquery.locate.selector_writer.picked import selectors_for
from webquery.report.entries import gap_json
from webquery.report.ledger import Ledger
from webquery.service.selecting import SelectRequest, open_source
from webquery.settings.fields import Settings


def run_form_details(settings: Settings, request: SelectRequest) -> bytes:
    from webquery.forms.understanding import understand

    ledger = Ledger()
    page = open_source(request.data, request.options, settings, ledger)
    forms = understand(page, settings)
    may_need_browser = not settings.browser and not any(form.conditions for form in forms)
    if may_need_browser and (gap := needs_browser(page)):
        ledger.add(gap)
    details = [
        form.to_dict()
        | {
            "conditions": list(map(_described, form.conditions)),
            "within": _area(page, form) if len(forms) > 1 else None,
            "isSearch": _is_search(form),
            "isFormless": form._element is None,
        }
        for form in forms
    ]
    gaps = [gap_json(gap) for gap in ledger.report().gaps]
    return json.dumps({"forms": details, "gaps": gaps}).encode()


def _area(page: Page, form: Form) -> str:
    """Write the selector by which `WITHIN` tells this form from the page's others."""
    element = form._html.controls[0].element if form._element is None else form._element
    proposed = (css for css in selectors_for([element], "", many=False) if css[0] != "/")
    fitting = (css for css in proposed if page.tree.select(css) == [element])
    return next(fitting, None) or elements_as_css([element])


def _is_search(form: Form) -> bool:
    return why_no_search(FilledForm(form._html, {}, submit_button(form._html, ()))) is None


def _described(condition: Condition) -> dict[str, object]:
    """`defaults` has what the page has filled in, by the role or the bound of each part.

    `column` is there where the user picks the caption too. An option with no value is no caption.
    """
    parts = condition._parts
    is_password = any(control.type == "password" for part in parts for control in part.controls)
    defaults: dict[str, list[str]] = {}
    for part in () if is_password else parts:
        role = part.role if part.role in ("operator", "column") else "value"
        place = part.bound if role == "value" and condition.kind == "range" else None
        defaults.setdefault(place or role, []).extend(_shown(part))
    column = next((part for part in parts if part.role == "column"), None)
    return condition.to_dict() | {
        "defaults": defaults,
        "isPassword": is_password,
        "isSpread": any(part.role not in ("value", "operator", "column") for part in parts),
        "column": column
        and {
            "texts": [option.text for option in column.options],
            "captions": [option.text for option in column.options if option.value],
            "field": column.controls[0].name,
            "valueField": next((p.controls[0].name for p in parts if p.role == "value"), ""),
        },
    }


def _shown(part: Part) -> list[str]:
    """Give the text in a box, or the options that are picked."""
    if part.type == "textbox":
        return [control.value for control in part.controls[:1] if control.value]
    picked = {control.element for control in part.controls if control.checked}
    picked |= {o.element for control in part.controls for o in control.options if o.selected}
    return [option.text for option in part.options if option.element in picked]
