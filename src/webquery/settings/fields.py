"""The settings of a run. One table gives the keywords, the flags and the environment variables."""

from dataclasses import dataclass, field
from typing import Any, Literal

from webquery.settings.hooks import NO_HOOKS, Hooks

Kind = Literal["count", "size", "seconds", "share", "flag", "text", "path", "texts"]


def setting(default: object, kind: Kind, help_text: str, *, least: float = 0) -> Any:
    return field(default=default, metadata={"kind": kind, "help": help_text, "least": least})


@dataclass(frozen=True, slots=True, kw_only=True)
class Confinement:
    """The limits on a query from a server's caller: no local file, and only public addresses."""

    allow_all_private: bool = False
    private_hosts: frozenset[str] = frozenset()
    """Hosts, or `host:port`, that may be reached although they are not public."""
    loads_plugins: bool = False
    only_reads: bool = False
    """Nothing is posted but a search form or a GraphQL query."""
    drops_hidden: bool = False
    """Text leaves out all that a page hides, since an agent might obey it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The checked settings of a run. Each field is also a keyword, a flag and a variable."""

    max_pages: int = setting(10_000, "count", "The most URLs that one query may request.", least=1)
    max_bytes: int = setting(100_000_000, "size", "Largest document, once decompressed.", least=1)
    max_nesting: int = setting(
        256, "count", "Depth of a JSON or XML document, a selector or a query.", least=1
    )
    max_query: int = setting(1_000_000, "size", "Length of a query or a selector.", least=1)
    timeout: float = setting(30.0, "seconds", "Timeout for one request.", least=0.001)
    retries: int = setting(2, "count", "Retries after a temporary failure.")
    max_wait: float = setting(60.0, "seconds", "Longest Retry-After or Crawl-delay to wait for.")
    max_redirects: int = setting(20, "count", "Redirects that one request may follow.")
    per_host: int | None = setting(
        None, "count", "Concurrent requests to a host: 4, or 32 on loopback.", least=1
    )
    delay: float = setting(0.0, "seconds", "Pause between two requests to a host.")
    header: tuple[str, ...] = setting(
        (), "texts", "A request header, 'Name: value'. Only the start URLs' servers get it."
    )
    header_for: tuple[str, ...] = setting(
        (), "texts", "Another server that --header goes to, as in https://api.example."
    )
    cookies: str | None = setting(None, "path", "Send the cookies of this cookies.txt file.")
    user_agent: str | None = setting(None, "text", "The User-Agent header.")
    proxy: str | None = setting(None, "text", "An HTTP or SOCKS proxy.")
    ca_file: str | None = setting(None, "path", "Certificates to trust, in PEM.")
    ignore_robots: bool = setting(False, "flag", "Do not read robots.txt.")
    exclude: tuple[str, ...] = setting((), "texts", "Follow no link whose URL contains a match.")
    include: tuple[str, ...] = setting((), "texts", "Follow only links whose URL contains a match.")
    browser: bool = setting(False, "flag", "Load pages in Chromium, so that JavaScript runs.")
    chromium: str | None = setting(None, "path", "The Chromium to use, if not the one on PATH.")
    grammar: str | None = setting(None, "path", "A file of more rules for the form grammar.")
    content: tuple[str, ...] = setting(
        (), "texts", "A CSS selector for the main content, in place of the guess."
    )
    drop: tuple[str, ...] = setting((), "texts", "A CSS selector for what to leave out of it.")
    cache: str | None = setting(None, "path", "Keep pages in this folder between runs.")
    cache_size: int = setting(
        1_000_000_000, "size", "Size of the cache, past which old pages are evicted.", least=1
    )
    max_age: float | None = setting(None, "seconds", "Accept cached copies up to this age.")
    record: str | None = setting(None, "path", "Write what is fetched to this WARC file.")
    replay: str | None = setting(
        None, "path", "Take responses from this WARC file, with no network."
    )
    index: str | None = setting(None, "path", "The index file behind MENTIONS.")
    searxng: tuple[str, ...] = setting((), "texts", "A SearXNG instance for MENTIONS to ask.")
    opensearch: tuple[str, ...] = setting(
        (), "texts", "An OpenSearch description for MENTIONS to ask."
    )
    max_hits: int = setting(1000, "count", "Hits to take from each index server.", least=1)
    selector_timeout: float = setting(
        10.0, "seconds", "Time for one XPath, XQuery or XSLT run.", least=0.001
    )
    selector_memory: int = setting(
        2_000_000_000, "size", "Memory for XPath, XQuery and XSLT.", least=1
    )
    file_timeout: float = setting(
        120.0, "seconds", "Time to read one PDF, workbook or Word document.", least=0.001
    )
    file_memory: int = setting(
        2_000_000_000, "size", "Memory to read one PDF, workbook or Word document.", least=1
    )
    sql_memory: int = setting(
        1_000_000_000, "size", "Memory for SQL, past which rows spill to disk.", least=32_000_000
    )
    strict: bool = setting(
        False, "flag", "Report a gap unless the site's own totals confirm the rows."
    )
    min_completeness: float | None = setting(
        None, "share", "The data completeness, from 0 to 1, below which a result has a gap."
    )
    baseline: str | None = setting(None, "path", "An earlier report to compare this run with.")
    max_drift: float = setting(
        0.1, "share", "How far rows or a column's fill may fall below the baseline."
    )
    workers: int | None = setting(
        None, "count", "Processes that read pages; 0 for none. By default, if they save time."
    )
    cluster: str | None = setting(None, "text", "A Dask scheduler to fetch and read pages on.")

    confinement: Confinement | None = None
    """Set by the server alone; it is no keyword, flag or variable."""
    hooks: Hooks = field(default=NO_HOOKS, repr=False)
    """Set by a `Connection` alone."""

    @property
    def adds_headers(self) -> bool:
        return bool(self.header) or self.hooks.auth is not None
