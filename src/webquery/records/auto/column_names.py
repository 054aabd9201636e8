"""Names a column from its label, its microdata, its classes or else the kind of its values."""

import re
from collections.abc import Iterator

from turbohtml import Element

from webquery.locate.class_names import RECORD_WORDS, words_of
from webquery.records.auto.candidates import ColumnCandidate, names_of
from webquery.records.auto.column_types import is_money, looks_like_dates, unit_of
from webquery.records.auto.roles import is_former

_EMPTY_WORDS = RECORD_WORDS - {"comment", "review", "topic", "thread"} | frozenset(
    """wrapper wrap inner outer container box block main left right top bottom text txt link list
    meta info data field fields value cell col column views header footer body content contents
    inline small large trailing leading details detail span div icon btn button element node search
    font light lbl sub the muted links markdown prose rendered
    ellipsis middle holder section area group grid flex""".split()
)
_AGE = re.compile(r"\w+ \w+(?:, \w+ \w+)? ago")
_OF_PROSE = re.compile(
    "summary|excerpt|snippet|desc|abstract|message|comment|teaser|quote|note|review|bio|intro|lead"
)
_BY_TAG = {"address": "address", "cite": "source", "blockquote": "quote"}
_SMALL_WORDS = frozenset({"by", "in", "on", "at", "from", "and", "of", "to", "for", "with"})


def identifier(label: str) -> str:
    """Spell a label as a column's name: `Unit price (€)` is `unit_price`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|\[\w{1,3}\]", " ", label)
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()[:40].rstrip("_")


def name_for(candidate: ColumnCandidate) -> str:
    if candidate.role:
        return candidate.role
    if candidate.field.kind == "link":
        return "_".join(filter(None, [_short(candidate.field.first.text), "url"]))
    if is_money(candidate.texts) and is_former(candidate):
        return "old_price"
    return next(filter(None, _names(candidate)))


def _names(candidate: ColumnCandidate) -> Iterator[str]:
    """Yield names from the best source to the worst. Any but the last may be empty."""
    label, element = candidate.field.label, candidate.field.first
    if candidate.field.labels or candidate.field.kind == "attribute":
        yield identifier(label)
    yield identifier(element.attr("itemprop") or element.attr("data-label") or "")
    if all(_AGE.fullmatch(text) for text in candidate.texts):
        yield _from_classes(element, candidate) or "age"
    if len(unit := identifier(unit_of(candidate.texts))) > 2:
        yield unit
    yield "description" if element.tag == "dd" and candidate.field.sibling else ""
    if candidate.field.is_list and not {"tag", "tags"}.isdisjoint(candidate.words(3)):
        yield "tags"
    for one, many in (("tag", "tags"), ("category", "categories")):
        if candidate.variety < 0.9 or candidate.field.is_list or candidate.count < 3:
            is_link = element.tag == "a" and candidate.links_to({one, many})
            yield (many if candidate.field.is_list else one) if is_link else ""
    named = _from_classes(element, candidate)
    yield "description" if _is_prose(candidate) and not _OF_PROSE.search(named) else named
    yield _short(" ".join(w for w in label.lower().split() if w not in _SMALL_WORDS))
    prefixes = {text.partition(": ")[0] if ": " in text else "" for text in candidate.texts}
    yield _short(prefixes.pop()) if len(prefixes) == 1 < len(candidate.texts) else ""
    yield _spoken_name(candidate)
    for above in candidate.around[1:3]:
        yield _from_classes(above, candidate)
    if element.attr("rel") in ("tag", "category tag"):
        yield "tags"
    yield _BY_TAG.get(element.tag, "")
    if element.attr("datetime") or looks_like_dates(candidate.texts):
        yield "date"
    if all(re.fullmatch(r"[#\d.,\s]+", text) for text in candidate.texts):
        yield "number"
    if is_money(candidate.texts):
        yield "amount"
    words = sum(len(text.split()) for text in candidate.texts) / len(candidate.texts)
    is_sentence = candidate.length > 50 or (words >= 3 and candidate.variety > 0.8)
    yield "items" if candidate.field.is_list else "description" if is_sentence else "text"


def _is_prose(candidate: ColumnCandidate) -> bool:
    ended = sum(text.endswith((".", "…", "!", "?")) for text in candidate.texts)
    is_text = not candidate.field.is_list and not candidate.field.label
    return is_text and candidate.length > 60 and ended > 0.7 * len(candidate.texts)


def _from_classes(element: Element, candidate: ColumnCandidate) -> str:
    scope = next(iter(candidate.field.scopes.values()))
    of_record = (
        {word for name in names_of(scope) for word in words_of(name)} if scope != element else set()
    )
    for name in names_of(element):
        words = words_of(name.rpartition("__")[2])
        # A short first word is a site's prefix, as in `mw-` or `c-`.
        telling = [w for w in words if len(w) > 2 and w not in _EMPTY_WORDS and w not in of_record]
        telling = [word for word in telling if not word.endswith("content")]
        if telling or words[-1:] == ["id"]:
            return "_".join(telling[-2:]) or "id"
    return ""


def _spoken_name(candidate: ColumnCandidate) -> str:
    """Give the label that every record gives it, or the icon beside it, for screen readers."""
    names = set()
    for found in list(candidate.field.places.values())[:5]:
        before = next((n for n in found[0].previous_siblings if isinstance(n, Element)), None)
        icon = before if before is not None and not before.text.strip() else None
        near = filter(None, (found[0], icon, found[0].parent))
        labels = (
            e.attr(n) for e in near if isinstance(e, Element) for n in ("aria-label", "title")
        )
        names.add(next(filter(None, labels), ""))
    name = names.pop() if len(names) == 1 else ""
    return "" if any(map(str.isdecimal, name)) else _short(name)


def _short(label: str) -> str:
    return identifier(label) if len(label.split()) <= 3 else ""
