"""Build a browser's tree for HTML and XHTML, and find its live elements."""

import re
from itertools import islice

import turbohtml
from turbohtml import Document, Element, Node

from webquery.documents.encodings import decode, detected_encoding, is_label, xml_encoding
from webquery.documents.source import Source

MAX_DEPTH = 512
"""Where the parser, like Chromium's, stops nesting: deeper elements become siblings."""

_HALF_WAY = MAX_DEPTH // 2
_AT_MAX_DEPTH = turbohtml.XPath("/*" * MAX_DEPTH)
_META_CHARSET = re.compile(rb"<meta[^>]+charset", re.I)
_XML_ONLY_SYNTAX = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)"
    r"""|<(?P<tag>[\w:-]++)(?:[^<>"'/]|"[^"<]*+"|'[^'<]*+')*+/>"""
    r"|<(?P<raw>script|style)\b.*?(?:</(?P=raw)|\Z)",
    re.S,
)


def html_tree(source: Source) -> Document:
    """Parse HTML or XHTML. Nesting past `MAX_DEPTH` is noted as a gap."""
    if _is_xhtml(source):
        tree = _parse_xhtml(source.decoded_unchecked)
    else:
        tree = _parse_html(source.content, source.stated_encoding, source.url)
    if _reaches_max_depth(tree):
        detail = f"elements nested deeper than {MAX_DEPTH} were read as siblings"
        source.note("truncated", detail, code="deep-html")
    return tree


def html_encoding(source: Source, tree: Document) -> str:
    """Give the encoding in which `html_tree` read a source."""
    if _is_xhtml(source):
        return source.data_encoding
    stated = source.stated_encoding
    return stated if stated and not is_label(stated) else tree.encoding or "UTF-8"


def _is_xhtml(source: Source) -> bool:
    return source.media_type.endswith("xml") or source.url.endswith((".xhtml", ".xht"))


def _parse_html(content: bytes, stated: str | None, url: str) -> Document:
    if stated and not is_label(stated):
        return _parse(decode(content, stated), None)
    if stated is None and not _META_CHARSET.search(content, 0, 1024):
        stated = xml_encoding(content)
    tree = _parse(content, stated)
    is_default = tree.encoding_confidence == "tentative" and tree.encoding == "windows-1252"
    if is_default and not content.isascii():
        tree = _parse(content, detected_encoding(content, url))
    return tree


def _parse_xhtml(text: str) -> Document:
    """Read XML's `<script/>` and CDATA as XML means them, and the rest as HTML."""
    return _parse(_XML_ONLY_SYNTAX.sub(_as_html, text), None)


def _reaches_max_depth(tree: Document) -> bool:
    # Such a tree has a run of _HALF_WAY elements that are all half as deep: a sample meets one.
    for element in islice(tree.iter_elements(), _HALF_WAY, None, _HALF_WAY):
        if next(islice(element.ancestors, _HALF_WAY - 1, None), None) is not None:
            return bool(_AT_MAX_DEPTH(tree))
    return False


def live_elements(tree: Node, tags: tuple[str, ...] | None) -> list[Element]:
    """List the elements with these tags, or all, but for those in a `<template>`."""
    # For one tag, `find_all` uses an index that the tree keeps, in place of a pass over it.
    found = tree.find_all(tags[0]) if tags and len(tags) == 1 else list(tree.iter_elements(tags))
    if not found or tree.find("template") is None:
        return found
    inert: set[Element] = set()
    for template in tree.select("template:not([shadowrootmode])"):
        if template not in inert:
            inert.update(template.iter_elements())
    return [element for element in found if element not in inert]


def _parse(markup: str | bytes, encoding: str | None) -> Document:
    # A declarative shadow tree stays in its template, where selectors and links can reach it.
    return turbohtml.parse(markup, encoding=encoding, allow_declarative_shadow_roots=False)


def _as_html(found: re.Match[str]) -> str:
    if found["text"] is not None:
        import html

        return html.escape(found["text"], quote=False)
    if found["tag"] and found["tag"] != "br":  # HTML reads </br> as a second break.
        return f"{found[0][:-2]}></{found['tag']}>"
    return found[0]
