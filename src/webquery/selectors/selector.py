"""A compiled selector: UQL or, where the text is not UQL, XPath 3.1."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

from turbohtml import Node

from webquery.documents.page import Page
from webquery.errors import LimitError, QueryError
from webquery.selectors import xpath
from webquery.selectors.items import Item, item_text
from webquery.selectors.parts import Finder, attribute_value, finder
from webquery.selectors.saxon import SaxonError
from webquery.selectors.syntax import AttributeValue, Uql
from webquery.selectors.translation import Translation
from webquery.selectors.tree import Tree
from webquery.selectors.uql import parse_uql
from webquery.settings.fields import Settings

__all__ = ["Item", "Selector", "compile_selector", "item_text"]

_DEFAULTS = Settings()
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_UNION = re.compile(r"\s*[\w.-]+\|[\w.-]+\s*")
# XPath would read `ul > li[1]` as a comparison, and answer false.
_MEANT_AS_CSS = re.compile(r"\s*[^\W\d][\w.-]*\s*>\s*[^\W\d][\w.-]*\[")
_MARK_OF_XPATH = re.compile(r"^[\s.(]*[/@]|^\s*[\w-]+[(/]|\[\s*@|\$\w")
_NO_NAMESPACE_HERE = "urn:webquery:undeclared"
_trees: WeakKeyDictionary[Page, Tree] = WeakKeyDictionary()


def tree_of(page: Page) -> Tree:
    if page not in _trees:
        _trees[page] = Tree(page.tree, page.model or "")
    return _trees[page]


@dataclass(frozen=True, eq=False, kw_only=True)
class Selector:
    """A compiled UQL or XPath selector, which can run on any number of pages."""

    text: str
    relative: bool
    namespaces: Mapping[str, str]
    settings: Settings
    uql: Uql | None = None
    uql_error: QueryError | None = None
    """Why a selector of no stated language runs as XPath."""
    open_prefixes: Sequence[str] = ()
    """The namespace prefixes that each page has to declare."""
    _finders: WeakKeyDictionary[Page, Finder] = field(default_factory=WeakKeyDictionary)

    @property
    def language(self) -> Literal["uql", "xpath"]:
        return "uql" if self.uql else "xpath"

    def select(self, page: Page, context: Node | None = None) -> list[Item]:
        """Give the matches from an element of `page.tree`, or in the whole page."""
        return self.select_each(page, [page.tree if context is None else context])[0]

    def select_each(self, page: Page, contexts: Sequence[Node]) -> list[list[Item]]:
        """Give the matches from each context, with at most one round trip to Saxon."""
        if not contexts:
            return []
        if self._is_union_on(page):
            union = compile_selector(
                self.text, relative=True, language="xpath", settings=self.settings
            )
            return union.select_each(page, contexts)
        if self.uql is None or self.uql.has_xpath:
            return self._on_saxon(page, contexts)
        find = self._finders.get(page)
        if find is None:
            find = finder(self.uql, tree_of(page), self._declared(page), relative=self.relative)
            self._finders[page] = find
        return find(page, contexts)

    def as_xpath(self, page: Page) -> str:
        """Give the XPath that selects the same in this page."""
        self._declared(page)
        return "".join(self._expression(page.model or ""))

    def _is_union_on(self, page: Page) -> bool:
        """A column's `title|name` is XPath, unless the page has a prefix `title`."""
        if not (self.relative and self.open_prefixes and _UNION.fullmatch(self.text)):
            return False
        return self.open_prefixes[0] not in tree_of(page).namespaces

    def _declared(self, page: Page) -> dict[str, str]:
        tree = tree_of(page)
        if self.uql and not self.uql.has_xpath and not self.open_prefixes:
            return dict(self.namespaces)
        declared = {**tree.namespaces, **self.namespaces}
        for prefix in self.open_prefixes:
            # One feed of many may lack a column's `dc|creator`: a missing value, and no error.
            if prefix not in declared and not (self.relative and tree.is_xml):
                raise self._undeclared(prefix)
            declared.setdefault(prefix, _NO_NAMESPACE_HERE)
        return declared

    def _undeclared(self, prefix: str) -> QueryError:
        error = QueryError(
            f"the namespace prefix {prefix} is not declared",
            remedy=xpath.prefix_remedy(prefix),
            span=dict(self.uql.prefixes).get(prefix) if self.uql else None,
            text=self.text,
            code="bad-selector",
        )
        return no_language_error(self.uql_error, error, "XPath") if self.uql_error else error

    def _expression(self, format: str) -> tuple[str, str]:
        if self.uql is None:
            return "", self.text
        translation = Translation(self.uql, format, relative=self.relative)
        return translation.bindings, translation.path

    def _on_saxon(self, page: Page, contexts: Sequence[Node]) -> list[list[Item]]:
        branches = self.uql.branches if self.uql else ()
        by_attr = {b.part.name.local for b in branches if isinstance(b.part, AttributeValue)}
        bindings, path = self._expression(page.model or "")
        try:
            return xpath.run_xpath(
                path,
                tree_of(page),
                contexts,
                self._declared(page),
                self.settings,
                bindings=bindings,
                attribute_value=lambda name, value: (
                    attribute_value(page, name, value) if name in by_attr else value
                ),
            )
        except SaxonError as error:
            raise xpath.query_error(error, "the XPath failed", self.text) from None


def compile_selector(
    text: str,
    *,
    relative: bool = False,
    language: Literal["uql", "xpath"] | None = None,
    namespaces: Mapping[str, str] | None = None,
    settings: Settings = _DEFAULTS,
) -> Selector:
    """Compile a selector, or raise QueryError. A relative one is that of a record's column.

    Where the text is neither UQL nor XPath, the error's `__cause__` is its error as UQL.
    """
    check_text(text, settings)
    return _compiled(text, relative, language, tuple((namespaces or {}).items()), settings)


def check_text(text: str, settings: Settings) -> None:
    """Refuse text that is too long, empty or not Unicode, whatever its language."""
    if len(text) > settings.max_query:
        raise LimitError(
            f"the selector is longer than {settings.max_query:,} characters",
            remedy="shorten it, or raise max_query (--max-query)",
            code="max-query",
            setting="max_query",
        )
    if not text.strip():
        raise QueryError(
            "the selector is empty", remedy="write one such as h1 or //h1", code="bad-selector"
        )
    if _UNWRITABLE.search(text):
        raise QueryError(
            "the selector holds a null character, or bytes that are no text",
            remedy="write it in UTF-8",
            code="bad-selector",
        )


def seems_meant_as_uql(uql_error: QueryError) -> bool:
    text = uql_error.text or ""
    got_far = uql_error.span is not None and uql_error.span.start > 0
    return ":xpath(" in text or (got_far and not _MARK_OF_XPATH.search(text))


def no_language_error(uql_error: QueryError, other: QueryError, language: str) -> QueryError:
    """Make the error for a selector that is valid in neither language.

    It shows both causes, and points at the one in the language that was more likely meant.
    """
    likely = uql_error if seems_meant_as_uql(uql_error) else other
    return QueryError(
        f"the selector is valid in no language\n"
        f"  as CSS: {uql_error.cause}\n  as {language}: {other.cause}",
        remedy=likely.remedy,
        span=likely.span,
        text=uql_error.text,
        code="bad-selector",
    )


@lru_cache(maxsize=512)
def _compiled(
    text: str,
    relative: bool,
    language: str | None,
    prefixes: tuple[tuple[str, str], ...],
    settings: Settings,
) -> Selector:
    namespaces = dict(prefixes)
    uql = uql_error = None
    if language != "xpath":
        try:
            uql = parse_uql(text, relative=relative, max_nesting=settings.max_nesting)
        except QueryError as error:
            if language == "uql" or _MEANT_AS_CSS.match(text):
                raise
            uql_error = error.with_traceback(None)
    if uql and not uql.has_xpath:
        open_prefixes = [prefix for prefix, _ in uql.prefixes if prefix not in namespaces]
    else:
        translation = uql and Translation(uql, "xml", relative=True)
        try:
            open_prefixes = xpath.check_xpath(
                translation.path if translation else text,
                translation.bindings if translation else "",
                namespaces,
                settings,
            )
        except SaxonError as error:
            if uql_error:
                raise no_language_error(
                    uql_error, xpath.query_error(error, "", text), "XPath"
                ) from uql_error
            raise xpath.query_error(error, "the XPath is wrong", text) from None
    return Selector(
        text=text,
        relative=relative,
        namespaces=namespaces,
        settings=settings,
        uql=uql,
        uql_error=uql_error,
        open_prefixes=open_prefixes,
    )
