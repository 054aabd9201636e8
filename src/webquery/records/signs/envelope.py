"""What the envelope of a JSON or XML response, or its headers, say of the records."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from weakref import WeakKeyDictionary

from turbohtml import Element

from webquery.documents.formats.xml.tree import child_elements, local_name
from webquery.documents.page import Page
from webquery.errors import Error
from webquery.records.signs.statement import StatedTotal
from webquery.records.sources.json_lists import PAYLOAD_KEY, is_batch_of_one, main_list

_NOUN = r"(?:results?|items?|records?|entries|elements|rows|hits|matches|docs|objects|products)"
_TOTAL = re.compile(
    rf"(?:hydra|estimated|approximate)?total(?:numberof|num)?(?:{_NOUN}(?:count|available)?|count"
    rf"|size|found|matched)|(?:num|nb|numberof|number)(?:found|hits|matched|results|records)"
    rf"|odatacount|filteredtablerowscount|completelistsize"
    rf"|{_NOUN}total|hitcount|foundrows|counttotal"
    r"|gesamt(?:an)?zahl|(?:anzahl|treffer)gesamt|totaalaantal|nombretotal"
    r"|total(?:de)?(?:registros|resultados|elementos|itens|resultats|risultati)"
)
_BARE_TOTALS = ("total", "gesamt", "totaal", "totale", "totalt")
_FILTERED = re.compile(r"recordsfiltered|itotaldisplayrecords")
_COUNT = re.compile(rf"{_NOUN}?count|found|num{_NOUN}")
_PAGES = re.compile(
    r"(?:total|num|nb|numberof)pages|pages|(?:total)?pages?count|lastpage|maxpages?"
)
_PAGE = re.compile(r"(?:current)?page(?:number|no|num)?")
_OFFSET = re.compile(r"offset|skip|startat|start")
_ABOUT_RECORDS = re.compile(
    r"(?:search|response|result|list|page|query)?(?:meta(?:data)?|info(?:rmation)?)|pagination"
    r"|paging|pager|pages?|summary|attr|attributes|cursor|header|hydraview|total|links|query"
)
_NOT_RECORDS = re.compile(
    r"links?|fields|columns|errors?|warnings|included|\w*facets?|filters|sort"
)
_OF_A_SALE = re.compile(r"currency\w*|subtotal|tax\w*|vat|shipping\w*|discount\w*|amount|id|\w+at")
_GOES_ON = re.compile(r"(?:odata)?next\w*|\w*cursor|\w*(?:token|marker)|continue")
_CUT = re.compile(
    rf"(?:{_NOUN}|data)?(?:is|are|was|were)?(?:truncated|capped|incomplete|partial){_NOUN}?"
    rf"|timedout|terminatedearly|{_NOUN}?limit(?:reached|exceeded)|toomanyresults"
)
_SAYS_ROUGH = re.compile(r"(?:total|count)?(?:is|was)?(?:estimated?|approximated?)(?:total|count)?")
_SAYS_EXACT = re.compile(r"(?:numfound|total|count)(?:is)?exact|exhaustivenbhits")
_HEADER_PREFIX = re.compile(r"^(?:x-)?(?:wp-|pagination-|paging-|api-)?")
_CONTENT_RANGE = re.compile(r"(?!bytes)(?:[a-z_-]+[ =])?(?:(\d{1,15})-(\d{1,15})|\*)/(\d{1,15}|\*)")
_JSON_NUMBER = re.compile(r'"(\w+)"\s*:\s*(\d+)')
_DEPTH = 9
_MOST_MEMBERS = 200


@dataclass(frozen=True, slots=True)
class _Member:
    path: tuple[str, ...]
    name: str
    """The last key in lower case, without its marks."""
    value: Any


@dataclass(frozen=True, slots=True)
class Envelope:
    """The members of a response that lie outside its lists, and the length of each list."""

    members: tuple[_Member, ...] = ()
    lists: tuple[tuple[tuple[str, ...], int], ...] = ()

    def about(self, count: int | None) -> list[_Member]:
        """Give the members that speak of the list with so many records, or else of the longest."""
        if not self.lists:
            return []
        path, _ = max(self.lists, key=lambda each: (each[1] == count, each[1]))
        found = [member for member in self.members if _speaks_of(member.path, path)]
        return sorted(found, key=lambda member: -_shared(member.path, path))

    def holds(self, count: int) -> bool:
        return any(length == count for _, length in self.lists)


_READ: WeakKeyDictionary[Page, Envelope] = WeakKeyDictionary()


def envelope_of(page: Page) -> Envelope:
    if page not in _READ:
        members: list[_Member] = []
        lists: list[tuple[tuple[str, ...], int]] = []
        document = _value(page)
        for path, value in _leaves(document, (), _keyed_records(page, document)):
            name = _name(path[-1]) if path else ""
            if not isinstance(value, list):
                members.append(_Member(path, name, value))
            elif not _NOT_RECORDS.fullmatch(name):
                lists.append((path, len(value)))
        _READ[page] = Envelope(tuple(members), tuple(lists))
    return _READ[page]


def envelope_total(page: Page, count: int) -> StatedTotal | None:
    envelope = envelope_of(page)
    if all(_whole(member.value) is None for member in envelope.members):
        return None
    members = envelope.about(count)
    pages, number, offset = (_number(members, name) for name in (_PAGES, _PAGE, _OFFSET))
    total, sure = _total(page, envelope, members, count)
    stating = total or pages
    if stating is None:
        return None
    relation = next((m.value for m in members if m.name == "relation"), None)
    is_rough = total is not None and total.name.startswith(("estimated", "approximate"))
    is_rough |= any(
        (_SAYS_ROUGH if m.value else _SAYS_EXACT).fullmatch(m.name)
        for m in members
        if isinstance(m.value, bool)
    )
    skipped = _whole(offset.value) if offset and offset.name != "start" and count else None
    return StatedTotal(
        _whole(total.value) if total else None,
        ".".join(stating.path),
        exact=not is_rough and relation != "gte",
        at_least=relation == "gte",
        first=None if skipped is None else skipped + 1,
        last=None if skipped is None else skipped + count,
        page=_whole(number.value) if number else None,
        pages=_whole(pages.value) if pages else None,
        sure=sure and envelope.holds(count),
    )


def envelope_cut(page: Page) -> str | None:
    members = envelope_of(page).about(None)
    # Beside a cursor, `IsTruncated` says only that another page follows.
    goes_on = any(_GOES_ON.fullmatch(member.name) and member.value for member in members)
    for member in members:
        is_set = member.value is True or member.value == "true"
        if is_set and _CUT.fullmatch(member.name) and not (goes_on and "truncated" in member.name):
            return f"{'.'.join(member.path)} is true"
    # Elasticsearch's total counts only the shards that answered.
    failed = (m for m in envelope_of(page).members if m.path == ("_shards", "failed"))
    return next((f"_shards.failed is {m.value}" for m in failed if _whole(m.value)), None)


def header_total(headers: Mapping[str, str]) -> StatedTotal | None:
    if found := _CONTENT_RANGE.fullmatch(headers.get("content-range", "").strip().lower()):
        first, last = (None if end is None else int(end) + 1 for end in found.group(1, 2))
        return StatedTotal(_whole(found[3]), "Content-Range", first=first, last=last)
    members = [
        _Member((_spelt(name),), _name(_HEADER_PREFIX.sub("", name)), value)
        for name, value in headers.items()
        if "total" in name or "count" in name or "page" in name
    ]
    # flask-smorest and many ASP.NET services put all their numbers into one header, as JSON.
    for header in ("x-pagination", "pagination"):
        for key, number in _JSON_NUMBER.findall(headers.get(header, "")):
            members.append(_Member((_spelt(header),), _name(key), number))
    total = _number(members, _TOTAL) or _number(members, re.compile("total|itemcount"))
    pages, number = _number(members, _PAGES), _number(members, _PAGE)
    stating = total or pages
    if stating is None:
        return None
    return StatedTotal(
        _whole(total.value) if total else None,
        stating.path[0],
        page=_whole(number.value) if number else None,
        pages=_whole(pages.value) if pages else None,
    )


def _total(
    page: Page, envelope: Envelope, members: list[_Member], count: int
) -> tuple[_Member | None, bool]:
    """Find the member that holds the total, and tell whether it surely does."""
    # DataTables states the size of the whole table before that of the filtered list.
    if named := _number(members, _FILTERED) or _number(members, _TOTAL):
        return named, True
    lists = "|".join(re.escape(_name(path[-1])) for path, _ in envelope.lists if path)
    plain = re.compile(f"total(?:{lists})|{'|'.join(_BARE_TOTALS)}")
    if own := _number(members, plain) or _wrapped_total(members):
        beside = [member.name for member in members if member.path[:-1] == own.path[:-1]]
        is_paged = any(re.search("page|limit|offset|skip|next|start", name) for name in beside)
        is_of_sale = any(map(_OF_A_SALE.fullmatch, beside)) and not is_paged
        is_sum = own.name in _BARE_TOTALS and is_of_sale
        return (None, False) if is_sum else (own, (_whole(own.value) or 0) >= count)
    counted = _number(members, _COUNT)
    if counted is None:
        return None, False
    # As often as the total, `count` is the length of this page or the length that was asked for.
    if any(member.name == "next" for member in members):
        return counted, True
    asked = {value for _, value in parse_qsl(urlsplit(page.url).query)}
    is_total = (_whole(counted.value) or 0) > count and str(counted.value) not in asked
    return (counted, True) if is_total else (None, False)


def _wrapped_total(members: list[_Member]) -> _Member | None:
    """Elasticsearch writes `"total": {"value": 437}`."""
    inner = [member for member in members if member.path[-2:-1] == ("total",)]
    return _number(inner, re.compile("value"))


def _number(members: list[_Member], name: re.Pattern[str]) -> _Member | None:
    return next(
        (m for m in members if name.fullmatch(m.name) and _whole(m.value) is not None), None
    )


def _whole(value: Any) -> int | None:
    if isinstance(value, str):
        digits = value.strip()
        return int(digits) if digits.isdecimal() and len(digits) < 16 else None
    return value if type(value) is int and value >= 0 else None


@lru_cache(maxsize=4096)
def _name(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _spelt(header: str) -> str:
    return header.title().replace("-Wp-", "-WP-")


def _shared(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _speaks_of(member: tuple[str, ...], records: tuple[str, ...]) -> bool:
    """Tell whether a member lies on the way to the records, or in a `meta` object beside it."""
    return all(
        _ABOUT_RECORDS.fullmatch(_name(key)) for key in member[_shared(member, records) : -1]
    )


def _value(page: Page) -> Any:
    try:
        if page.model == "xml":
            root = page.tree.root
            return None if root is None else _xml_value(root, 0)
        return page.handler.value(page) if page.handler.value else None
    except Error:
        return None


def _keyed_records(page: Page, document: Any) -> dict[str, Any] | None:
    """Give the records of an envelope that holds them by their keys, and not in an array."""
    found = main_list(document) if page.model == "json" else None
    if found is None or not found[0] or not isinstance(keyed := found[1], dict):
        return None
    # Several connections of a GraphQL response are alike too.
    inner = (pair for record in islice(keyed.values(), _MOST_MEMBERS) for pair in record.items())
    holds_lists = any(isinstance(v, list) and PAYLOAD_KEY.fullmatch(key) for key, v in inner)
    return None if holds_lists else keyed


def _leaves(
    value: Any, path: tuple[str, ...], keyed: dict[str, Any] | None
) -> Iterator[tuple[tuple[str, ...], Any]]:
    if keyed is not None and value is keyed:
        value = list(keyed)
    if not path and isinstance(value, list) and list(map(type, value[:3])) == [dict, list]:
        value = {**value[0], "records": value[1]}  # The form `[{"total": 437}, [records]]`.
    if path and is_batch_of_one(value):
        value = value[0]
    if not isinstance(value, dict):
        yield path, value
    elif len(path) < _DEPTH:
        for key, member in islice(value.items(), _MOST_MEMBERS):
            yield from _leaves(member, (*path, key), keyed)


def _xml_value(element: Element, depth: int) -> Any:
    """Give an element as JSON would have it, with a list for each repeated name."""
    value: dict[str, Any] = {name.rpartition(":")[2]: text for name, text in element.attrs.items()}
    groups: dict[str, list[Element]] = {}
    for child in child_elements(element):
        groups.setdefault(local_name(child.tag), []).append(child)
    if not groups:
        text = element.text.strip()
        # An element with attributes has its text under its own name, as `resumptionToken` has.
        return value | {local_name(element.tag): text} if value else text
    for name, group in groups.items():
        is_list = len(group) > 1 or depth >= _DEPTH or name in ("entry", "item", "record", "doc")
        value[name] = group if is_list else _xml_value(group[0], depth + 1)
    return value
