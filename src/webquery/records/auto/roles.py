"""Tells which fields are a record's title, url, image, price, date and author."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from webquery.locate.fields import FoundField
from webquery.locate.lists.outline import HEADINGS
from webquery.records.auto.candidates import ColumnCandidate, own_texts
from webquery.records.auto.column_types import is_money, looks_like_dates

_TITLE_WORDS = frozenset({"title", "name", "headline", "subject", "heading", "titel", "titre"})
_AUTHOR_WORDS = frozenset(
    {"author", "byline", "creator", "username", "user", "poster", "autor", "auteur", "reporter"}
)
_DATE_WORDS = frozenset({"date", "published", "pubdate", "posted", "created", "datum", "fecha"})
_FORMER_WORDS = frozenset({"old", "was", "oldprice", "original", "compare", "rrp", "strike"})
_MARKED_WORDS = frozenset({"match", "highlight", "highlighted", "hit", "hl", "term", "searchword"})
_PEOPLE = frozenset({"user", "users", "member", "members", "profile", "author", "authors", "u"})
_TOPICS = frozenset({"tag", "tags", "category", "categories"})
_RANKED = re.compile(r"\d+[.)] ")
_BY = re.compile(r"(?:.*\s)?(?:by|von|par|por|door|author|autor|auteur)", re.IGNORECASE)


def assign_roles(candidates: list[ColumnCandidate]) -> None:
    """Give each role to the field that fits it best, if any does."""
    title = _assign("title", candidates, _as_title)
    _assign("url", candidates, lambda each: _as_url(each, title))
    for role, fit in (
        ("image", _as_image),
        ("price", _as_price),
        ("date", _as_date),
        ("author", _as_author),
    ):
        _assign(role, candidates, fit)
    _join_prices(candidates)
    title = title or _assign(
        "title", [each for each in candidates if _may_name(each)][:1], lambda _: 1
    )
    if title is not None:
        _use_whole_title(title, candidates)
        _part_title(title, candidates)
    elif image := next((each for each in candidates if each.role == "image"), None):
        caption = ColumnCandidate(
            replace(image.field, kind="attribute", part="::attr(alt)"), image.count, "title"
        )
        if caption.share > 0.8 and caption.variety > 0.8:
            candidates.insert(0, caption)


def is_former(candidate: ColumnCandidate) -> bool:
    """Tell a value that no longer holds, such as the price before a sale."""
    is_struck = any(each.tag in ("del", "s", "strike") for each in candidate.around)
    return is_struck or not _FORMER_WORDS.isdisjoint(candidate.words(2))


def _assign(
    role: str, candidates: Sequence[ColumnCandidate], fit: Callable[[ColumnCandidate], float]
) -> ColumnCandidate | None:
    fits = [(fit(each), each) for each in candidates if each.role is None]
    score, best = max(fits, key=lambda pair: pair[0], default=(0, None))
    if best is None or score <= 0:
        return None
    best.role = role
    return best


def _is_single_text(each: ColumnCandidate) -> bool:
    return each.field.kind == "text" and not each.field.is_list


def _is_writer(each: ColumnCandidate) -> bool:
    """Tell links to people who come again, unlike those of a list of people."""
    return each.variety < 0.7 and each.links_to(_PEOPLE) and "last" not in each.words(3)


def _as_title(each: ColumnCandidate) -> float:
    if not _is_single_text(each) or each.share < 0.6 or is_money(each.texts):
        return 0
    tags = {element.tag for element in each.around[:3]}
    scope = each.field.scopes[next(iter(each.field.places))]
    is_headed = not HEADINGS.isdisjoint(tags) or scope.tag in HEADINGS
    is_named = not _TITLE_WORDS.isdisjoint(each.words(2))
    is_linked = "a" in tags or scope.tag == "a"
    worded = sum(bool(re.search(r"[^\W\d]", text)) for text in each.texts) / len(each.texts)
    if not (is_headed or is_named or is_linked or scope.tag == "dt"):
        return 0
    if (
        "time" in tags
        or (not is_headed and looks_like_dates(each.texts))
        or (each.field.label and not is_headed and _BY.fullmatch(each.field.label))
    ):
        return 0
    is_shared = each.variety < 0.7 and each.links_to(_PEOPLE | _TOPICS)
    if is_shared or each.field.first.closest("[itemprop=author]") is not None:
        return 0
    if not is_headed and len({re.sub(r"^\d+", "", t) for t in each.texts}) == 1 < len(each.texts):
        return 0  # A count, such as "12 replies".
    signs = 2 * is_headed + 1.5 * is_named + is_linked + min(each.length, 40) / 30
    is_person = not _AUTHOR_WORDS.isdisjoint(each.words(2))
    penalty = (
        (0.2 if is_person else 1)
        * (0.3 if each.length > 200 else 1)
        * (0.5 if each.field.sibling else 1)
        * (0.3 if is_headed and each.length < 25 and looks_like_dates(each.texts) else 1)
        * (0.7 if all(map(_RANKED.match, each.texts)) else 1)
    )
    return signs * (0.1 + worded) * each.share**2 * each.variety * penalty


def _may_name(each: ColumnCandidate) -> bool:
    """Tell a text that could stand for its record, where markup shows no title."""
    is_worded = all(re.match(r"\W*[^\W\d]", text) for text in each.texts)
    is_plain = each.role is None and _is_single_text(each) and not each.field.labels
    return is_plain and is_worded and min(each.share, each.variety) > 0.9 and each.length < 80


def _as_url(each: ColumnCandidate, title: ColumnCandidate | None) -> float:
    if each.field.kind != "link" or each.share < 0.5:
        return 0
    is_of_title = title is not None and _overlaps(each.field, title.field)
    leads_away = sum(not text.startswith(("#", "javascript:", "mailto:")) for text in each.texts)
    if each.variety < 0.5 and not is_of_title:
        return 0
    is_person = not _AUTHOR_WORDS.isdisjoint(each.words(2))
    return leads_away * each.variety * (3 if is_of_title else 0.5 if is_person else 1)


def _overlaps(one: FoundField, other: FoundField) -> bool:
    at = next((at for at in one.places if at in other.places), None)
    if at is None:
        return False
    a, b = one.places[at][0], other.places[at][0]
    return a == b or a in b.ancestors or b in a.ancestors


def _as_image(each: ColumnCandidate) -> float:
    if each.field.kind != "image" or each.texts[0].startswith("data:"):
        return 0
    width = each.field.first.attr("width") or ""
    is_icon = (width.isdecimal() and int(width) < 25) or "icon" in each.words(1)
    if is_icon or each.variety < 0.3:
        return 0
    return each.share * each.variety * (0.3 if "avatar" in each.words(2) else 1)


def _as_price(each: ColumnCandidate) -> float:
    if each.field.kind not in ("text", "attribute") or each.field.is_list:
        return 0
    is_named = "price" in each.words(3) or "price" in each.field.label.lower()
    has_numbers = sum(any(map(str.isdecimal, text)) for text in each.texts) > len(each.texts) / 2
    if not (is_money(each.texts) or (is_named and has_numbers and each.length < 30)):
        return 0
    if each.field.label and not is_named:
        return 0
    return (
        (is_named + is_money(each.texts))
        * each.share
        * (0.2 if is_former(each) else 0.9 if "regular" in each.words(2) else 1)
    )


def _as_date(each: ColumnCandidate) -> float:
    if not _is_single_text(each) or each.field.labels:
        return 0
    is_named = not _DATE_WORDS.isdisjoint(each.words(2)) and each.length < 40
    is_marked = each.field.first.attr("datetime") is not None or each.field.first.tag == "time"
    has_numbers = any(character.isdecimal() for text in each.texts for character in text)
    return (
        2 * is_marked
        + (is_named and has_numbers and each.length > 4)
        + 1.5 * looks_like_dates(each.texts)
    ) * each.share


def _as_author(each: ColumnCandidate) -> float:
    if not _is_single_text(each) or each.length > 50 or not re.search(r"[^\W\d]", each.texts[0]):
        return 0
    is_marked = each.field.first.attr("rel") == "author" or _BY.fullmatch(each.field.label)
    is_named = not _AUTHOR_WORDS.isdisjoint(each.words(2)) and not looks_like_dates(each.texts)
    return (2 * bool(is_marked) + is_named + (each.length > 2 and _is_writer(each))) * each.share


def _join_prices(candidates: list[ColumnCandidate]) -> None:
    """Where a record on sale has its price in another place, read both places as one column."""
    price = next((each for each in candidates if each.role == "price"), None)
    for other in candidates if price else ():
        assert price is not None
        ours, theirs = price.field, other.field
        is_apart = (ours.sibling, ours.part) == (
            theirs.sibling,
            theirs.part,
        ) and ours.places.keys().isdisjoint(theirs.places)
        if is_apart and _as_price(other) and not is_former(other):
            joined = replace(ours, places=ours.places | theirs.places, label="", labels=())
            candidates[candidates.index(price)] = ColumnCandidate(joined, price.count, "price")
            candidates.remove(other)
            return


def _part_title(title: ColumnCandidate, candidates: list[ColumnCandidate]) -> None:
    """Where every title begins with another field, such as its age, read only its own text."""
    elements = [found[0] for found in title.field.places.values()]
    if title not in candidates or title.field.part or len(elements) < 3:
        return
    inner = (each for each in candidates if each is not title and each.field.kind == "text")
    first = next((each for each in inner if elements[0] in each.around[1:2]), None)
    if first is None or first.share < title.share or not first.words(1).isdisjoint(_MARKED_WORDS):
        return
    own = [own_texts(each) for each in elements]
    are_led = all(a.startswith(b) for a, b in zip(title.texts, first.texts, strict=False))
    if are_led and all(len(texts) == 1 and len(texts[0]) > 3 for texts in own):
        field = replace(title.field, part="::text")
        candidates[candidates.index(title)] = ColumnCandidate(field, title.count, "title")


def _use_whole_title(title: ColumnCandidate, candidates: list[ColumnCandidate]) -> None:
    """Where titles are cut short, read the `title` attribute that has them whole."""
    cut = [at for at, text in enumerate(title.values) if text and text.endswith(("...", "…"))]
    for each in candidates if cut else ():
        if each.role == "url" and _overlaps(each.field, title.field):
            whole = ColumnCandidate(
                replace(each.field, kind="attribute", part="::attr(title)"), each.count, "title"
            )
            pairs = zip(whole.values, title.values, strict=True)
            if all(a and a.startswith((b or "").rstrip(".… ")) for a, b in pairs):
                candidates[candidates.index(title)] = whole
            return
