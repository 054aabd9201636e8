"""Reads the labels that pages put before values, such as the `Author:` of `Author: Ann`."""

import re
from itertools import islice

from turbohtml import Element, Text

from webquery.documents.text import visible_text
from webquery.locate.class_names import words_of

_LABEL = re.compile(r"[\W_]*+([^\W\d][^:：\n]{0,39}?)\s*([:：]?)\s*")
_PREFIX = re.compile(r"([^\W\d][^:：\d]{0,29}?) ?(?:: |：)\S")
_PAIRS = {("th", "td"), ("dt", "dd")}
_LABEL_WORDS = frozenset({"label", "key", "term", "caption"})


def label_before(element: Element) -> Element | None:
    """Give the sibling that names this element's value, by its tag, its class or a colon."""
    before = _previous(element)
    if not isinstance(before, Element) or not (found := _LABEL.fullmatch(_short_text(before))):
        return None
    if _is_title(before) or (before.tag == "th" and _heads_row(before, element)):
        return None
    classes = [words_of(each.attr("class") or "") for each in (before, element)]
    is_named = not _LABEL_WORDS.isdisjoint(classes[0]) and _LABEL_WORDS.isdisjoint(classes[1])
    # A class `label` also marks badges, which stand among others of their kind.
    is_named = (
        is_named and _previous(before) is None and not any(map(_shows, element.next_siblings))
    )
    is_first_of_two = before.tag == "td" and element.matches("td:nth-child(2):last-child")
    is_bold = is_first_of_two and before.select_one("b, strong") is not None
    is_label = (before.tag, element.tag) in _PAIRS or found[2] or is_named or is_bold
    return before if is_label else None


def plain_label_before(cell: Element) -> Element | None:
    """Give the unmarked first of two cells, which is a label if other records have it too."""
    before = _previous(cell) if cell.matches("td + td:nth-child(2):last-child") else None
    if not isinstance(before, Element) or before.find("a") is not None:
        return None
    return before if _LABEL.fullmatch(_short_text(before)) else None


def label_within(element: Element) -> Element | None:
    """Give the label that begins an element whose own text is the value: `<b>Size:</b> 4`."""
    first = next(filter(_shows, element.children), None)
    if not isinstance(first, Element) or not (found := _LABEL.fullmatch(_short_text(first))):
        return None
    texts = [node.data for node in element.children if isinstance(node, Text) and _shows(node)]
    return first if found[2] and len(texts) == 1 and re.search(r"\w", texts[0]) else None


def label_prefix(element: Element) -> str:
    """Give the label with which an element's own text begins: `Size: 4`."""
    first = next(filter(_shows, element.children), None)
    found = isinstance(first, Text) and _PREFIX.match(" ".join(first.data[:200].split()))
    return found[1] if found and len(found[1].split()) < 4 else ""


def words_before(element: Element) -> str:
    """Give the few words of running text just before an element, such as `opened by`."""
    before = _previous(element)
    found = isinstance(before, Text) and _LABEL.fullmatch(" ".join(before.data.split()))
    return found[1] if found else ""


def label_text(label: Element) -> str:
    return label_prefix(label) or visible_text(label).strip(" \xa0:：")


def _heads_row(head: Element, cell: Element) -> bool:
    """Tell the linked name of a row of several values from the label of one."""
    after = next(filter(_shows, cell.next_siblings), None)
    return isinstance(after, Element) and after.tag == "td" and head.find("a") is not None


def _is_title(term: Element) -> bool:
    """Tell a term that links to a page, and that is its record's only one, from a field's name."""
    if term.tag != "dt" or term.select_one("a[href]") is None or term.text.strip().endswith(":"):
        return False
    siblings = (*islice(term.previous_siblings, 20), *islice(term.next_siblings, 20))
    return not any(isinstance(each, Element) and each.tag == "dt" for each in siblings)


def _previous(element: Element) -> object:
    return next(filter(_shows, element.previous_siblings), None)


def _shows(node: object) -> bool:
    return isinstance(node, Element) or (type(node) is Text and not node.data.isspace())


def _short_text(element: Element) -> str:
    return " ".join(element.text[:300].split())
