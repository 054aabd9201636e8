"""Repairs that make turbohtml's XML form of an HTML tree one that any XML parser accepts."""

import re

from webquery.documents.names import element_name

_SUSPECT = re.compile(
    r"<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^>]*>"
    r'|<(/?)(?=[^\s>:]*+(?::|(?: (?!xmlns)[^\s=:]++="[^"]*+")*+ ))'
    r'([^\s/>]+)((?: [^\s=]+="[^"]*")*)(/?)>',
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r' ([^\s=]+)="([^"]*)"')
_XLINK = "http://www.w3.org/1999/xlink"


def repaired(xml: str) -> str:
    """Without DOCTYPE or default namespaces, and with every prefix (`o:p`) declared."""
    return _SUSPECT.sub(_repair, xml)


def _repair(match: re.Match[str]) -> str:
    closing, tag, attributes, empty = match.groups()
    if tag is None:
        return match[0] if match[0].startswith("<!--") else ""
    tag = _qualified(tag)
    if closing:
        return f"</{tag}>"
    kept = {
        _qualified(name): value
        for name, value in _ATTRIBUTE.findall(attributes)
        if name.partition(":")[0] != "xmlns"
    }
    for prefix, colon, _ in [name.partition(":") for name in (tag, *kept)]:
        if colon and prefix != "xml":
            kept[f"xmlns:{prefix}"] = _XLINK if prefix == "xlink" else _namespace(prefix)
    pairs = "".join(f' {name}="{value}"' for name, value in kept.items())
    return f"<{tag}{pairs}{empty}>"


def _qualified(name: str) -> str:
    prefix, colon, local = name.partition(":")
    if not colon or (
        (prefix == "xml" or element_name(prefix) == prefix) and element_name(local) == local
    ):
        return name
    return element_name(name)


def _namespace(prefix: str) -> str:
    return f"urn:html-prefix:{prefix if prefix.isascii() else prefix.encode().hex()}"
