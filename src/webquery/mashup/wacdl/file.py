"""Read and write WACDL files. wacdl.xsd states the same rules for editors and validators."""

import re
from collections.abc import Collection, Iterator
from dataclasses import astuple
from difflib import get_close_matches
from pathlib import Path
from typing import cast, get_args
from xml.sax.saxutils import escape, quoteattr

from turbohtml import Comment, Element, Node, Text

from webquery.atomic import replacing
from webquery.documents.formats.xml.tree import child_elements
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.errors import LimitError, SourceError, UsageError
from webquery.mashup.wacdl.description import (
    COLUMNS,
    Area,
    Content,
    ContentKind,
    Description,
    InputType,
    MashupTarget,
    PartBox,
)
from webquery.settings.fields import Settings

VERSIONS = ("1", "2")
"""Version 2 only adds the attributes that place a part, so version 1 is read as it stands."""
INPUT_TYPES: tuple[InputType, ...] = get_args(InputType)
CONTENT_TYPES = (*get_args(ContentKind), "text list", "image list", "link list", "object list")

_MEASURES = {
    "left": range(COLUMNS),
    "top": range(100_001),
    "width": range(1, COLUMNS + 1),
    "height": range(100, 4001),
}
_ONCE = ("StartPage", "InputType", "InputArea", "ContentStyle", "Query")
_ITEMS = (*_ONCE, "ContentArea", "ContentType")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_MARKUP = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|(<)[^/!]", re.DOTALL)
_LINE = "webquery:line"
_DEFAULTS = Settings()


class _InvalidElement(Exception):
    """An element that breaks a rule of WACDL, with its line."""

    def __init__(self, element: Element, cause: str, remedy: str) -> None:
        self.line, self.cause, self.remedy = _line(element), cause, remedy


def read_description(path: Path, settings: Settings = _DEFAULTS) -> Description:
    """Raise UsageError, with the line and the cause, for a file that is not WACDL."""
    try:
        with path.open("rb") as file:
            body = file.read(settings.max_query + 1)
    except OSError as error:
        raise UsageError(
            f"cannot read {path}: {error.strerror}",
            remedy="name a WACDL file, or make one with --edit",
            code="unreadable-file",
        ) from error
    return parse_description(body, path, settings)


def parse_description(body: bytes, path: Path, settings: Settings = _DEFAULTS) -> Description:
    if len(body) > settings.max_query:
        raise LimitError(
            f"{path} is longer than {settings.max_query:,} bytes",
            remedy="raise --max-query",
            code="max-query",
            setting="max_query",
        )
    options = ReadOptions(
        format="xml", max_bytes=settings.max_query, max_nesting=settings.max_nesting
    )
    try:
        return _description(_with_lines(Page(str(path), body, options=options)), path.parent)
    except SourceError as error:
        raise UsageError(
            error.cause, remedy="correct the file", code=error.code, setting=error.setting
        ) from None
    except _InvalidElement as invalid:
        raise UsageError(
            f"{path}, line {invalid.line}: {invalid.cause}",
            remedy=invalid.remedy,
            code="bad-mashup",
        ) from None


def write_description(description: Description, path: Path) -> None:
    """Replace the file atomically. A description that could not be read back is refused."""
    body = to_wacdl(description).encode(errors="xmlcharrefreplace")
    parse_description(body, path)
    with replacing(path) as draft:
        draft.path.write_bytes(body)


def to_wacdl(description: Description) -> str:
    # A file that has no use for version 2 stays readable for the releases before it.
    is_placed = any((t.left, t.top, t.live_box) != (None,) * 3 for t in description.targets)
    version = VERSIONS[is_placed]
    attributes = _attributes(version=version, title=description.title, keyword=description.keyword)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        *(f"<!--{comment}-->" for comment in description.comments),
        f"<wacdl{attributes}>",
        *(f"  {line}" for target in description.targets for line in _target_lines(target)),
        "</wacdl>\n",
    ]
    return "\n".join(lines)


def _with_lines(page: Page) -> Node:
    """Give the page's tree, with each element's line number as an attribute.

    The XML parser keeps no positions, but elements come in the order of their start tags.
    """
    tree, source = page.tree, page.source
    starts = (found.start() for found in _MARKUP.finditer(source) if found[1])
    line, counted = 1, 0
    for element in tree.select("*"):
        start = next(starts, counted)
        line, counted = line + source.count("\n", counted, start), start
        element.attrs[_LINE] = str(line)
    return tree


def _line(element: Element) -> int:
    return int(element.attr(_LINE) or 1)


def _description(tree: Node, folder: Path) -> Description:
    (root,) = child_elements(tree)
    _check_name(root, ("wacdl",))
    if (version := root.attr("version") or VERSIONS[0]).strip().removesuffix(".0") not in VERSIONS:
        cause = f"the file is of version {version}, and this webquery reads up to {VERSIONS[-1]}"
        raise _InvalidElement(root, cause, "upgrade webquery")
    _check_attributes(root, ("version", "title", "keyword"))
    _check_no_text(root)
    targets: dict[str, MashupTarget] = {}
    comments: list[str] = []
    for node in root:
        if isinstance(node, Comment):
            comments.append(node.data)
        elif isinstance(node, Element):
            target = _target(node, f"part{len(targets) + 1}", comments)
            if targets.setdefault(target.name, target) is not target:
                raise _InvalidElement(node, f"two targets are named {target.name!r}", "rename one")
            comments = []
    return Description(
        title=root.attr("title") or "Mashup",
        keyword=root.attr("keyword") or None,
        targets=tuple(targets.values()),
        comments=(*(node.data for node in tree if isinstance(node, Comment)), *comments),
        folder=folder,
    )


def _target(element: Element, default_name: str, comments: list[str]) -> MashupTarget:
    _check_name(element, ("target",))
    _check_attributes(element, ("name", "title", "browser", *_MEASURES, "live-box"))
    _check_no_text(element)
    items: dict[str, list[Element]] = {name: [] for name in _ITEMS}
    for item in child_elements(element):
        _check_item(item)
        if item.tag in _ONCE and items[item.tag]:
            raise _InvalidElement(
                item, f"the target has a second <{item.tag}>", "make it two targets"
            )
        items[item.tag].append(item)
    given = {name: items[name][0] for name in _ITEMS if items[name] and _value(items[name][0])}
    _check_combination(element, given)
    values = {name: _value(item) for name, item in given.items()}
    browser = _choice(element, "browser", element.attr("browser") or "false", _BOOLEANS)
    sizes = {n: _size(element, n, text) for n in _MEASURES if (text := element.attr(n)) is not None}
    if ("left" in sizes) != ("top" in sizes):
        raise _InvalidElement(element, "the target has only one of left and top", "give both")
    return MashupTarget(
        name=(element.attr("name") or "").strip() or default_name,
        title=element.attr("title") or None,
        start_page=values.get("StartPage"),
        input_type=_input_type(given.get("InputType")),
        input_area=_area(given["InputArea"]) if "InputArea" in given else None,
        contents=() if "Query" in given else _contents(element, items),
        style=values.get("ContentStyle"),
        query=values.get("Query"),
        browser=_BOOLEANS[browser],
        width=sizes.get("width"),
        height=sizes.get("height"),
        left=sizes.get("left"),
        top=sizes.get("top"),
        live_box=_live_box(element),
        comments=(*comments, *(n.data for n in element.descendants if isinstance(n, Comment))),
        line=_line(element),
    )


def _check_item(item: Element) -> None:
    _check_name(item, _ITEMS)
    _check_attributes(item, ("signature",) if item.tag.endswith("Area") else ())
    for inner in child_elements(item):
        raise _InvalidElement(
            inner, f"<{item.tag}> holds the element <{inner.tag}>", "write < as &lt;"
        )


def _check_combination(target: Element, given: dict[str, Element]) -> None:
    if "Query" in given:
        for name in given.keys() - {"Query", "ContentStyle"}:
            cause = f"a target with a <Query> takes no <{name}>"
            raise _InvalidElement(given[name], cause, "make it a target of its own")
    elif "StartPage" not in given:
        raise _InvalidElement(target, "the target has no <StartPage>", "give it one, or a <Query>")
    elif "InputArea" in given and "InputType" not in given:
        remedy = f"add one: {', '.join(INPUT_TYPES)}"
        raise _InvalidElement(given["InputArea"], "the <InputArea> has no <InputType>", remedy)


def _input_type(item: Element | None) -> InputType | None:
    if item is None:
        return None
    return cast(InputType, _choice(item, "<InputType>", item.text, INPUT_TYPES))


def _contents(target: Element, items: dict[str, list[Element]]) -> tuple[Content, ...]:
    areas, types = items["ContentArea"], items["ContentType"]
    for item in (*areas[len(types) :], *types[len(areas) :]):
        other = "ContentType" if item.tag == "ContentArea" else "ContentArea"
        raise _InvalidElement(item, f"the <{item.tag}> has no <{other}>", "give the two in pairs")
    if not areas:
        raise _InvalidElement(
            target, "the target has no <ContentArea>", "say which part of it to show"
        )
    contents = []
    for area, type_ in zip(areas, types, strict=True):
        kind, _, many = _choice(type_, "<ContentType>", type_.text, CONTENT_TYPES).partition(" ")
        contents.append(Content(_area(area), cast(ContentKind, kind), bool(many)))
    return tuple(contents)


def _area(item: Element) -> Area:
    if (path := _value(item)) is None:
        raise _InvalidElement(
            item, f"the <{item.tag}> is empty", "give a selector, an XPath or a path"
        )
    return Area(path, item.attr("signature") or None, _line(item))


def _value(item: Element) -> str | None:
    text = item.text.strip()
    return None if text.lower() in ("", "null") else text


def _live_box(element: Element) -> PartBox | None:
    if not (texts := (element.attr("live-box") or "").split()):
        return None
    if len(texts) != len(_MEASURES):
        raise _InvalidElement(element, "live-box takes four numbers", f"give {' '.join(_MEASURES)}")
    return PartBox(**{n: _size(element, n, text) for n, text in zip(_MEASURES, texts, strict=True)})


def _size(element: Element, name: str, text: str) -> int:
    allowed = _MEASURES[name]
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or int(text) not in allowed:
        remedy = f"give a whole number from {allowed[0]} to {allowed[-1]}"
        raise _InvalidElement(element, f"{name} cannot be {text!r}", remedy)
    return int(text)


def _choice(element: Element, what: str, text: str, allowed: Collection[str]) -> str:
    for choice in allowed:
        if choice.lower() == " ".join(text.lower().split()):
            return choice
    raise _InvalidElement(
        element, f"{what} cannot be {text.strip()[:60]!r}", _suggestion(text, allowed)
    )


def _check_name(element: Element, allowed: Collection[str]) -> None:
    if element.tag not in allowed:
        raise _InvalidElement(
            element, f"<{element.tag}> cannot stand here", _suggestion(element.tag, allowed)
        )


def _check_attributes(element: Element, allowed: Collection[str]) -> None:
    for name in element.attrs:
        if name not in allowed and name != "xmlns" and ":" not in name:
            remedy = _suggestion(name, allowed) if allowed else "remove it"
            raise _InvalidElement(element, f"<{element.tag}> has no attribute {name!r}", remedy)


def _check_no_text(element: Element) -> None:
    for node in element:
        if isinstance(node, Text) and (text := node.data.strip()):
            cause = f"<{element.tag}> holds the loose text {text[:40]!r}"
            raise _InvalidElement(element, cause, "put it in its element, or in a comment")


def _suggestion(wrong: str, allowed: Collection[str]) -> str:
    spellings = {name.lower(): name for name in allowed}
    if close := get_close_matches(wrong.strip().lower()[:60], spellings, 1, 0.8):
        return f"write {spellings[close[0]]}"
    return f"use one of: {', '.join(allowed)}" if len(allowed) > 1 else f"use {next(iter(allowed))}"


def _target_lines(target: MashupTarget) -> Iterator[str]:
    attributes = _attributes(
        name=target.name,
        title=target.title,
        browser="true" if target.browser else None,
        width=target.width,
        height=target.height,
        left=target.left,
        top=target.top,
        **{"live-box": " ".join(map(str, astuple(target.live_box))) if target.live_box else None},
    )
    items: list[tuple[str, str | Area | None]] = [
        ("StartPage", target.start_page),
        ("InputType", target.input_type),
        ("InputArea", target.input_area),
    ]
    for content in target.contents:
        items += [("ContentArea", content.area), ("ContentType", content.type)]
    items += [("Query", target.query), ("ContentStyle", target.style)]
    yield from (f"<!--{comment}-->" for comment in target.comments)
    yield f"<target{attributes}>"
    for name, value in items:
        if isinstance(value, Area):
            yield f"  <{name}{_attributes(signature=value.signature)}>{escape(value.path)}</{name}>"
        elif value is not None:
            yield f"  <{name}>{escape(value)}</{name}>"
    yield "</target>"


def _attributes(**values: str | int | None) -> str:
    return "".join(f" {n}={quoteattr(str(v))}" for n, v in values.items() if v is not None)
