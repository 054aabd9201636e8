"""Choose the form that a `SUBMIT` means, and fill it in."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from turbohtml import Element

from webquery.documents.page import Page
from webquery.errors import QueryError
from webquery.forms import purposes
from webquery.forms.controls import Control
from webquery.forms.filling import captions
from webquery.forms.filling.criteria import Criterion
from webquery.forms.filling.values import FormEdits, apply_criterion
from webquery.forms.filling.wording import NoSuchForm, as_text, normalized, quoted_list
from webquery.forms.model import Condition, Form
from webquery.forms.searching import why_no_search
from webquery.forms.sending.entries import FilledForm, entry_list
from webquery.forms.understanding import understand
from webquery.settings.fields import Settings


def fill(
    page: Page,
    criteria: Sequence[Criterion],
    settings: Settings,
    area: Collection[Element] | None = None,
) -> FilledForm:
    """Fill in the one form that has these conditions, among those that reach into `area`."""
    return _fill_best(page, _forms_within(page, settings, area), criteria, area)


def fill_search(
    page: Page, criteria: Sequence[Criterion], settings: Settings, area: Collection[Element] | None
) -> tuple[Form, FilledForm]:
    """As `fill`, for a form that must be a search. With no criteria, the one that asks the most."""
    forms = _forms_within(page, settings, area)
    if not criteria:
        searches = [form for form in forms if not why_no_search(_fill(form, (), area))]
        forms = [max(searches or forms, key=lambda f: (bool(f._element), len(f.conditions)))]
    filled = _fill_best(page, forms, criteria, area)
    if reason := why_no_search(filled):
        raise QueryError(
            f"SUBMIT ALL sends a form many times, and that of {page.url} is no search: {reason}",
            remedy="send it once with SUBMIT(...), and use SUBMIT ALL for the search behind it",
            code="not-a-search",
        )
    return next(form for form in forms if form._html is filled.form), filled


def _forms_within(page: Page, settings: Settings, area: Collection[Element] | None) -> list[Form]:
    forms = _understood(page, settings)
    if area is not None:
        inside = [form for form in forms if form._element and within(form._element, area)]
        forms = inside or [
            f for f in forms if any(within(c.element, area) for c in f._html.controls)
        ]
    if not forms:
        where = "has no form" if area is None else "has no form in the input area"
        raise NoSuchForm(
            f"{page.url} {where}",
            remedy="if scripts build the form, use --browser",
            code="no-such-form",
            setting="browser",
        )
    return forms


def _fill_best(
    page: Page, forms: list[Form], criteria: Sequence[Criterion], area: Collection[Element] | None
) -> FilledForm:
    ranked = [(_rank(c, criteria, area), c) for c in forms]
    ranks = [rank for rank, _ in ranked if rank is not None]
    if not ranks:
        raise _not_found(page, forms, criteria)
    best = [form for rank, form in ranked if rank == min(ranks)]
    candidates = [_fill(form, criteria, area) for form in best]
    # A page often repeats its search form, above and below the results.
    if len({_effect(filled, page) for filled in candidates}) > 1:
        offers = _describe_all(best, names=True)
        are_words = criteria and all(each.caption is None for each in criteria)
        if are_words and not any(map(why_no_search, candidates)):
            note = f"the words went into the first of {len(best)} search forms: {offers}"
            return replace(candidates[0], notes=(*candidates[0].notes, note))
        raise QueryError(
            f"{len(best)} forms of {page.url} fit this SUBMIT",
            remedy=f"name a condition or a control that only one has; {offers}",
            code="ambiguous-form",
        )
    return candidates[0]


def within(element: Element, area: Collection[Element] | None) -> bool:
    """Tell whether an element lies in `area`. None stands for the whole page."""
    return area is None or element in area or any(node in area for node in element.ancestors)


@lru_cache(maxsize=2)  # A list of keywords fills one page many times.
def _understood(page: Page, settings: Settings) -> list[Form]:
    return understand(page, settings)


def _button(form: Form, criterion: Criterion) -> Control | None:
    """Give the button that a criterion presses, as `action = 'Export'` does."""
    wanted = [normalized(as_text(value)) for value in criterion.values]
    for control in form._html.controls:
        named = control.submits and control.name == criterion.caption
        if named and wanted in (
            [normalized(control.value)],
            [normalized(purposes.button_text(control))],
        ):
            return control
    return None


def _rank(
    form: Form, criteria: Sequence[Criterion], area: Collection[Element] | None
) -> tuple[int, ...] | None:
    """Tell how well a form fits, the lowest best, or None where it does not."""
    formless = form._html.element is None
    if not criteria:
        # A form with neither an action nor a button is there for scripts.
        script_only = not form._html.attribute("action") and not any(
            c.submits for c in form._html.controls
        )
        return formless, purposes.is_log_out(form._html), script_only
    penalty = 0
    for criterion in criteria:
        if criterion.caption is None:
            boxes = _search_boxes(form, area)
            if not boxes:
                return None
            penalty -= boxes[0][0]
        elif found := captions.match_caption(criterion.caption, form):
            penalty += found.rank
        elif _button(form, criterion) is None:
            return None
    # The page's own search is meant rather than the one in the site's banner.
    outside_main = form._html.controls[0].element.closest("main, [role=main]") is None
    return penalty, formless, outside_main


def _search_boxes(form: Form, area: Collection[Element] | None) -> list[tuple[int, Condition]]:
    """Give the likeliest search boxes of a form, with the weight of their evidence."""
    boxes = []
    for condition in form.conditions:
        parts = [p for p in condition._parts if p.role == "value" and p.type == "textbox"]
        if condition.kind != "text" or not parts or not within(parts[0].elements[0], area):
            continue
        box = parts[0].controls[0]
        evidence = purposes.search_evidence(box, form._html, condition.attribute)
        if not box.disabled and (evidence >= 0 or area is not None):
            boxes.append((evidence, condition))
    most = max((evidence for evidence, _ in boxes), default=0)
    return [box for box in boxes if box[0] == most]


def _fill(
    form: Form, criteria: Sequence[Criterion], area: Collection[Element] | None
) -> FilledForm:
    edits = FormEdits(form._html)
    pressed = None
    for criterion in criteria:
        if criterion.caption is None:
            conditions = [_main_box([box for _, box in _search_boxes(form, area)], edits)]
        elif button := _button(form, criterion):
            pressed = button
            continue
        else:
            found = captions.match_caption(criterion.caption, form)
            conditions = found.conditions if found else []
            if rows := [c for c in conditions if captions.column(c, criterion.caption)]:
                conditions = [_use_filter_row(edits, rows, criterion.caption)]
            elif criterion.operator != "between":
                conditions = [captions.narrowed(c, criterion.caption) for c in conditions]
        if len(conditions) > 1:
            offers = (f"{c.attribute} ({', '.join(c.fields)})" for c in conditions)
            raise QueryError(
                f"{criterion.caption!r} fits several conditions of the form",
                remedy=f"name one by its caption or its control's name: {quoted_list(offers)}",
                code="ambiguous-caption",
            )
        apply_criterion(edits, conditions[0], criterion)
    submitter = pressed or purposes.submit_button(form._html, edits.by_control)
    return FilledForm(form._html, edits.by_control, submitter, tuple(edits.notes))


def _main_box(boxes: list[Condition], edits: FormEdits) -> Condition:
    """Give the first of the boxes that are as likely to be for keywords, and note the others."""
    if len(boxes) > 1:
        first, *others = (box.attribute or " ".join(box.fields) for box in boxes)
        edits.notes.append(
            f"the words went into the box {first!r}, and not into {quoted_list(others)}; "
            "SUBMIT(caption = 'words') names another"
        )
    return boxes[0]


def _use_filter_row(edits: FormEdits, rows: list[Condition], caption: str) -> Condition:
    """Set the first free row of column, operator and value to this column."""
    unused = [row for row in rows if not any(edits.is_edited(part) for part in row._parts)]
    blank = [
        row
        for row in unused
        if not any(c.value for p in row._parts if p.role == "value" for c in p.controls)
    ]
    for row in blank or unused:
        if found := captions.column(row, caption):
            edits.pick(found[0], [found[1]])
            return row
    raise QueryError(
        f"the form has no row left for a condition on {caption!r}",
        remedy="put it in a SUBMIT of its own, after this one",
        code="too-many-conditions",
    )


def _effect(filled: FilledForm, page: Page) -> tuple[object, ...]:
    """Give what tells two filled forms apart: their action, method and edited values."""
    edited = {control.name for control in filled.edits}
    entries = [e for e in entry_list(filled, "UTF-8") if e.name in edited or not edited]
    action, is_post = filled.attribute("action"), filled.attribute("method").lower() == "post"
    url = (page.resolve(action) if action else page.url) or action
    # A GET replaces the query of its action.
    return url.partition("#")[0] if is_post else re.split("[?#]", url)[0], is_post, *entries


def _describe(form: Form) -> str:
    names = [
        name
        for condition in form.conditions
        for name in [o.text for p in condition._parts if p.role == "column" for o in p.options]
        or [condition.attribute or " ".join(condition.fields)]
    ]
    buttons = [purposes.button_text(c) for c in form._html.controls if c.submits]
    return quoted_list(names) if names else f"only the button {quoted_list(buttons[:1])}"


def _describe_all(forms: list[Form], *, names: bool = False) -> str:
    lines = []
    for number, form in enumerate(forms[:10], 1):
        controls = f" (controls {quoted_list(c.name for c in form._html.controls)})"
        lines.append(f"form {number} offers {_describe(form)}{controls if names else ''}")
    return "; ".join(lines)


def _not_found(page: Page, forms: list[Form], criteria: Sequence[Criterion]) -> NoSuchForm:
    named = [criterion.caption for criterion in criteria if criterion.caption is not None]
    unknown = [
        caption for caption in named if not any(captions.match_caption(caption, c) for c in forms)
    ]
    if unknown:
        cause = f"no form of {page.url} has the condition {quoted_list(unknown)}"
    elif len(named) < len(criteria):
        cause = f"no form of {page.url} has a search box"
    else:
        cause = f"no one form of {page.url} has all of {quoted_list(named)}"
    return NoSuchForm(cause, remedy=_describe_all(forms), code="no-such-form")
