"""Cut from a listing that has grown the items that it showed before, so that none counts twice."""

from collections import Counter
from collections.abc import Hashable
from difflib import SequenceMatcher

import turbohtml
from turbohtml import Element, Text

_CONTEXT = "h1, h2, h3, h4, h5, h6, thead, td, th, form, script, style, tr:not(:has(td))"

Content = tuple[str, tuple[str, ...], tuple[str | None, ...]]


def additions(before: str, after: str) -> str | None:
    """Give `after` without the items that `before` had, or None where no list has grown."""
    page = turbohtml.parse(after)
    old, new = turbohtml.parse(before).find("body"), page.find("body")
    return page.html if old is not None and new is not None and _prune(old, new) else None


def is_replaced(before: str, after: str) -> bool:
    """Tell whether new items took the place of the old ones, as under a "next" button.

    A clock, or a button that now reads "No more", is too small a change.
    """
    old, new = _texts(before), _texts(after)
    for kind, texts in new.items():
        earlier = old.get(kind, Counter())
        if (
            2 * (texts - earlier).total() > texts.total()
            and max(texts.total(), earlier.total()) > 1
        ):
            return True
    # A page of one item repeats nothing, but much of its text goes.
    gone = (text for kind, texts in old.items() for text in texts - new.get(kind, Counter()))
    whole = sum(len(text) * count for texts in old.values() for text, count in texts.items())
    return 3 * sum(map(len, gone)) > whole and any(
        new[kind] - old.get(kind, Counter()) for kind in new
    )


def _texts(html: str) -> dict[Hashable, Counter[str]]:
    """Give what a page says, apart from its buttons, by the kind of element that says it."""
    found: dict[Hashable, Counter[str]] = {}
    for element in turbohtml.parse(html).select("body :not(script, style, button, button *)"):
        own = [child.data for child in element.children if isinstance(child, Text)]
        if text := "".join(own).strip() or (element.tag == "img" and element.attr("src")):
            parent = element.parent
            kind = (
                parent.tag if isinstance(parent, Element) else "",
                element.tag,
                element.attr("class"),
            )
            found.setdefault(kind, Counter())[text] += 1
    return found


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


def _kinds(element: Element) -> set[tuple[str, ...]]:
    """What an element shares with its like: a class or, lacking one, how it begins."""
    if classes := (element.attr("class") or "").split():
        return {(element.tag, name) for name in classes}
    if element.tag in ("li", "tr", "article"):
        return {(element.tag, "")}
    return {(element.tag, "", *(child.tag for child in _children(element)[:1]))}


def _signature(element: Element) -> tuple[str, str]:
    classes = (element.attr("class") or "").split()
    return element.tag, element.attr("id") or (classes[0] if classes else "")
