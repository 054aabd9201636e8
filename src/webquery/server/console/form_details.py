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
    """`parts` has each part by its role, or in a range by its bound.

    `column` is there where the user picks the caption too. An option with no value is no caption.
    """
    parts = condition._parts
    is_password = any(control.type == "password" for part in parts for control in part.controls)
    places: dict[str, list[Part]] = {}
    for part in () if is_password else parts:
        role = part.role if part.role in ("operator", "column") else "value"
        place = part.bound if role == "value" and condition.kind == "range" else None
        places.setdefault(place or role, []).append(part)
    column = next((part for part in parts if part.role == "column"), None)
    return condition.to_dict() | {
        "parts": {place: _control(its) for place, its in places.items()},
        "isPassword": is_password,
        "column": column
        and {
            "captions": [option.text for option in column.options if option.value],
            "field": column.controls[0].name,
            "valueField": next((p.controls[0].name for p in parts if p.role == "value"), ""),
        },
    }


def _control(parts: list[Part]) -> dict[str, object]:
    """Describe the one control that stands for these parts, as a box does for day and month."""
    first = parts[0]
    is_spread = any(part.role not in ("value", "operator", "column") for part in parts)
    return {
        "type": "spread" if is_spread else first.controls[0].type,
        "texts": [] if is_spread else [option.text for option in first.options],
        "defaults": [text for part in (parts if is_spread else [first]) for text in _shown(part)],
        "disabled": [option.text for option in first.options if "disabled" in option.element.attrs],
        "isDisabled": all(control.disabled for control in first.controls),
    }


def _shown(part: Part) -> list[str]:
    """Give the text in a box, or the options that are picked."""
    if part.type == "textbox":
        return [control.value for control in part.controls[:1] if control.value]
    picked = {control.element for control in part.controls if control.checked}
    picked |= {o.element for control in part.controls for o in control.options if o.selected}
    return [option.text for option in part.options if option.element in picked]
