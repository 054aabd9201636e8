"""What a URL says about its place in a listing."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

_PAGE_WORD = "page|paged|pg|p|seite|pagina|strona|strana|sayfa|sida|side|sivu|halaman|trang|oldal"
_PAGE_PARAMETER = re.compile(
    rf"_?(?:{_PAGE_WORD}|pn|pagen_\d+|page\[number\]|(?:cur|current)page"
    r"|page[-_.]?(?:no|nr|num|number|index|idx)|(?!.*(?:per|max|size)[-_.]page).+[-_.\[]page\]?)",
    re.IGNORECASE,
)
_OFFSET_PARAMETER = re.compile(
    r"[_$]?(?:offset|skip|from|start|start[-_]?(?:index|row|at|record)|limitstart|b_start:int"
    r"|page\[offset\]|resultoffset)",
    re.IGNORECASE,
)
_CURSOR_PARAMETER = re.compile("cursor|after|before|next|token|max_id|continu", re.IGNORECASE)
_PLACE_PARAMETER = re.compile(
    r"\w*cursor\w*|\w*(?:page|next|continuation|resumption)_?token|\w*continu(?:e|ation)|_?next"
    r"|after|before|starting_?after|(?:max|since|after|last)_?id|marker|page\[(?:after|cursor)\]",
    re.IGNORECASE,
)
_PAGE_IN_PATH = re.compile(
    rf"(?:[-_/](?!p/)(?:{_PAGE_WORD})[-_/:=]?|/index[-_]?)([0-9]{{1,9}})(?=/?$|(?:/index)?\.[a-z]+$)",
    re.IGNORECASE,
)
_BARE_P = re.compile(r"[-_/?&]p[-_=]?\d")
_PATH_ENDING = re.compile(r"(?:/index)?(?:\.html?|\.php)?/?$")
_NUMBER = re.compile("[0-9]{1,9}")


class PagePosition(NamedTuple):
    """A URL's position in its listing. `number` is None where it names no page and no offset."""

    path: str
    """With the server, and without a page number or an ending such as `/index.html`."""
    query: tuple[tuple[str, str], ...]
    """Sorted, without the page number."""
    number: int | None
    counts_rows: bool
    parameter: str | None

    @property
    def may_be_first(self) -> bool:
        return (self.number or 0) <= (0 if self.counts_rows else 1)

    def same_listing(self, other: "PagePosition") -> bool:
        """Whether both have one path, and agree on each parameter that both have."""
        theirs = dict(other.query)
        return self.path == other.path and all(
            theirs.get(name, value) == value for name, value in dict(self.query).items()
        )


@lru_cache(maxsize=1024)
def position_of(url: str) -> PagePosition:
    parts = urlsplit(url)
    path, query = parts.path, []
    if parts.query:
        query = parse_qsl(parts.query, keep_blank_values=True, errors="replace")
    number, counts_rows, parameter = None, False, None
    for pattern in (_PAGE_PARAMETER, _OFFSET_PARAMETER):
        named = [
            pair for pair in query if pattern.fullmatch(pair[0]) and _NUMBER.fullmatch(pair[1])
        ]
        if named:
            # `p` often names a product or a post, so it yields to a longer name.
            parameter, digits = max(named, key=lambda pair: len(pair[0]) > 1)
            number, counts_rows = int(digits), pattern is _OFFSET_PARAMETER
            query.remove((parameter, digits))
            break
    else:
        if found := _PAGE_IN_PATH.search(path):
            path, number = path[: found.start()] + path[found.end() :], int(found[1])
    path = parts.netloc + _PATH_ENDING.sub("", path, count=1)
    return PagePosition(path, tuple(sorted(query)), number, counts_rows, parameter)


@lru_cache(maxsize=256)
def page_key(url: str) -> str:
    """Equal for URLs that are surely one page of a listing.

    The order of parameters, the fragment, `offset=0` and `page=0` make no difference. `page=1`
    does: Drupal and Spring count from 0, so only the content can tell whether it is the first.
    """
    parts = urlsplit(url)
    if not parts.query:
        return f"{parts.netloc}{parts.path}?"
    position = position_of(url)
    query = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    kept = [pair for pair in query if position.number != 0 or pair[0] != position.parameter]
    ordered = urlencode(sorted(kept, key=lambda pair: pair[0]), errors="surrogateescape")
    return f"{parts.netloc}{parts.path}?{ordered}"


def leads_back(url: str, target: str) -> bool:
    """Whether `target` is this page again, or the start of its listing."""
    if page_key(url) == page_key(target):
        return True
    here, there = position_of(url), position_of(target)
    if here.number is None or not here.same_listing(there):
        return False
    if there.number is None:
        # A parameter that is new may be a cursor, which takes over from the numbers.
        return set(there.query) <= set(here.query)
    return there.may_be_first and there.number < here.number and here.parameter == there.parameter


def advances(url: str, target: str) -> bool:
    """Whether `target` names a later page of the same listing."""
    here, there = position_of(url), position_of(target)
    return here.same_listing(there) and (there.number or 0) > (here.number or 0)


def is_next_number(url: str, target: str) -> bool:
    """Whether `target` is the same listing's page numbered one higher."""
    here, there = position_of(url), position_of(target)
    # A bare `p` numbers posts and products as often as pages.
    if there.counts_rows or _BARE_P.search(target) or not there.same_listing(here):
        return False
    return there.number == (1 if here.number is None else here.number) + 1


def names_page(parameter: str) -> bool:
    return bool(_PAGE_PARAMETER.fullmatch(parameter))


def has_cursor(url: str) -> bool:
    return any(_CURSOR_PARAMETER.search(name) for name, _ in position_of(url).query)


def is_cursor(parameter: str) -> bool:
    """Whether a parameter surely holds a place in a listing, unlike `access_token`."""
    return bool(_PLACE_PARAMETER.fullmatch(parameter))


def with_number(url: str, number: int) -> str:
    """`url`, whose query holds a page number or offset, with another one."""
    parts, name = urlsplit(url), position_of(url).parameter
    pairs = [pair.partition("=") for pair in parts.query.split("&")]
    query = [f"{k}={number}" if unquote_plus(k) == name else k + eq + v for k, eq, v in pairs]
    return parts._replace(query="&".join(query), fragment="").geturl()
