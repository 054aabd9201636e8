"""Takes JSON out of a page: from a script element, an attribute or a script's variable."""

import json
import re
from collections.abc import Iterator

from turbohtml import Document, Element

from webquery.errors import QueryError, SourceError, Span

JSON_LD = 'script[type="application/ld+json" i]'

_NAME = r"[A-Za-z_$][\w$]*+"
_VARIABLE = re.compile(rf"{_NAME}(?:\.{_NAME})*+")
_GLOBAL = r"(?:window|self|globalThis)"
_VALUE = r"\s*+[=:]\s*+(?:[\w$.]++\s*+\|\|\s*+)?(?=[\[{]|JSON\.parse\()"
_ASSIGNMENT = re.compile(
    rf"(?<![\w$.])({_NAME}(?:\.{_NAME})*+)(?:\[[\"']({_NAME})[\"']\])?\s*+=\s*+"
    r"(?=[\[{]|JSON\.parse\()"
)
_STRING = re.compile(r"""JSON\.parse\(\s*+(["'`])((?:(?!\1)[^\\]|\\.)*+)\1""", re.S)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.S)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\n": ""}
_PSEUDO = re.compile(r"(.*?)(?:::text|::attr\(\s*+([^)\s]++)\s*+\))?\s*", re.S)
_XPATH = re.compile(r"\(*\.?/")
_WRAPPING = re.compile(r"\A(?:\s|//|/\*|\*/|<!--|<!\[CDATA\[)*+")
_EMPTY = re.compile(r"\{\s*\}|\[\s*\]")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_MAX_PLACES = 40


def json_inside(tree: Document, url: str, place: str) -> str:
    """Give the JSON text at a place. Where several elements match, it is an array of them all."""
    texts = _texts_at(tree, place)
    if not texts:
        known = ", ".join(map(repr, list(json_places(tree))[:8]))
        raise SourceError(
            f"{url} has no JSON inside {place!r}" + (f"; it has some in {known}" if known else ""),
            remedy="name a selector or a script's variable that holds it; "
            "if scripts add it, add --browser",
            code="no-match",
        )
    if len(texts) == 1:
        return texts[0]
    items = [text[1:-1].strip() if text.startswith("[") else text for text in texts]
    return f"[{','.join(filter(None, items))}]"


def json_places(tree: Document) -> Iterator[str]:
    """Yield each value of `inside` that may find JSON in a page."""
    places: dict[str, None] = {}
    for script in tree.select("script:not([src])"):
        kind, name = (script.attr("type") or "").lower(), script.attr("id") or ""
        if kind == "application/ld+json":
            places["json-ld"] = None
        elif "json" in kind and re.fullmatch(r"[A-Za-z_][\w-]*", name):
            places[f"#{name}"] = None
        elif re.fullmatch(r"[\w/+.-]*json", kind):
            places[f'script[type="{kind}"]'] = None
        else:
            places |= {".".join(filter(None, n)): None for n in _ASSIGNMENT.findall(script.text)}
    for element in tree.select("*"):
        for name in element.attrs:
            value = element.attr(name) or ""
            if value.startswith(('{"', "[{")) and re.fullmatch(r"[a-z][\w-]*", name):
                places[f"[{name}]::attr({name})"] = None
    yield from list(places)[:_MAX_PLACES]


def _texts_at(tree: Document, place: str) -> list[str]:
    place = JSON_LD if place.strip().lower() == "json-ld" else place.strip()
    is_variable = _VARIABLE.fullmatch(place) is not None
    if is_variable and (assigned := _assigned(tree, place)):
        return [assigned]
    texts = _by_xpath(tree, place) if _XPATH.match(place) else _by_css(tree, place, is_variable)
    return [text for text in map(_json_in, texts) if text]


def _by_xpath(tree: Document, place: str) -> list[str]:
    try:
        found = tree.xpath(place)
    except (TypeError, ValueError) as error:
        raise _selector_error(f"inside = {place!r} is no XPath 1.0: {error}", place) from None
    items = found if isinstance(found, list) else [found]
    return [each.text if isinstance(each, Element) else str(each) for each in items]


def _by_css(tree: Document, place: str, is_variable: bool) -> list[str]:
    parsed = _PSEUDO.fullmatch(place)
    assert parsed is not None
    selector, attribute = parsed[1] or "*", parsed[2]
    try:
        elements = tree.select(selector)
    except ValueError as error:
        if is_variable:
            return []
        cause = f"inside = {place!r} is no CSS selector and no variable: {error}"
        raise _selector_error(cause, place) from None
    return [each.attr(attribute) or "" if attribute else each.text for each in elements]


def _selector_error(cause: str, place: str) -> QueryError:
    return QueryError(
        cause,
        remedy="write it as '#__NEXT_DATA__', 'div::attr(data-props)' or 'window.STATE'",
        span=Span(0, len(place)),
        text=place,
        code="bad-selector",
    )


def _json_in(text: str) -> str | None:
    """Give an element's JSON. Damaged JSON is given as it is, for its reader to report."""
    text = _WRAPPING.sub("", text)
    if text.startswith(("{", "[")):
        return _literal(text, 0) or text.strip()
    assigned = _ASSIGNMENT.search(text)
    return _literal(text, assigned.end()) if assigned else None


def _assigned(tree: Document, variable: str) -> str | None:
    """Give the last value that is not empty, as scripts often begin with `x = x || {}`."""
    *owners, name = map(re.escape, re.sub(rf"^{_GLOBAL}\.", "", variable).split("."))
    path = r"\.".join([*owners, name])
    owner = r"\.".join(owners) or _GLOBAL
    target = re.compile(
        rf"(?<![\w$.])(?:{_GLOBAL}\.)?(?:{path}|{owner}\[[\"']{name}[\"']\]|[\"']{path}[\"']){_VALUE}"
    )
    scripts = [script.text for script in tree.select("script:not([src])")]
    found = [(text, match) for text in scripts for match in target.finditer(text)]
    found.sort(key=lambda each: "=" in each[1][0])  # An assignment counts before an object's key.
    values = (_literal(text, match.end()) for text, match in reversed(found[-_MAX_PLACES:]))
    last = None
    for value in filter(None, values):
        if not _EMPTY.fullmatch(value):
            return value
        last = last or value
    return last


def _literal(text: str, start: int) -> str | None:
    """Give as JSON the value that begins here. What is JSON already keeps every digit."""
    if quoted := _STRING.match(text, start):
        text, start = _ESCAPE.sub(_unescaped, quoted[2]).strip(), 0
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if not text.startswith(("{", "["), start):
        return None
    try:
        return text[start : _DECODER.raw_decode(text, start)[1]]
    except RecursionError:
        return text[start:]
    except ValueError:
        pass
    import chompjs

    try:
        script = text[start:]
        return json.dumps(
            _without_undefined(chompjs.parse_js_object(script, loader_kwargs={"strict": False}))
        )
    except (ValueError, RecursionError):
        return None


def _without_undefined(value: object) -> object:
    """chompjs gives as text what JSON cannot say, among it the minifiers' `!0` for true."""
    if isinstance(value, dict):
        return {key: _without_undefined(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_undefined(each) for each in value]
    words = {"undefined": None, "void 0": None, "!0": True, "!1": False}
    return words.get(value, value) if isinstance(value, str) else value if value == value else None


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[3])
