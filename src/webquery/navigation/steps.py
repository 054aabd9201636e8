"""Where one step of a path leads from a document."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from webquery import urls
from webquery.browser.needs import needs_browser, still_loading
from webquery.documents.content.frames import unread_frames
from webquery.documents.content.links import targets
from webquery.fetch.messages import Failure, Request
from webquery.navigation.following import following, returns_to_itself
from webquery.navigation.frontier import Frontier, FrontierEntry
from webquery.navigation.paths import Choose, DefinedLink, Go, LinkStep, NextStep, Step, Submit
from webquery.navigation.trail import Trail, turns_page
from webquery.pages.extraction import Extractor
from webquery.pages.store import PageStore, PendingPage, StoredPage
from webquery.report.entries import Excluded
from webquery.settings.fields import Settings

if TYPE_CHECKING:
    from webquery.navigation.submitting.steps import FormSteps
    from webquery.navigation.turning import PageTurner

LinkTest = Callable[[StoredPage], list[str]]
"""Gives the URLs, without fragments, of a document's links that are of a defined type."""


class Stepper:
    """Takes the steps of paths, for all the walks of a run."""

    def __init__(
        self, pages: PageStore, link_tests: Mapping[str, LinkTest], *, notes_unread: bool = True
    ) -> None:
        """`notes_unread` is False for a look at pages that a query will then read and judge."""
        self.pages = pages
        self._notes_unread = notes_unread
        self._link_tests = link_tests
        self.is_signed_in = bool(pages.settings.cookies or pages.settings.adds_headers)

    @cached_property
    def forms(self) -> "FormSteps":
        from webquery.navigation.submitting.steps import FormSteps

        return FormSteps(self.pages)

    @cached_property
    def _turner(self) -> "PageTurner":
        from webquery.navigation.turning import PageTurner

        return PageTurner(self.pages)

    def link_urls(self, document: StoredPage, step: LinkStep | DefinedLink) -> Iterable[str]:
        if isinstance(step, DefinedLink):
            found: Iterable[str] = self._link_tests[step.name](document)
        elif (links := self.pages.extract(document, targets)) is None:
            return ()
        elif step.kind == "fragment":
            return (document.url,) if links.fragment else ()
        else:
            found = links.local if step.kind == "local" else links.other_servers
            found = self.without_endless(document, found)
        if not self.note_acting_links(document):
            return found
        return [url for url in found if not self.pages.ledger.forbids(url)]

    def without_endless(self, document: StoredPage, links: Iterable[str]) -> Iterable[str]:
        """Exclude the link by which a page names itself as the place to return to."""
        if "?" not in document.url:
            return links
        return [url for url in links if not self._is_endless(document, url)]

    def _is_endless(self, document: StoredPage, url: str) -> bool:
        if is_endless := returns_to_itself(document.url, url):
            self.pages.ledger.add(Excluded(url, "the same page, with itself to return to"))
        return is_endless

    def guarded(self, link: Request) -> Request:
        """Keep a link of a signed-in run from being redirected to a URL that acts."""
        if not (link.session or self.is_signed_in):
            return link
        from webquery.navigation.acting_links import acting_entry

        return link._replace(acts=acting_entry)

    def note_acting_links(self, document: StoredPage) -> bool:
        """Exclude the links that a signed-in run must not follow, and tell whether it is one."""
        asked = document.request
        self.is_signed_in |= asked.explicit and bool(asked.headers)
        self.is_signed_in |= "@" in asked.url and urlsplit(asked.url).username is not None
        if not (document.session or self.is_signed_in):
            return False
        from webquery.navigation.acting_links import acting_links

        for entry in (self.pages.extract(document, acting_links) or {}).values():
            self.pages.ledger.add(entry)
        return True

    def extend(
        self,
        frontier: Frontier,
        document: StoredPage,
        here: FrontierEntry,
        trail: Trail,
        *,
        whole: bool,
    ) -> None:
        """Queue every target that one more step leads to."""
        depth, session, own_url = here.depth + 1, document.session, document.url
        for step, state in here.state.transitions:
            continued = trail if turns_page(step) else None
            if not isinstance(step, LinkStep | DefinedLink):
                frontier.unsent.append(FrontierEntry(None, state, depth, step, document, continued))
                continue
            is_local = isinstance(step, LinkStep) and step.kind == "local"
            queued = frontier.queued.setdefault((state, session, is_local), set())
            for url in self.link_urls(document, step):
                if url == own_url:
                    frontier.unsent.append(FrontierEntry(document, state, depth))
                elif url not in queued:
                    queued.add(url)
                    request = self.guarded(following(document.request, url, whole=whole))
                    frontier.unsent.append(
                        FrontierEntry(request, state, depth, step, document, continued)
                    )

    def take(
        self, frontier: Frontier, entry: FrontierEntry, extractors: Collection[Extractor]
    ) -> PendingPage | None:
        """Take a step that had to wait for its turn: any but one along a link."""
        assert entry.source is not None
        if isinstance(entry.step, Go):
            return self._go(entry.source, frontier.start.values[entry.step.slot], extractors)
        if not isinstance(entry.step, Submit | Choose):
            return self._next_page(frontier, entry, extractors)
        from webquery.navigation.submitting.steps import NoSuchForm

        try:
            pending = self.forms.perform(
                entry.source, entry.step, frontier.start.values, extractors
            )
        except NoSuchForm as error:
            frontier.form_errors.setdefault(entry.step, error)
            return None
        frontier.form_errors[entry.step] = None
        return pending

    def check_outcome(
        self,
        frontier: Frontier,
        entry: FrontierEntry,
        outcome: StoredPage | Failure,
        extractors: Collection[Extractor] = (),
    ) -> StoredPage | Failure | None:
        """Replace an outcome that is really a wrong guess, or a refused login.

        None where a step to a next page found that there is none.
        """
        if entry.turning is not None:
            if (settled := self._turner.settle(frontier, entry, outcome)) is None:
                return None
            outcome = settled
        is_explicit = isinstance(entry.target, PendingPage) and entry.target.request.explicit
        is_submission = isinstance(entry.step, Submit | Choose)
        is_next = isinstance(entry.step, NextStep)
        goes_on_in_session = is_next and not is_explicit and entry.source and entry.source.session
        if (is_submission or goes_on_in_session) and isinstance(entry.target, PendingPage):
            outcome = self.forms.check(entry.target) or outcome
        elif isinstance(entry.target, PendingPage) and entry.target.request.session:
            outcome = self.forms.check_link(entry.target) or outcome
        if isinstance(outcome, Failure):
            # Unlike a link, a GO names a page that the user knows to be there.
            is_lost = isinstance(entry.step, Go) and outcome.status not in (401, 403)
            return (
                replace(outcome, kind="failed") if is_lost and outcome.kind == "broken" else outcome
            )
        if is_explicit and outcome.stored is not None:
            self._note_graphql_gaps(outcome)
        is_given = entry.depth == 0 and frontier.start.required
        if self._notes_unread and (is_submission or is_given) and outcome.stored is not None:
            self._note_unread(outcome, extractors)
        return outcome

    def _note_graphql_gaps(self, document: StoredPage) -> None:
        from webquery.navigation.api.connections import graphql_gaps

        for gap in self.pages.extract(document, graphql_gaps) or ():
            self.pages.ledger.add(gap)

    def _note_unread(self, document: StoredPage, extractors: Collection[Extractor]) -> None:
        """Report content that scripts would load, or that is in frames."""
        readers = (*extractors, *document.values, *document.spilled)
        kinds = {getattr(each, "kind", None) for each in readers}
        # A Record range asks for a browser itself, where it finds no records.
        scripts = still_loading if "Record" in kinds else needs_browser
        checks = [] if self.pages.settings.browser else [scripts]
        # A query that lists the page's resources shows its frames already.
        if "Resource" not in kinds:
            checks.append(unread_frames)
        for check in checks:
            if gap := self.pages.extract(document, check):
                self.pages.ledger.add(gap)

    def _next_page(
        self, frontier: Frontier, entry: FrontierEntry, extractors: Collection[Extractor]
    ) -> PendingPage | None:
        assert entry.source is not None and entry.trail is not None
        pending = self._turner.take(frontier, entry, extractors)
        may_press = pending is None and self.pages.settings.browser and entry.step == NextStep()
        if may_press and (pending := self.forms.more(entry.source, extractors)):
            entry.trail.unreached = None
        return pending

    def _go(
        self, page: StoredPage, target: object, extractors: Collection[Extractor]
    ) -> PendingPage:
        url = urls.resolve(target, page.url) if isinstance(target, str) else None
        if url and (urls.is_web(url) or (url.startswith("file:") and not urls.is_web(page.url))):
            request = following(page.request, urls.without_fragment(url))
            return self.pages.want(request, extractors)
        request = Request(str(target)[:200])
        detail = "GO needs an HTTP or HTTPS URL"
        return PendingPage(request, outcome=Failure(request, "failed", detail, code="bad-url"))


def extractors_of(step: Step, settings: Settings) -> list[Extractor]:
    """Give the extractors that a step needs on the page that it leaves."""
    if isinstance(step, LinkStep):
        return [targets]
    if isinstance(step, NextStep):
        from webquery.navigation.turning import turning_extractors

        return turning_extractors(step, settings)
    return []
