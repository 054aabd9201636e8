"""The console's page, as it is before any script runs."""

import re
from collections.abc import Mapping
from html import escape
from importlib.resources import files

from webquery.errors import QueryError
from webquery.report.secrets import names_a_secret
from webquery.server.console.templates import TEMPLATES
from webquery.sql.syntax.tokens import tokenize

_SLOT = re.compile(r"\{\{(\w+)\}\}")
_BEFORE, _AFTER = (files(__package__) / "page.html").read_text("utf-8").split("{{answer}}")
_PARTS = {n: (files(__package__) / f"{n}.html").read_text("utf-8") for n in ("syntax", "get")}
_BUTTONS = "\n".join(
    f'<button class="template" form="sql-form" formnovalidate name="template" value="{name}" '
    f'data-query="{escape(template.query)}" data-view="{template.view}">'
    f"<b>{escape(template.title)}</b><span>{escape(template.purpose)}</span></button>"
    for name, template in TEMPLATES.items()
)


def parameter_names(query: str) -> list[str]:
    try:
        tokens = tokenize(query, max_nesting=len(query))
    except QueryError:  # Running it will tell the user what is wrong.
        return []
    return list(dict.fromkeys(t.text[1:].lower() for t in tokens if t.kind == "parameter"))


def around_result(query: str, parameters: Mapping[str, str]) -> tuple[str, str]:
    """Give the page up to the place of the result, and from there on."""
    slots = {
        "templates": _BUTTONS,
        **_PARTS,
        "query": escape(query),
        "parameters": "".join(_field(name, value) for name, value in parameters.items()),
    }

    def filled(part: str) -> str:
        return _SLOT.sub(lambda slot: slots[slot[1]], part)

    return filled(_BEFORE), filled(_AFTER)


def _field(name: str, value: str) -> str:
    content = 'type="password"' if names_a_secret(name) else f'value="{escape(value)}"'
    label = f"${escape(name)}"
    return f'<label class="parameter"><code>{label}</code><input name="{label}" {content}></label>'
