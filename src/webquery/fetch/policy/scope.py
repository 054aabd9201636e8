"""The URLs that a crawl is kept from: by `--exclude` and `--include`, and those that act."""

import re

from webquery.fetch.messages import Failure, Request
from webquery.settings.fields import Settings


class CrawlScope:
    """Judges the pages that a run comes upon. What the user named is always in scope."""

    def __init__(self, settings: Settings) -> None:
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._starts: set[str] = set()

    def allow(self, start: str) -> None:
        self._starts.add(start)

    def judge(self, request: Request, url: str) -> Failure | None:
        """`url` is the request's own, or one that it was redirected to."""
        if request.acts and url != request.url and request.acts(url):
            # An expired session may redirect every page to /logout, so this is a gap.
            detail = "not followed, as it may act in your name"
            remedy = "renew the login if it has expired; else --exclude the link"
            return Failure(request, "failed", detail, remedy=remedy, code="acting-redirect")
        if not (self._exclude or self._include) or not request.page or request.url in self._starts:
            return None
        if request.unscoped or request.explicit or request.body is not None:
            return None
        if found := next((pattern for pattern in self._exclude if pattern.search(url)), None):
            reason, setting = f"--exclude {found.pattern}", "exclude"
        elif self._include and not any(pattern.search(url) for pattern in self._include):
            reason, setting = "matches no --include", "include"
        else:
            return None
        return Failure(request, "excluded", reason, code="out-of-scope", setting=setting)
