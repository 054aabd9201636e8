"""How an element is shown, by its inline style, its page's `<style>` rules and its class names."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple
from weakref import WeakValueDictionary

from turbohtml import Document, Element

from webquery.documents.visible.unreadable import is_unreadable, unreadable_classes
from webquery.lazy import cached_property

Look = Literal["hidden", "spoken", "struck", "raised", "block"]
"""`spoken` is moved out of sight, and left for screen readers."""

_DECLARATIONS: dict[Look, re.Pattern[str]] = {
    "hidden": re.compile(r"display\s*:\s*none|visibility(?<!-.{10})\s*:\s*(?:hidden|collapse)"),
    "spoken": re.compile(
        r"clip\s*:\s*rect\(\s*[01](?:px)?[ ,]+[01](?:px)?[ ,]|clip-path\s*:\s*inset\((?:50|100)%"
        r"|left\s*:\s*-\d{4,}"
    ),
    "struck": re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,60}line-through"),
    "raised": re.compile(r"vertical-align\s*:\s*super"),
    "block": re.compile(r"display\s*:\s*(?:block|flex|grid|list-item|table)(?![\w-])"),
}
# The names that the common CSS frameworks and publishing systems give these looks.
_CLASS_NAMES: dict[Look, re.Pattern[str]] = {
    "hidden": re.compile(
        r"hidden|hide|invisible|d-none|(?:is|u|uk|ng|tw)-hid(?:den|e)|display-?none|sortkey"
        r"|d-(?:sm|md|lg)-none|(?:sm|md|lg):hidden|hidden-(?:lg|desktop|(?:sm|md)-up)"
        r"|visible-(?:xs|phone|print)(?:-[a-z-]+)?|mobile-only|show-for-small-only|print-?only"
        r"|(?:tablesaw|ui-table)-cell-label|material-(?:icons|symbols)(?:-[a-z]+)?"
    ),
    "spoken": re.compile(
        r"(?:.*[-_])?(?:sr-?only|visually[-_]?hidden|screen[-_]?reader(?:[-_]?(?:text|only))?"
        r"|off-?screen|assistive-?text|a11y-(?:hidden|only|text)|hidden-(?:accessible|visually))"
        r"(?:[-_]+focusable)?|show-for-sr|element-invisible|elementor-screen-only|accesshide"
    ),
    "struck": re.compile(r"(?:.*[-_])?(?:line-?through|strike(?:d|-?through|-?out)?)"),
    "raised": re.compile(r"(?:.*[-_])?superscript|align-super"),
    "block": re.compile(r"d-block"),
}
_MAY_TELL = re.compile(
    r"hid|visib|none|only|sr\b|screen|sortk|cell-l|material|assist|a11y|through|strike|super|d-bl"
)
"""A part of each of those names, which is much quicker to look for."""
_SHOWN_ON_DESKTOP = re.compile(
    r"(?:^| )(?:d-(?:sm|md|lg|x+l)-(?!none)|\w+:(?:block|inline|flex|grid|table|not-sr-only)"
    r"|visible-(?:md|lg))"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_ONE_CLASS = re.compile(r",\s*(?:span|div|td|th)?\.([\w-]+)\s*(?=,)")
_CLASS = re.compile(r"\.([\w-]+)")
_SHOWING = re.compile(r"display\s*:\s*+(?!none)|visibility\s*:\s*visible")

_BY_TREE: "WeakValueDictionary[Document, Styles]" = WeakValueDictionary()


class _Sheet(NamedTuple):
    looks: dict[str, Look]
    """The look of each class that has a rule to itself."""
    showing: str
    """The selectors of the rules that show something, as one list."""


class Styles:
    """The looks that a page gives to class names. While it lives, `styles_of` finds it."""

    def __init__(self, tree: Document | None = None, *, is_strict: bool = False) -> None:
        self.is_strict = is_strict
        """Whatever is hidden is left out, even a tab or a menu that a click would show."""
        self._tree = tree
        self._known: dict[str | None, Look | None] = {}
        if tree is not None:
            _BY_TREE[tree] = self

    def look(self, element: Element) -> Look | None:
        """Tell how an element differs from plain text, if it does."""
        classes, style = element.attr("class"), element.attr("style")
        if self.is_strict and self._is_unreadable(element, classes or "", style or ""):
            return "hidden"
        if style or self._tree is None:
            return self._look(classes, style)
        try:
            return self._known[classes]
        except KeyError:
            return self._known.setdefault(classes, self._look(classes, None))

    def _look(self, classes: str | None, style: str | None) -> Look | None:
        if style and (stated := _declared_look(style)):
            return stated
        if not classes:
            return None
        look = _named_look(classes)
        looks = self._class_looks
        if look is None and looks and not looks.keys().isdisjoint(names := classes.split()):
            look = next(looks[name] for name in names if name in looks)
        if look == "hidden" and (
            _SHOWING.search(style or "")
            or _SHOWN_ON_DESKTOP.search(classes)
            or any(map(self._is_shown, classes.split()))
        ):
            return None
        return look

    def _is_unreadable(self, element: Element, classes: str, style: str) -> bool:
        is_styled = is_unreadable(style) or not self._unreadable_classes.isdisjoint(classes.split())
        # A part with a style of its own may undo it, as in a row of boxes under `font-size: 0`.
        return is_styled and element.select_one("[class], [style]") is None

    @cached_property
    def _unreadable_classes(self) -> frozenset[str]:
        return frozenset() if self._tree is None else unreadable_classes(self._tree)

    def _is_shown(self, name: str) -> bool:
        """Tell whether any rule shows the elements of a class."""
        return any(name in _shown_classes(s.showing) for s in self._sheets if name in s.showing)

    @cached_property
    def _class_looks(self) -> dict[str, Look]:
        looks: dict[str, Look] = {}
        for sheet in self._sheets:
            looks |= sheet.looks
        return looks

    @cached_property
    def _sheets(self) -> list[_Sheet]:
        return [
            _read_sheet(sheet.text)
            for sheet in (self._tree.find_all("style") if self._tree is not None else [])
            if sheet.attr("media") in (None, "", "all", "screen")
            and sheet.closest("noscript, template") is None
        ]


_NO_RULES = Styles()


def styles_of(node: Element | Document) -> Styles:
    """Give the styles of a node's page. A copy has no page, and so only the common class names."""
    root = node.closest(":root") if isinstance(node, Element) else node.root
    tree = root.parent if root is not None else None
    return _BY_TREE.get(tree, _NO_RULES) if isinstance(tree, Document) else _NO_RULES


def _may_tell(css: str) -> bool:
    return (
        "display" in css
        or "visibility" in css
        or "clip" in css
        or "line-through" in css
        or "super" in css
        or "-999" in css
        or "-1000" in css
    )


@lru_cache(maxsize=1024)
def _declared_look(declarations: str) -> Look | None:
    lower = declarations.lower()
    if not _may_tell(lower):
        return None
    return next((look for look, form in _DECLARATIONS.items() if form.search(lower)), None)


@lru_cache(maxsize=4096)
def _named_look(classes: str) -> Look | None:
    if not _MAY_TELL.search(classes.lower()) or "not-sr-only" in classes:
        return None
    return next(filter(None, map(_look_of_name, classes.lower().split())), None)


@lru_cache(maxsize=8192)
def _look_of_name(name: str) -> Look | None:
    if len(name) > 60 or not _MAY_TELL.search(name):
        return None
    return next((look for look, form in _CLASS_NAMES.items() if form.fullmatch(name)), None)


@lru_cache(maxsize=16)
def _read_sheet(css: str) -> _Sheet:
    """Read a style sheet.

    Other selectors and the rules under `@media` depend on more than the name, and hide nothing.
    """
    looks: dict[str, Look] = {}
    showing = []
    depth = 0
    for rule in (_COMMENT.sub("", css) if "/*" in css else css).split("}"):
        if (opened := rule.count("{")) != 1:
            depth = max(depth + opened - 1, 0)
        if _may_tell(rule):
            prelude, _, declarations = rule.rpartition("{")
            selectors = prelude.rpartition("{")[2].rpartition(";")[2]
            if _SHOWING.search(declarations):
                showing.append(selectors)
            alone = [] if depth else _ONE_CLASS.findall(f",{selectors},")
            if alone and (look := _declared_look(declarations)):
                looks |= dict.fromkeys(alone, look)
    return _Sheet(looks, ",".join(showing))


@lru_cache(maxsize=16)
def _shown_classes(selectors: str) -> frozenset[str]:
    subjects = [each.rpartition(" ")[2] for each in selectors.split(",")]
    return frozenset(_CLASS.findall(" ".join(subjects)))
