"""A picked list as a `Record` query."""

from turbohtml import Element

from webquery.documents.page import Page
from webquery.locate.areas import area_as_css
from webquery.locate.other_lists import record_of
from webquery.locate.paths import common_ancestor, is_path, lineage
from webquery.locate.selector_writer.records import list_selector
from webquery.locate.selector_writer.steps import NAMING, shared_steps
from webquery.mashup.wacdl.description import MashupTarget
from webquery.records.auto.columns import PageList, propose_columns
from webquery.records.auto.query_text import range_text
from webquery.records.spec import RecordSpec
from webquery.selectors.selector import compile_selector
from webquery.settings.fields import Settings
from webquery.sql_quoting import quote_string


def record_query(
    target: MashupTarget,
    area: str,
    page: Page,
    keyword: str,
    items: list[Element],
    settings: Settings,
) -> str:
    """The query reads all pages. Where the target has an input, it takes `$keyword`."""
    columns = propose_columns([PageList(page, [[item] for item in items])], settings)
    proposed = [*(() if is_path(area) else [area]), list_selector(items)]
    if target.input_type == "InputBox":
        proposed = [*_within_their_box(proposed[0], items, keyword), *proposed]
    fitting = (s for s in proposed if compile_selector(s, settings=settings).select(page) == items)
    spec = RecordSpec(matches=next(fitting, proposed[-1]), columns=tuple(columns))
    start = quote_string(target.start_page or page.url)
    return (
        f"SELECT r.*\nFROM Document p SUCH THAT {start}{_input_step(target, settings)} [next]* p,\n"
        f"{range_text('r', 'p', spec)}\n"
    )


def _within_their_box(selector: str, items: list[Element], keyword: str) -> list[str]:
    """Tie a selector to the results' box, as a page with no hits may list like items elsewhere."""
    box = common_ancestor([lineage(record_of(item))[-2:][0] for item in items])
    named = (
        step.css
        for each in lineage(box)[:0:-1]
        for step in shared_steps([each], keyword)
        if step.cost <= NAMING and not step.css.isalnum()
    )
    head = next(named, None)
    return [f"{head} {selector}"] if head and "," not in selector else []


def _input_step(target: MashupTarget, settings: Settings) -> str:
    if target.input_type is None:
        return ""
    step = "SUBMIT($keyword)" if target.input_type == "InputBox" else "CHOOSE($keyword)"
    if target.input_area is not None:
        within = target.input_area.path
        step += f" WITHIN {quote_string(area_as_css(within, settings) or within)}"
    return f"\n  {step}"
