"""Finds the fields in which the pages that a list's records link to differ."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from turbohtml import Element, Text

from webquery.documents.page import Page
from webquery.errors import SourceError
from webquery.locate.alignment import find_fields
from webquery.locate.lists.regions import region_of
from webquery.records.auto.candidates import ColumnCandidate, names_of, without_doubles
from webquery.records.auto.column_names import identifier
from webquery.records.auto.column_types import type_for, without_label
from webquery.records.auto.columns import PageList, column_of
from webquery.records.auto.query_text import name_text
from webquery.records.auto.roles import assign_roles
from webquery.records.finding import natural_rows
from webquery.records.page_records import read_records
from webquery.records.spec import ColumnSpec, RecordSpec
from webquery.settings.fields import Settings
from webquery.sql_quoting import quote_string

_LINK_NAMES = ("url", "link_url", "link", "html_url", "href", "permalink", "loc")
_JSON_LD = 'script[type="application/ld+json"]'
_OF_THE_SITE = re.compile(r"BreadcrumbList|WebSite|WebPage|ImageObject|SiteNavigationElement")
_PLAIN_KEY = re.compile(r"[A-Za-z]\w*", re.ASCII)
_MOST_FIELDS = 40
_MOST_UNNAMED = 6


@dataclass(frozen=True, slots=True)
class DetailFields:
    """The range `d` that reads one detail page, and the items of a SELECT that give its fields."""

    link: str
    """SQL for the page's URL, from the list's range `r`."""
    spec: RecordSpec
    items: list[str]


@dataclass(frozen=True, slots=True)
class ListedRows:
    """What the list already gives of the records whose pages are looked at."""

    link: str
    urls: list[str]
    names: set[str]
    values: list[set[str]]
    """The texts of each of its columns."""


def listed_rows(page: Page, spec: RecordSpec, settings: Settings) -> ListedRows:
    """Read the list's first page, or raise SourceError if its records have no links."""
    fields = {field.name: field.to_list() for field in read_records(page, spec, settings).fields}
    for name in sorted(fields, key=lambda each: (*_LINK_NAMES, each.lower()).index(each.lower())):
        links = [each for each in fields[name] if isinstance(each, str)]
        if name.lower() in _LINK_NAMES and links and re.match("https?:|/[^/]", links[0]):
            # An API may give its links from the root of its own server.
            root = (page.resolve("/") or "").removesuffix("/") if links[0][0] == "/" else ""
            link = (
                f"({quote_string(root)} || r.{name_text(name)})" if root else f"r.{name_text(name)}"
            )
            texts = [{_compared(str(value)) for value in values} for values in fields.values()]
            urls = [root + each for each in links]
            return ListedRows(link, urls, {each.lower() for each in fields}, texts)
    raise SourceError(
        f"the records of {page.url} link to no pages of their own",
        remedy="leave out the details, or choose another list",
        code="no-records",
    )


def detail_fields(
    pages: Sequence[Page], listed: ListedRows, settings: Settings
) -> DetailFields | None:
    """Give the fields that the list lacks: labelled values, microdata, named texts and JSON-LD."""
    if not pages:
        return None
    model = Counter(page.model for page in pages).most_common(1)[0][0]
    pages = [page for page in pages if page.model == model]
    if model != "html":
        return _of_data(pages[0], listed) if model else None
    known, taken = list(listed.values), set(listed.names)
    columns, items = [], []
    for column, texts in _shown(pages, settings):
        if column.name != "url" and not _is_known(texts, known):
            columns.append(replace(column, name=_free_name(column.name, taken)))
    script, stated = _json_ld(pages)
    for path, values in stated.items():
        if _name_of(path) != "url" and not _is_known(values, known):
            text = f"try_cast(d.json_ld AS JSON) ->> {quote_string(path)}"
            name = _free_name(_name_of(path), taken)
            items.append(f"{_typed(text, values, pages[0])} AS {name_text(name)}")
    if items:
        items[:0] = ["d.* EXCLUDE (json_ld)"] if columns else []
        columns.append(ColumnSpec(name="json_ld", selector=script, presence="optional"))
    spec = RecordSpec(matches="html", columns=tuple(columns), seeks_total=False)
    return DetailFields(listed.link, spec, items or ["d.*"]) if columns else None


def _of_data(page: Page, listed: ListedRows) -> DetailFields | None:
    rows = natural_rows(page)
    names = [field.name for field in rows.fields if field.name.lower() not in listed.names]
    items = [f"d.{name_text(name)}" for name in names]
    return DetailFields(listed.link, RecordSpec(), items) if rows.count == 1 and items else None


def _shown(pages: Sequence[Page], settings: Settings) -> Iterator[tuple[ColumnSpec, list[str]]]:
    lists = [PageList(page, [[page.tree.root]]) for page in pages if page.tree.root is not None]
    fields = find_fields([each.records[0] for each in lists], skips=_is_beside_the_content)
    found = [ColumnCandidate(field, len(lists)) for field in fields if field.kind != "link"]
    candidates = [each for each in found if each.is_informative() and _is_field(each)]
    assign_roles([each for each in candidates if not _is_labelled(each)])
    if body := _body(found, candidates):
        candidates.append(body)
    given: list[ColumnCandidate] = []
    for each in without_doubles(candidates)[:_MOST_FIELDS]:
        if (each.role or each.field.kind == "text") and (
            column := column_of(each, lists, settings)
        ):
            given.append(each)
            yield column, each.texts
    # Whatever its markup, a text that is each page's own is what the user came for.
    most = len(given) + _MOST_UNNAMED
    for each in sorted(filter(_is_own_text, found), key=lambda e: -e.length)[:_MOST_FIELDS]:
        is_wanted = len(given) < most and not _is_given(each, given)
        if is_wanted and (column := column_of(each, lists, settings)):
            given.append(each)
            yield column, each.texts


def _is_own_text(candidate: ColumnCandidate) -> bool:
    if candidate.field.kind != "text" or candidate.count < 2 or candidate.share < 0.8:
        return False
    # Links and items are about other pages, such as the next one.
    if candidate.field.first.closest("a, li") or candidate.length < 4:
        return False
    is_aside = any(region_of(each) in ("aside", "widget") for each in candidate.around[:6])
    return candidate.variety > 0.8 and not is_aside


def _is_given(candidate: ColumnCandidate, given: list[ColumnCandidate]) -> bool:
    """Tell whether other fields have most of its words, on most pages."""
    held = 0
    for at, text in enumerate(candidate.values):
        words = (text or "").split()
        others = " ".join(each.values[at] or "" for each in given)
        held += sum(word in others for word in words[:200]) >= 0.7 * len(words[:200])
    return held > candidate.count / 2


def _body(found: list[ColumnCandidate], named: list[ColumnCandidate]) -> ColumnCandidate | None:
    """Join the unnamed paragraphs beside the longest that differs from page to page."""
    plain = [e for e in found if e.field.first.tag == "p" and e not in named and e.variety > 0.8]
    longest = max(plain, key=lambda each: each.length * each.share, default=None)
    if longest is None or longest.length < 60 or longest.share < 0.8:
        return None
    if any(each.field.first in longest.around for each in named):
        return None
    parents = {at: found[0].parent for at, found in longest.field.places.items()}
    places = {
        at: paragraphs
        for at, parent in parents.items()
        if isinstance(parent, Element) and (paragraphs := parent.select(":scope > p:not([class])"))
    }
    field = replace(longest.field, places=places, is_list=True)
    return ColumnCandidate(field, longest.count, "paragraphs") if places else None


def _is_beside_the_content(element: Element) -> bool:
    if region_of(element) not in ("furniture", "pager", "advert"):
        return False
    return element.select_one("h1, main, article") is None


def _is_field(candidate: ColumnCandidate) -> bool:
    """Tell a value that a page names from a piece of its running text."""
    element = candidate.field.first
    if _is_labelled(candidate) or element.attr("itemprop"):
        return True
    is_named = bool(names_of(element)) or element.tag in ("h1", "time", "img")
    is_named &= len(set(candidate.texts)) > 1 or candidate.count == 1
    is_in_list = any(each.tag in ("li", "tr") for each in candidate.around[:4])
    return is_named and candidate.share > 0.7 and candidate.variety > 0.2 and not is_in_list


def _is_labelled(candidate: ColumnCandidate) -> bool:
    field, before = candidate.field, candidate.field.first.previous_sibling
    is_after_colon = isinstance(before, Text) and before.data.rstrip().endswith(":")
    return bool(field.labels or (field.label and is_after_colon))


def _is_known(texts: Collection[str], known: list[set[str]]) -> bool:
    """Tell values that another column has already, and remember those that none has."""
    own = set(map(_compared, without_label(list(texts))))
    if len(own) > 1 and any(own <= each for each in known):
        return True
    known.append(own)
    return False


def _compared(text: str) -> str:
    """Make `€1,204.50` equal to `1204.50`."""
    return re.sub(r"[\W_]+", "", text).casefold()


def _free_name(name: str, taken: set[str]) -> str:
    names = (name, f"detail_{name}", *(f"{name}_{n}" for n in range(1, len(taken) + 2)))
    free = next(each for each in names if each.lower() not in taken and each != "json_ld")
    taken.add(free.lower())
    return free


def _json_ld(pages: Sequence[Page]) -> tuple[str, dict[str, list[str]]]:
    """Give the selector of the script about each page's subject, and its values by JSON path."""
    kinds: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for page in pages:
        for key, thing in dict(_things(page)).items():
            kinds.setdefault(key, []).append(thing)
    found: list[tuple[str, dict[str, list[str]]]] = []
    for (kind, root), things in kinds.items():
        values: dict[str, list[str]] = {}
        for thing in things:
            for path, value in _leaves(thing, root):
                values.setdefault(path, []).append(value)
        varying = {path: each for path, each in values.items() if len(set(each)) > (len(pages) > 1)}
        found.append((f'{_JSON_LD}:contains("{kind}")', dict(list(varying.items())[:_MOST_FIELDS])))
    return max(found, key=lambda each: sum(map(len, each[1].values())), default=("", {}))


def _things(page: Page) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
    """Yield what a page's JSON-LD describes, each with its type and its path in its script."""
    for script in page.tree.select(_JSON_LD):
        try:
            data = json.loads(script.text)
        except (ValueError, RecursionError):
            continue
        root = "$"
        if isinstance(data, dict) and "@graph" in data:
            root, data = '$."@graph"', data["@graph"]
        places = (
            [(f"{root}[{at}]", d) for at, d in enumerate(data)]
            if isinstance(data, list)
            else [(root, data)]
        )
        for path, thing in places:
            kind = thing.get("@type") if isinstance(thing, dict) else None
            kind = kind[0] if isinstance(kind, list) and kind else kind
            if (
                isinstance(kind, str)
                and _PLAIN_KEY.fullmatch(kind)
                and not _OF_THE_SITE.match(kind)
            ):
                yield (kind, path), thing


def _leaves(value: Any, path: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth < 3:
        for key in filter(_PLAIN_KEY.fullmatch, value):
            yield from _leaves(value[key], f"{path}.{key}", depth + 1)
    elif isinstance(value, list) and len(value) == 1 and depth < 3:
        yield from _leaves(value[0], f"{path}[0]", depth + 1)
    elif isinstance(value, str | int | float) and value != "":
        yield path, value if isinstance(value, str) else json.dumps(value)


def _name_of(path: str) -> str:
    keys = [key for key in re.findall(r"\.(\w+)", path) if key not in ("offers", "address", "geo")]
    return identifier(" ".join(keys[:-1] if keys[1:][-1:] == ["name"] else keys[-2:])) or "value"


def _typed(text: str, values: list[str], page: Page) -> str:
    """Cast numbers and dates that are written as SQL reads them."""
    kind = type_for(values, page.options)
    is_plain = all(re.fullmatch(r"-?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d[\dT:+Z. -]*", v) for v in values)
    if kind == "VARCHAR" or not is_plain:
        return text
    return f"try_cast({text} AS {kind if kind.startswith(('DATE', 'TIME')) else 'DOUBLE'})"
