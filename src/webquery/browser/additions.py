"""Cut from a listing that has grown the items that it showed before, so that none counts twice."""

from collections import Counter
from difflib import SequenceMatcher

import turbohtml
from turbohtml import Element

_CONTEXT = "h1, h2, h3, h4, h5, h6, thead, td, th, form, script, style, tr:not(:has(td))"

Content = tuple[str, tuple[str, ...], tuple[str | None, ...]]


def additions(before: str, after: str) -> str | None:
    """Give `after` without the items that `before` had, or None where no list has new items.

    Where new items took the place of the old ones, as under a "next" button, nothing is cut.
    """
    page = turbohtml.parse(after)
    old, new = turbohtml.parse(before).find("body"), page.find("body")
    if old is None or new is None:
        return None
    # A clock, or a button that now reads "No more", is a change too, but of no repeated element.
    shown = Counter(_kind(element) for element in old.iter_elements())
    known = {_content(element) for element in old.iter_elements()}
    fresh = [e for e in new.iter_elements() if _content(e) not in known and not _is_blank(e)]
    holders = {element.parent for element in fresh}
    if _prune(old, new):
        return page.html
    now = Counter(_kind(element) for element in new.iter_elements())
    leaves = [element for element in fresh if element not in holders]
    items = [e for e in leaves if max(shown[_kind(e)], now[_kind(e)]) > 1]
    return after if items or len(leaves) > 1 else None


def _prune(old: Element, new: Element) -> bool:
    """Remove old items beneath `new`, and tell whether any list there has grown."""
    olds, news = _children(old), _children(new)
    matcher = SequenceMatcher(None, list(map(_content, olds)), list(map(_content, news)))
    kept: list[Element] = []
    changed: list[tuple[Element, Element]] = []
    added: list[Element] = []
    for operation, old_start, old_end, start, end in matcher.get_opcodes():
        if operation == "equal":
            kept += news[start:end]
            continue
        partners: dict[tuple[str, str], list[Element]] = {}
        for element in reversed(olds[old_start:old_end]):
            partners.setdefault(_signature(element), []).append(element)
        for element in news[start:end]:
            if waiting := partners.get(_signature(element)):
                changed.append((waiting.pop(), element))
            elif not _is_blank(element):
                added.append(element)

    alike = Counter(map(_signature, olds))
    grown = [
        now
        for then, now in changed
        # One of several items that now reads otherwise is a new item, not a list that grew.
        if (alike[_signature(then)] == 1 or _extends(then, now)) and _prune(then, now)
    ]
    old_kinds = {kind for element in kept for kind in _kinds(element)}
    lengthened = {e.tag for e in added if _kinds(e) & old_kinds}
    # Items may come in groups or columns, of which only some get more.
    groups = {kind for element in grown for kind in _kinds(element) if kind[1]}
    stale = [
        element
        for element in kept
        if (element.tag in lengthened or _kinds(element) & groups) and not element.matches(_CONTEXT)
    ]
    for element in stale:
        element.extract()
    return bool(grown or stale)


def _children(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]


def _content(element: Element) -> Content:
    """What an item says. Its classes and pictures may change as it is scrolled past."""
    texts = tuple(element.stripped_strings)
    linked = element.iter_elements("a" if texts else ("a", "img"), include_self=True)
    return (
        element.tag,
        texts,
        tuple(e.attr("href") or e.attr("alt") or e.attr("src") for e in linked),
    )


def _is_blank(element: Element) -> bool:
    return not any(_content(element)[1:]) or element.tag in ("script", "style")


def _extends(old: Element, new: Element) -> bool:
    texts = _content(old)[1]
    return len(texts) > 1 and _content(new)[1][: len(texts)] == texts


def _kinds(element: Element) -> set[tuple[str, str]]:
    return {(element.tag, name) for name in (element.attr("class") or "").split() or [""]}


def _signature(element: Element) -> tuple[str, str]:
    classes = (element.attr("class") or "").split()
    return element.tag, element.attr("id") or (classes[0] if classes else "")


def _kind(element: Element) -> tuple[str, ...]:
    classes = (element.attr("class") or "").split()
    parent = element.parent
    return parent.tag if isinstance(parent, Element) else "", element.tag, *classes[:1]
