"""Narrows a selector with pseudo-classes, so that it passes over elements that are not wanted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from turbohtml import Element

from webquery.locate.class_names import PLAIN_NAME, classes_of, is_lasting, lasting_classes
from webquery.locate.lists.fillers import says_advert
from webquery.locate.lists.links import names_parent
from webquery.locate.paths import css_name, id_of
from webquery.locate.selector_writer.steps import css_string, steps_of

_MOST_TESTS = 4
_COMPARED = 48


class _Test(NamedTuple):
    css: str
    lacks: str | None = None
    """The words that the element must not contain, which the native matcher cannot test."""

    def passes(self, element: Element) -> bool:
        return self.lacks not in element.text if self.lacks else element.matches(self.css)


def exclusions(wanted: Sequence[Element], unwanted: Sequence[Element]) -> tuple[str, int]:
    """Give a few tests that every wanted element passes, and how many unwanted ones pass too."""
    css, left, tried = "", list(unwanted), set()
    for _ in range(_MOST_TESTS):
        if (odd := next((each for each in left if each not in tried), None)) is None:
            break
        tried.add(odd)
        tests = (test for test in dict.fromkeys(_tests(wanted[0], odd)) if not test.passes(odd))
        if passed := [test for test in tests if all(map(test.passes, wanted))]:
            best = min(passed, key=lambda test: sum(map(test.passes, left[:50])))
            css, left = css + best.css, list(filter(best.passes, left))
    return css, len(left)


def _tests(wanted: Element, unwanted: Element) -> Iterator[_Test]:
    """Naming what to leave out comes first, since that cannot lose a record of another page."""
    names = [*classes_of(unwanted, "naming"), *classes_of(unwanted, "state")][:4]
    marks = [f".{css_name(name)}" for name in names]
    if (own_id := id_of(unwanted)) and is_lasting(own_id, ""):
        marks.append(f"#{css_name(own_id)}")
    yield from (_Test(f":not({mark})") for mark in marks)
    for text in list(unwanted.stripped_strings)[:_COMPARED]:
        if (says_advert(text) or names_parent(text)) and len(text) > 2:
            yield _Test(f":not(:contains({css_string(text)}))", text)
    inner = _inner_steps(unwanted)
    yield from map(
        _Test,
        [
            *(f":has({css})" for css in ("h2", "h3", "h4", "a[href]", "td + td")),
            ':not([href^="?"])',
            ':not(:has([href^="?"]))',
            *(f":not(:has({css}))" for css in inner),
            *(f":has({css})" for css in _inner_steps(wanted)),
            *(f".{css_name(name)}" for name in lasting_classes(wanted)),
            *(f":not([{name}])" for name in unwanted.attrs if PLAIN_NAME.fullmatch(name)),
            *(f":not(.{css_name(name)})" for name in classes_of(unwanted, "layout")[:3]),
            *_by_link(wanted, unwanted),
            "[class]",
            ":not(:empty)",
            ":not(:first-child)",
        ],
    )


def _by_link(wanted: Element, unwanted: Element) -> Iterator[str]:
    """Name a URL only where it is surely no record's: a parent folder, or a link set apart."""
    if (href := unwanted.attr("href")) and unwanted.parent != wanted.parent:
        yield f":not([href={css_string(href)}])"
    for link in unwanted.select("a[href]")[:1]:
        if names_parent(link.text):
            yield f":not(:has([href={css_string(link.attr('href') or '')}]))"


def _inner_steps(element: Element) -> list[str]:
    inner = list(element.iter_elements())[:_COMPARED]
    best = (next(step for step in steps_of(each) if step.css[0] != "#") for each in inner)
    return [step.css for step in sorted(dict.fromkeys(best), key=lambda step: step.cost)][:24]
