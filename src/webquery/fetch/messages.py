"""The fetcher's input and output. A network failure is a value, not an exception."""

from collections.abc import Callable, Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

from webquery.errors import RefusedError, SourceError
from webquery.report.entries import Broken, Excluded, Gap
from webquery.report.secrets import Secrets

FailureKind = Literal["broken", "excluded", "failed", "limit", "truncated", "needs-browser"]
"""`broken` and `excluded` describe the site; the others are gaps in the result."""


class Request(NamedTuple):
    """A request for one resource, which may take several HTTP exchanges."""

    url: str
    """Absolute and without a fragment: http, https, or file beneath a trusted start."""
    method: str = "GET"
    body: bytes | None = None
    headers: tuple[tuple[str, str], ...] = ()
    session: int = 0
    """Whose cookies go with it."""
    whole: bool = True
    """False: a body that cannot hold links or text (an archive, an image) need not be read."""
    actions: tuple[Hashable, ...] = ()
    """What a browser does on the page once it has loaded."""
    follow: bool = True
    """False: one exchange. No redirect is followed, and any status comes back as a Response."""
    page: bool = True
    """False: a script, image or the like that a page loads. robots.txt, --max-pages, --delay and
    retries are for pages; the guard and the limit for each host hold for these too."""
    view: str = ""
    """The fragment at which a browser opens the page."""
    explicit: bool = False
    """The query wrote it out, with `request()` or `graphql()`. Its headers are then a part of its
    identity, and go to no other server."""
    repeatable: bool = False
    """Though it is a POST, it changes nothing, and so may be retried and cached."""
    unscoped: bool = False
    """It is no part of a crawl, as a sitemap is not, so --exclude and --include pass it."""
    searches: bool = False
    """It is a search form's or a GraphQL query, whatever its method. No query can claim this."""
    acts: Callable[[str], object] | None = None
    """For a link of a signed-in crawl: tells the URLs to which no redirect is followed."""


@dataclass(slots=True)
class Response:
    """The final response to a request, after redirects and retries. It is 2xx if followed."""

    request: Request
    url: str
    status: int
    headers: dict[str, str]
    """Names in lower case; repeated ones joined by a comma, but Set-Cookie by a line break."""
    body: bytes | None
    """Decoded from its content coding. None where `Request.whole` let it go unread."""
    root: str | None = None
    """For a local file, the file URL of the folder that is its site, ending in a slash."""
    gaps: tuple[Gap, ...] = ()
    """What a page that did arrive may lack, as when it never settled in the browser."""

    def with_body(self, body: bytes | None) -> "Response":
        """Give a copy, in a fifth of the time that `dataclasses.replace` takes."""
        request, url, status, headers = self.request, self.url, self.status, self.headers
        return Response(request, url, status, headers, body, self.root, self.gaps)


@dataclass(slots=True)
class Failure:
    """A request that gave no document."""

    request: Request
    kind: FailureKind
    detail: str
    status: int | None = None
    remedy: str | None = None
    refused: bool = False
    """The address guard stopped it."""
    _: KW_ONLY
    code: str
    setting: str | None = None
    reached: str | None = None
    """The URL that failed, where a redirect led to it."""
    answer: Response | None = None
    """The short page that came with a refusal, which may be a challenge."""
    connected: bool = True
    """False: the request never went out, as no connection to the server could be made."""

    def error(self, secrets: Secrets) -> SourceError:
        """Give the failure as an error, for a source that the user named."""
        cause = secrets.mask(f"Cannot read {self.request.url}: {self.detail}")
        return (RefusedError if self.refused else SourceError)(
            cause, remedy=self.remedy, code=self.code, setting=self.setting
        )

    def entry(self) -> Gap | Broken | Excluded:
        """Give the failure as the report lists it."""
        if self.kind == "broken":
            return Broken(self.request.url, self.status, self.detail)
        if self.kind == "excluded":
            return Excluded(self.request.url, self.detail)
        return Gap(self.kind, self.request.url, self.detail, code=self.code, setting=self.setting)


Outcome = Response | Failure
