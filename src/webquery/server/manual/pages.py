"""Turn a page of the manual from Markdown into HTML."""

import re
from collections import Counter
from html import escape
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt
from markdown_it.token import Token

_FRAME = Template(Path(__file__).with_name("page.html").read_text("utf-8"))


def as_html(markdown: str, depth: int) -> str:
    """`depth` counts the folders between the manual's top and the page. Links stay as written."""
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(markdown)
    seen: Counter[str] = Counter()
    title, sections = "", []
    for at, token in enumerate(tokens):
        if token.type != "heading_open":
            continue
        text = _text_of(tokens[at + 1])
        # GitHub's names, which the pages' links are written for.
        name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
        token.attrSet("id", f"{name}-{seen[name]}" if seen[name] else name)
        seen[name] += 1
        title = title or text
        if token.tag == "h2":
            sections.append(f'<a href="#{token.attrs["id"]}">{escape(text)}</a>')
    return _FRAME.substitute(
        top="../" * depth or "./",
        title=escape(title),
        sections="\n".join(sections),
        content=parser.renderer.render(tokens, parser.options, {}),
    )


def _text_of(line: Token) -> str:
    return "".join(part.content for part in line.children or ())
