"""`Page`: a document with its format and its tree."""

from collections.abc import Iterator, Mapping

import turbohtml
from turbohtml import Document, Namespace

from webquery import urls
from webquery.documents import encodings
from webquery.documents.formats.base import Format, TreeModel
from webquery.documents.formats.detect import detect_format
from webquery.documents.formats.html.tree import html_encoding, live_elements
from webquery.documents.formats.registry import BINARY
from webquery.documents.options import ReadOptions
from webquery.documents.source import DETECT_ALL, NO_HEADERS, Source
from webquery.documents.text import collapse_spaces, visible_text
from webquery.documents.visible.deferred import with_deferred
from webquery.documents.visible.styles import Styles
from webquery.errors import SourceError
from webquery.lazy import cached_property

# A folder's links are resolved as if it were served here, so `/` and `..` end at its root.
_FOLDER_SITE = "https://folder.invalid/"


class Page(Source):
    """A source with its format, tree, title and text, each read when first asked for.

    `root` is the file URL of a local page's site.
    """

    part: str | None = None
    """Its name in the archive that it came from."""

    def __init__(
        self,
        url: str,
        body: bytes,
        headers: Mapping[str, str] = NO_HEADERS,
        *,
        options: ReadOptions = DETECT_ALL,
        root: str | None = None,
    ) -> None:
        super().__init__(url, body, headers, options=options)
        self.root = root if root and url.startswith(root) else None

    @cached_property
    def handler(self) -> Format:
        """The page's `Format`, which says what can be read from it."""
        found = detect_format(self)
        return BINARY if found.on_demand and not self.options.opened else found

    @cached_property
    def format(self) -> str:
        """The format's name."""
        return self.handler.name

    @cached_property
    def model(self) -> TreeModel | None:
        """The conventions that `tree` follows; None if the format has no tree."""
        return self.handler.model

    @cached_property
    def encoding(self) -> str:
        """A label of the Encoding Standard."""
        return html_encoding(self, self.tree) if self.format == "html" else self.data_encoding

    @cached_property
    def source(self) -> str:
        """The document as it was written, decoded."""
        if self.format == "html":
            return encodings.decode(self.content, self.encoding)
        return self.decoded if self.handler.is_text else self.decoded_unchecked

    def encoding_notes(self) -> Iterator[str]:
        # HTML is decoded as a browser decodes it, which needs no note.
        if self.handler.is_text and self.format != "html":
            yield from super().encoding_notes()

    @cached_property
    def tree(self) -> Document:
        """The tree that selectors work on. A `SourceError` if the format has none."""
        if self.handler.tree:
            tree = self.handler.tree(self)
            # Held, so that `styles_of` finds it for the tree's nodes.
            self._styles = Styles(tree, is_strict=self.options.drops_hidden)
            return tree
        if self.handler.as_xml:
            return turbohtml.parse_xml(self.handler.as_xml(self))
        raise SourceError(
            f"{self.url} is {self.media_type or self.format}, not HTML, XML, JSON or CSV",
            remedy="if it is one of these, say which: --from csv, or WITH (format = 'csv')",
            code="unknown-format",
        )

    @cached_property
    def hypertext(self) -> Document | None:
        """The tree that holds the page's links and fragments, if its format has any."""
        if self.model == "html":
            return self.tree
        return self.handler.hypertext(self) if self.handler.hypertext else None

    @cached_property
    def base_url(self) -> str:
        return self._in_folder(self._base)

    def resolve(self, raw: str) -> str | None:
        """Give a link's absolute URL. None if it has none, or if it would lead from the web
        to a local file.
        """
        encoding = self.encoding if "?" in raw and not raw.isascii() else "utf-8"
        url = urls.resolve(raw, self._base, encoding)
        if url is None or (url.startswith("file:") and not self.url.startswith("file:")):
            return None
        return self._in_folder(url)

    @cached_property
    def title(self) -> str | None:
        if self.model != "html":
            return None
        first = self.tree.find("title")
        if first is not None and first.parent == self.tree.find("head"):
            return collapse_spaces(first.text)
        titles = (t for t in live_elements(self.tree, ("title",)) if t.namespace is Namespace.HTML)
        return next((collapse_spaces(title.text) for title in titles), None)

    @cached_property
    def text(self) -> str | None:
        """What a reader sees; None for a binary format that has no text."""
        if self.handler.text:
            return self.handler.text(self)
        if self.model == "html" and (root := self.tree.root) is not None:
            return visible_text(with_deferred(root))
        if self.model in ("html", "xml"):
            return visible_text(self.tree)
        return self.source if self.handler.is_text else None

    @cached_property
    def _base(self) -> str:
        own = _FOLDER_SITE + self.url[len(self.root) :] if self.root else self.url
        if self.model != "html":
            return own
        for element in live_elements(self.tree, ("base",)):
            href = element.attr("href")
            if href is not None and element.namespace is Namespace.HTML:
                base = urls.resolve(href, own, self.encoding)
                return own if base is None or base.startswith(("data:", "javascript:")) else base
        return own

    def _in_folder(self, url: str) -> str:
        if self.root and url.startswith(_FOLDER_SITE):
            return self.root + url[len(_FOLDER_SITE) :]
        return url
