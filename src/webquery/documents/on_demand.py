"""Opens a page for its content: a file that a crawl leaves shut, a ZIP's members, or `inside`.

A crawl's pages show PDF and office files as binary, so that nothing reads one by accident.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote

from webquery.documents.archives import zip_format
from webquery.documents.formats.base import Format
from webquery.documents.formats.detect import detect_format
from webquery.documents.formats.registry import (
    format_named,
    format_of_extension,
    format_of_media_type,
)
from webquery.documents.headers import extension, parse_content_type
from webquery.documents.options import ReadOptions
from webquery.documents.page import Page
from webquery.errors import SourceError

Kind = TypeVar("Kind", bound=Page)

_JSON = {"content-type": "application/json; charset=utf-8"}


class ArchivePage(Page):
    """Several members of an archive. Its tree has a `<member>` for each, round that one's tree."""

    members: Sequence[Page] = ()

    @cached_property
    def handler(self) -> Format:
        return Format(
            name="zip",
            is_text=False,
            model="xml",
            as_xml=lambda _: self._as_xml(),
            text=lambda _: "\n".join(filter(None, (each.text for each in self.members))),
        )

    def _as_xml(self) -> str:
        from html import escape

        from webquery.documents.unified import page_as_xml

        members = (
            f'<member name="{escape(_printable(each.part or ""))}">{page_as_xml(each)}</member>'
            for each in self.members
        )
        return f"<zip>{''.join(members)}</zip>"


def opened(page: Page) -> Page:
    """Give the page whose content the reading options mean. For most, that is the page itself."""
    if page.options.opened or not (page.options.inside or file_format(page)):
        return page
    return page.once(_open)


def file_format(page: Page) -> Format | None:
    """Give the format of a file that is read only on demand."""
    if page.options.format and zip_format(page) == "zip":
        return format_named("zip")  # `format` is then that of its members.
    if page.handler.is_text:
        return None
    found = detect_format(page)
    if found.name == "binary" and page.body and not page.options.format:
        # The reader of the format that it claims can say what is wrong with it.
        found = claimed_file_format(page.url, page.headers) or found
    return found if found.on_demand else None


def claimed_file_format(url: str, headers: Mapping[str, str]) -> Format | None:
    """Give the on-demand format that a download's type or name claims."""
    typed = format_of_media_type(parse_content_type(headers.get("content-type", ""))[0])
    named = format_of_extension(extension(url, headers.get("content-disposition")))
    return next((each for each in (named, typed) if each and each.on_demand), None)


def _open(page: Page) -> Page:
    options = replace(page.options, opened=True)
    found = file_format(page)
    if found is None or found.members is None:
        own = _derived(Page, page, page.url, page.body, page.headers, options)
        own.handler = found or page.handler
        return _inside(own)
    if options.format == found.name:
        options = replace(options, format=None)
    members = [_member(page, name, body, options) for name, body in found.members(page)]
    if len(members) == 1:
        return members[0]
    archive = _derived(ArchivePage, page, page.url, page.body, page.headers, options)
    archive.members = members
    return archive


def _member(archive: Page, name: str, body: bytes, options: ReadOptions) -> Page:
    spelled = quote(name, errors="replace")
    headers = {"content-disposition": f'attachment; filename="{spelled}"'}
    member = _derived(Page, archive, f"{archive.url}#{spelled}", body, headers, options)
    if member.handler.members:
        raise SourceError(
            f"{member.url} is an archive within an archive",
            remedy="unpack the outer one, and name the file in it",
            code="unknown-format",
        )
    member = _inside(member)
    member.part = name
    return member


def _inside(page: Page) -> Page:
    if page.options.inside is None:
        return page
    from webquery.documents.inside import json_inside

    # `format = 'json'` beside `inside` means what is inside.
    options = replace(page.options, format=None)
    outer = (
        page
        if page.options.format != "json"
        else Page(page.url, page.body, page.headers, options=options)
    )
    text = json_inside(outer.tree, page.url, page.options.inside).encode(errors="replace")
    return _derived(Page, page, page.url, text, _JSON, replace(options, encoding=None))


def _derived(
    kind: type[Kind],
    page: Page,
    url: str,
    body: bytes,
    headers: Mapping[str, str],
    options: ReadOptions,
) -> Kind:
    derived = kind(url, body, headers, options=options, root=page.root)
    derived.share_gaps(page)
    return derived


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))
