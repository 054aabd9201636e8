"""One query on one page: what `web.select` and `webquery select` give."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args, overload

from turbohtml import Document, Element, Node

from webquery.documents.formats.json import tree as json_tree
from webquery.documents.formats.xml import names
from webquery.documents.page import Page
from webquery.documents.unified import findings, to_xml
from webquery.errors import QueryError, UsageError
from webquery.report.entries import Gap
from webquery.report.ledger import Ledger
from webquery.report.report import Report
from webquery.selectors import xpath
from webquery.selectors.items import Item, item_text
from webquery.selectors.saxon import SaxonError
from webquery.selectors.selector import (
    Selector,
    check_text,
    compile_selector,
    no_language_error,
    seems_meant_as_uql,
    tree_of,
)
from webquery.settings.fields import Settings

Language = Literal["uql", "xpath", "xquery"]

_TITLES = {"uql": "UQL", "xpath": "XPath 3.1", "xquery": "XQuery 3.1"}
_PREFIX = re.compile(r"|(?!xml(?:ns)?$)[^\W\d][\w.-]*")
_LINE_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\s*")
_ROW_IN_TABLE = re.compile(r"\btable[^\s/>]{0,80}\s*[/>]\s*tr\b")
_SHOWN = 5


class Selection(Sequence[Any]):
    """The items that a query selected, each as a JSON value. An HTML element is its text."""

    def __init__(
        self, items: list[Item], *, language: Language, report: Report, is_html: bool
    ) -> None:
        self.language = language
        self.report = report
        self._items = items
        self._is_html = is_html

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self._value(item) for item in self._items[index]]
        return self._value(self._items[index])

    def __repr__(self) -> str:
        more = f" and {len(self) - _SHOWN:,} more" if len(self) > _SHOWN else ""
        return f"<Selection {self[:_SHOWN]!r}{more}>"

    def to_json(self) -> str:
        """Give an array with one item a line. A JSON source's numbers keep their spelling."""
        lines = ",\n  ".join(map(self._json, self._items))
        return f"[\n  {lines}\n]\n" if lines else "[]\n"

    def to_text(self) -> str:
        """Give one item's text a line; a line break within it becomes a space."""
        return "".join(f"{_one_line(item_text(item))}\n" for item in self._items)

    def to_xml(self, *, wrap: bool = True) -> str:
        """Give the items one after the other, within UniQue's `<response>` unless told not to."""
        lines = "".join(
            f"{to_xml(item) if isinstance(item, Node) else names.content(item_text(item))}\n"
            for item in self._items
        )
        return f"<response>\n{lines}</response>\n" if wrap else lines

    def _structured(self, item: Item) -> Element | None:
        """Give the element whose structure is the item's value, if its text is not."""
        element = item.root if isinstance(item, Document) else item
        if not isinstance(element, Element) or (self._is_html and element.closest("html")):
            return None
        return element

    def _value(self, item: Item) -> Any:
        if element := self._structured(item):
            return json_tree.json_value(element)
        return item_text(item) if isinstance(item, Node) else item

    def _json(self, item: Item) -> str:
        if element := self._structured(item):
            return json_tree.json_text(element)
        return json.dumps(self._value(item), ensure_ascii=False)


def select(
    page: Page,
    query: str,
    *,
    language: str | None = None,
    namespaces: Mapping[str, str] | None = None,
    settings: Settings,
    ledger: Ledger | None = None,
) -> Selection:
    """Run a query as UQL, else XPath, else XQuery. `ledger` is the one that loaded the page."""
    ledger = ledger or Ledger()
    namespaces = _checked(namespaces or {})
    compiled = _as_selector(query, language, namespaces, settings)
    used_language: Language
    if isinstance(compiled, Selector):
        used_language, uql_error, items = (
            compiled.language,
            compiled.uql_error,
            compiled.select(page),
        )
    else:
        used_language, uql_error, items = (
            "xquery",
            None,
            _xquery(page, query, namespaces, settings, compiled),
        )
    ledger.add(f"the query ran as {_TITLES[used_language]}")
    for finding in findings(page):
        ledger.add(finding)
    if not items:
        ledger.add(
            Gap("no-records", page.url, _no_match_detail(page, query, uql_error), code="no-match")
        )
    if page.model == "json":
        items = [i for i in items if not (isinstance(i, Element) and _is_empty_array(i))]
    ledger.rows = len(items)
    return Selection(
        items, language=used_language, report=ledger.report(), is_html=page.model == "html"
    )


def explain(
    page: Page,
    query: str,
    *,
    language: str | None = None,
    namespaces: Mapping[str, str] | None = None,
    settings: Settings,
) -> str:
    """Give the XPath that a selector equals on this page. XPath equals itself."""
    compiled = _as_selector(query, language, _checked(namespaces or {}), settings)
    if isinstance(compiled, Selector):
        return compiled.as_xpath(page)
    if compiled and seems_meant_as_uql(compiled):
        raise compiled
    raise UsageError(
        "only a selector equals an XPath, and this query is XQuery or is wrong",
        remedy="run it without --explain",
    )


def _as_selector(
    query: str, language: str | None, namespaces: Mapping[str, str], settings: Settings
) -> Selector | QueryError | None:
    """Compile the query as UQL or XPath.

    If it has to run as XQuery, give the error that it had as UQL, or None if UQL was not tried.
    """
    check_text(query, settings)
    match language and language.lower():
        case "xquery":
            return None
        case "uql" | "xpath" | None as chosen:
            try:
                return compile_selector(
                    query, language=chosen, namespaces=namespaces, settings=settings
                )
            except QueryError as error:
                if isinstance(error.__cause__, QueryError):
                    return error.__cause__
                raise
    raise UsageError(
        f"{language!r} is no query language", remedy=f"choose {', '.join(get_args(Language))}"
    )


def _xquery(
    page: Page,
    query: str,
    namespaces: Mapping[str, str],
    settings: Settings,
    uql_error: QueryError | None,
) -> list[Item]:
    tree = tree_of(page)
    declared = dict(tree.namespaces)
    # A default namespace also lands on the elements that a query makes, so a query that has
    # its own way to name the document's elements gets none.
    default = declared.get("")
    if default and ("*:" in query or default in query or default in namespaces.values()):
        del declared[""]
    try:
        return xpath.run_xquery(query, tree, {**declared, **namespaces}, settings)
    except SaxonError as error:
        if uql_error and error.is_static:
            raise no_language_error(
                uql_error, xpath.query_error(error, "", query), "XPath or XQuery"
            ) from None
        raise xpath.query_error(error, "the XQuery failed", query) from None


def _checked(namespaces: Mapping[str, str]) -> Mapping[str, str]:
    for prefix, uri in namespaces.items():
        is_text = isinstance(prefix, str) and isinstance(uri, str) and uri.isprintable()
        if not is_text or not _PREFIX.fullmatch(prefix) or (prefix and not uri):
            raise UsageError(
                f"{prefix!r} cannot be declared as the prefix of the namespace {uri!r}",
                remedy="give a name and a URI, as in dc=http://purl.org/dc/elements/1.1/",
            )
    return namespaces


def _is_empty_array(element: Element) -> bool:
    """Tell whether an element only marks a member whose value is `[]`, and so is no item."""
    return isinstance(element.parent, Element) and json_tree.is_empty_array(element)


def _no_match_detail(page: Page, query: str, uql_error: QueryError | None) -> str:
    detail = f"the query matched nothing in this {page.format.upper()}"
    if uql_error and seems_meant_as_uql(uql_error):
        advice = f" ({uql_error.remedy})" if uql_error.remedy else ""
        return f"{detail}; it ran as XPath, because as CSS: {uql_error.cause}{advice}"
    if page.model in ("json", "csv"):
        return f"{detail}; `webquery convert --to xml` shows the names of its elements"
    if page.model == "html" and _ROW_IN_TABLE.search(query):
        return f"{detail}; as in a browser, a table's rows are inside a <tbody>, written or not"
    return detail


def _one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text).strip(" \t")
