"""The next page of an HTML listing, from its links' relations, wording, markup and URLs."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

from webquery.documents.page import Page
from webquery.navigation.pagination import pager_markup as markup
from webquery.navigation.pagination.form_pagers import url_of_button
from webquery.navigation.pagination.hidden_pagers import reason_for_more, url_in_attributes
from webquery.navigation.pagination.more_links import continuing_url
from webquery.navigation.pagination.next_words import Wording, wording
from webquery.navigation.pagination.numbered_pagers import numbered_pager
from webquery.navigation.pagination.page_numbers import (
    advances,
    has_cursor,
    is_next_number,
    leads_back,
    names_page,
    position_of,
)
from webquery.navigation.pagination.url_formats import changes_format
from webquery.urls import same_server

_CONTROLS = "a, area, button, input[type=submit], input[type=button], [hx-get], span.disabled"
_RELATED = "[rel~=next i]:is(link, a, area)"
_NAMED_NEXT = re.compile(r"\bnext(?:page|link|btn|postslink)?\b(?! js)|\bpagenext\b|\bolder\b")
_NAMED_ELSEWHERE = re.compile(r"\b(?:last|first|prev|previous|end)\b(?! child)")
_NAMED_PAGING = re.compile(r"\bload ?more\b")
_ICON = re.compile(r"\b(?:chevron|angle|arrow|caret)s? (?:double )?right\b")
_NUMBERS = re.compile("[1-9][0-9]*")
_ROOTED = re.compile(r"(?:https?:/)?/+\w[^%\s]*")
_PAGING = re.compile(
    r"\W*(?:load more\b.{0,20}|(?:show )?more results|next page)\W*", re.IGNORECASE
)


class NextPage(NamedTuple):
    """A listing's next page: its URL or, where it has none, the reason to think that it exists."""

    url: str | None = None
    reason: str | None = None
    control: Element | None = None
    """What a browser would press to go on."""


class _Candidate(NamedTuple):
    """A link that may lead to the next page. Candidates rank by their fields, in this order."""

    advances: bool
    in_pager: bool
    own_path: bool
    worded: Wording
    url: str


def next_in_html(page: Page) -> NextPage:
    related = _related(page)
    if related and advances(page.url, related):
        return NextPage(related)
    pager = numbered_pager(page)
    if related and not (pager and pager.next_url):
        return NextPage(related)  # Only a number could overrule it, so no wording is read.
    controls = list(_next_controls(page))
    candidates = [found for pair in controls if (found := _candidate(*pair, page))]
    if pager and not pager.is_sure and any(map(_is_plain, candidates)):
        pager = None
    if pager and pager.next_url and (not related or advances(page.url, pager.next_url)):
        # A number is surer than a word or arrow, which may jump to the next ten or to the end.
        return NextPage(pager.next_url)
    if related:
        return NextPage(related)
    neighbour = _neighbour(page)
    if neighbour and not any(
        found.advances and found.worded >= Wording.ARROW for found in candidates
    ):
        return NextPage(neighbour)
    ends = any(markup.is_off(control) and markup.in_pager(control) for control, _ in controls)
    if pager is not None or ends:
        # Beside a real pager, a link to some other thing's "next" is none of this listing's.
        goes_on = pager is not None and pager.has_more
        candidates = [
            found
            for found in candidates
            if (found.advances or _is_plain(found) or (goes_on and found.in_pager))
            and found.worded != Wording.DOUBLE_ARROW
        ]
    elif candidates and _links_to_earlier(page):
        candidates = [found for found in candidates if found.own_path or found.in_pager]
    if candidates:
        return NextPage(max(candidates, key=lambda found: found[:-1]).url)
    if pager is None and not ends and (hidden := url_in_attributes(page)):
        return NextPage(hidden)
    if (control := _scripted(controls, page) or (pager and pager.next_control)) is not None:
        if sent := url_of_button(control, page):
            return NextPage(sent)
        label = _label(control)[:40]
        reason = f"its {label or 'next'!r} control has no URL, only a script or a form"
        return NextPage(reason=reason, control=control)
    if pager and pager.has_more:
        return NextPage(reason="its pager shows later pages, and has no link to the next one")
    if pager or ends:
        return NextPage()
    more = continuing_url(page)
    return NextPage(more, None if more else reason_for_more(page))


def _related(page: Page) -> str | None:
    """The first `rel=next` URL that names a later page, or else the first."""
    links = [(markup.target(link, page), link) for link in page.tree.select(_RELATED)]
    later = {url: advances(page.url, url) for url, _ in links if url}
    for url, link in sorted(links, key=lambda pair: not later.get(pair[0] or "")):
        if not url or leads_back(page.url, url) or changes_format(page.url, url):
            continue
        if not markup.is_off(link) and not markup.in_widget(link, page):
            return url
    return None


def _is_plain(found: _Candidate) -> bool:
    """Whether it says "next" and changes only the query, as a listing's own link does."""
    return found.own_path and found.worded is Wording.NEXT


def _next_controls(page: Page) -> Iterator[tuple[Element, Wording]]:
    for control in page.tree.select(_CONTROLS):
        worded = _wording_of(control)
        if (
            worded is not None
            and worded is not Wording.ELSEWHERE
            and not markup.in_widget(control, page)
        ):
            yield control, worded


def _wording_of(control: Element) -> Wording | None:
    text = " ".join(control.stripped_strings)
    labels = [text, control.attr("aria-label"), control.attr("title"), control.attr("value")]
    labels += [image.attr("alt") for image in control.iter_elements(("img", "area"), True)]
    wordings = [wording(label) for label in labels if label]
    for decisive in (Wording.NEXT, Wording.TITLED, Wording.ELSEWHERE):
        if decisive in wordings:
            return decisive
    shown = next(filter(None, wordings), None)
    parent = control.parent
    named = markup.names(control)
    if isinstance(parent, Element) and _tells_direction(outer := f"{named} {markup.names(parent)}"):
        is_for_it = markup.is_wrapper(parent) and len(parent.select("a, button")) < 2
        named = outer if is_for_it else named
    if _NAMED_NEXT.search(named):
        return Wording.NEXT if len(text) <= 20 and shown is not Wording.MORE else Wording.TITLED
    if shown is not Wording.MORE and _NAMED_ELSEWHERE.search(named):
        # A list's `last` class is on whatever stands last, and that may be a plain next arrow.
        return shown if shown is Wording.ARROW else None
    if shown is None and not text:
        icons = " ".join(
            f"{markup.names(icon)} {re.sub('[^a-z]', ' ', (icon.attr('src') or '')[-40:])}"
            for icon in control.iter_elements()
        )
        if _NAMED_NEXT.search(icons) or _ICON.search(icons):
            return Wording.DOUBLE_ARROW if re.search("double|angles", icons) else Wording.ARROW
    return shown


@lru_cache(maxsize=1024)
def _tells_direction(named: str) -> bool:
    return bool(_NAMED_NEXT.search(named) or _NAMED_ELSEWHERE.search(named))


def _candidate(control: Element, worded: Wording, page: Page) -> _Candidate | None:
    url = markup.target(control, page)
    if not url or markup.is_off(control) or leads_back(page.url, url):
        return None
    if changes_format(page.url, url):
        return None
    here, there = position_of(page.url), position_of(url)
    is_later, in_pager = advances(page.url, url), markup.in_pager(control)
    own_path = here.path == there.path
    if not same_server(page.url, url) and not in_pager:
        return None
    if own_path and not is_later and (there.number or 0) < (here.number or 0) and there.number:
        return None
    # A shop's button may ask another path for the next rows alone.
    loads_rows = (there.number or 0) > (here.number or 0) and _turns_pages(control)
    if worded is Wording.MORE and not (is_later or loads_rows or (own_path and has_cursor(url))):
        return None
    if worded in (Wording.ARROW, Wording.DOUBLE_ARROW) and not (
        in_pager or own_path or there.number is not None or _counts_up(page.url, url)
    ):
        return None
    return _Candidate(is_later, in_pager, own_path, worded, url)


def _counts_up(url: str, target: str) -> bool:
    """Whether the URLs differ only in a number, as `/comic/7` and `/comic/8` do."""
    return re.sub(r"[-_/]?\d+|/$", "", url) == re.sub(r"[-_/]?\d+|/$", "", target)


def _neighbour(page: Page) -> str | None:
    """A link, however worded, to the page numbered one higher."""
    number = position_of(page.url).number
    digits = str(2 if number is None else number + 1)
    for link in page.tree.select("a[href]"):
        href = (link.attr("href") or "").strip()
        # Resolving is costly, and an href with a whole path of its own must spell the number.
        is_spelled = digits in href and digits in _NUMBERS.findall(href)
        if not is_spelled and _ROOTED.fullmatch(href):
            continue
        url = markup.target(link, page)
        if not url or not is_next_number(page.url, url):
            continue
        if not markup.is_off(link) and not changes_format(page.url, url):
            return url
    return None


def _links_to_earlier(page: Page) -> bool:
    """Whether any link leads to a page with a lower number."""
    here = position_of(page.url)
    if not here.number:
        return False
    urls = filter(None, (markup.target(link, page) for link in page.tree.select("a[href]")))
    return any(
        there.same_listing(here) and (there.number or 0) < here.number
        for there in map(position_of, urls)
    )


def _scripted(controls: list[tuple[Element, Wording]], page: Page) -> Element | None:
    for control, worded in sorted(controls, key=lambda pair: -pair[1]):
        if markup.is_off(control) or markup.target(control, page):
            continue
        if not markup.is_scripted(control):
            continue
        if (worded is not Wording.MORE and markup.in_pager(control)) or _turns_pages(control):
            return control
        if worded is Wording.NEXT and _sends_page_number(control):
            return control
    return None


def _label(control: Element) -> str:
    return " ".join((control.text or control.attr("value") or "").split())


def _turns_pages(control: Element) -> bool:
    return bool(_PAGING.fullmatch(_label(control)) or _NAMED_PAGING.search(markup.names(control)))


def _sends_page_number(control: Element) -> bool:
    form = control.closest("form")
    fields = [] if form is None else form.select("input[type=hidden i], button[name]")
    return any(names_page(field.attr("name") or "") for field in fields)
