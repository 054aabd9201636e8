"""The steps `SUBMIT` and `CHOOSE`, and "load more", as the walk takes them."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace

from turbohtml import Element

from webquery import urls
from webquery.browser.actions import Act, More, target
from webquery.browser.needs import needs_browser, needs_browser_gap, runs_scripts
from webquery.documents.content.frames import unread_frames
from webquery.documents.page import Page
from webquery.errors import Error, QueryError
from webquery.fetch.messages import Failure, Request
from webquery.forms.controls import Control, HtmlForm, html_forms
from webquery.forms.filling.choosing import ChosenLink, choose
from webquery.forms.filling.criteria import Criterion
from webquery.forms.filling.fill import fill, fill_search
from webquery.forms.filling.wording import NoSuchForm
from webquery.forms.model import Form
from webquery.forms.sending.entries import FilledForm
from webquery.forms.sending.hidden_tokens import (
    form_signature,
    looks_like_token,
    tokens_of,
    with_fresh_tokens,
)
from webquery.forms.sending.submission import (
    form_request,
    needs_scripts,
    referer,
    url_encoded_value,
)
from webquery.navigation.pagination.listing import scripted_next
from webquery.navigation.paths import Choose, Filling, Submit
from webquery.navigation.submitting import gestures, logins
from webquery.navigation.submitting.ordering import SubmissionOrder
from webquery.pages.extraction import Extractor
from webquery.pages.store import PageStore, PendingPage, StoredPage
from webquery.report.secrets import names_a_secret
from webquery.selectors.selector import compile_selector

__all__ = ["FormSteps", "NoSuchForm"]


@dataclass(slots=True)
class _TokenUse:
    """The last time that a form with tokens was sent."""

    tokens: list[tuple[str, str]]
    submission: PendingPage
    reusable: bool = False


class FormSteps:
    """Takes a run's form steps. Each submission gets a new session, with its page's cookies."""

    def __init__(self, pages: PageStore) -> None:
        self._pages = pages
        self._order = SubmissionOrder(pages)
        self._submissions: dict[Hashable, PendingPage] = {}
        self._uses: dict[Hashable, _TokenUse] = {}
        self._logins: dict[int, logins.Login] = {}
        """For a session that began with a login, or comes from one that did, its form."""
        self._login_submissions: set[PendingPage] = set()

    @property
    def must_serialize(self) -> bool:
        return self._order.is_needed

    def perform(
        self,
        document: StoredPage,
        step: Submit | Choose,
        values: tuple[object, ...],
        extractors: Collection[Extractor],
    ) -> PendingPage:
        wanted = values[step.slot] if isinstance(step, Choose) else _criteria(step, values)
        key = (document.id, step.area, isinstance(step, Choose), repr(wanted))
        if key not in self._submissions:
            self._submissions[key] = self._take(document, step, values, extractors)
        return self._submissions[key]

    def search_form(
        self, page: Page, step: Submit, values: tuple[object, ...]
    ) -> tuple[Form, FilledForm]:
        """Fill in the form of a `SUBMIT ALL`, which then narrows it and calls `send`."""
        settings = self._pages.settings
        try:
            return fill_search(page, _criteria(step, values), settings, self._area(page, step))
        except Error as error:
            self._reword(error, page)
            raise

    def send(
        self,
        document: StoredPage,
        page: Page,
        filled: FilledForm,
        extractors: Collection[Extractor],
    ) -> PendingPage:
        """`page` is the very tree in which the form was filled in."""
        self._order.wait_for_previous(document)
        return self._submit(document, page, filled, extractors)

    def check(self, pending: PendingPage) -> Failure | None:
        """Give a failure where a submission, or its next page, was refused or superseded."""
        outcome, request = pending.outcome, pending.request
        login = self._logins.get(request.session)
        step = "the login" if pending in self._login_submissions else "the search"
        if isinstance(outcome, Failure):
            # Unlike a dead link, a refused submission costs its results. A 404 may mean none.
            if outcome.kind == "broken" and (
                outcome.status != 404 or pending in self._login_submissions
            ):
                return replace(outcome, kind="failed", detail=f"{step} failed: {outcome.detail}")
            return None
        if self._order.is_superseded(pending):
            detail = "a later search in the same session may have replaced this one's pages"
            return Failure(
                request,
                "failed",
                f"{detail}; put [next] in the range of its SUBMIT",
                code="search-replaced",
            )
        if outcome is None or login is None:
            return None
        page = self._pages.page(outcome)
        if logins.asks_again(page, login):
            what = "responded with its login form"
        elif pending in self._login_submissions and logins.says_refused(page):
            what = "refused it"
        else:
            return None
        said = (
            f', saying "{error_message}"' if (error_message := logins.refusal_message(page)) else ""
        )
        return Failure(
            request,
            "failed",
            f"{step} failed: the site {what}{said}",
            remedy="check the user name and the password",
            code="login-failed",
        )

    def check_link(self, pending: PendingPage) -> Failure | None:
        """Give a failure where a link behind a login was redirected to that login."""
        page, request = pending.outcome, pending.request
        login = self._logins.get(request.session)
        if login is None or not isinstance(page, StoredPage) or page.stored is None:
            return None
        if page.url == request.url or logins.is_login_url(request.url):
            return None
        if not logins.asks_again(self._pages.page(page), login):
            return None
        detail = "the site asked for the login again: the session ended, or may not see this page"
        return Failure(request, "failed", detail, code="login-failed")

    def more(self, document: StoredPage, extractors: Collection[Extractor]) -> PendingPage | None:
        if not self._pages.extract(document, runs_scripts):
            return None
        page = self._pages.page(document)
        button = scripted_next(page)
        more = More(None if button is None else target(page, button))
        pending = self._pages.want(_then(document, more, document.session), extractors)
        outcome = self._pages.wait(pending)
        if not isinstance(outcome, Failure) or outcome.code != "end-of-listing":
            return pending
        # A button that is still there has been tried, and is no sign of more.
        return None if button is None else PendingPage(pending.request, outcome=document)

    def _take(
        self,
        document: StoredPage,
        step: Submit | Choose,
        values: tuple[object, ...],
        extractors: Collection[Extractor],
    ) -> PendingPage:
        page, settings = self._pages.page(document), self._pages.settings
        self._order.wait_for_previous(document)
        try:
            if isinstance(step, Choose):
                return self._choose(document, page, step, values[step.slot], extractors)
            filled = fill(page, _criteria(step, values), settings, self._area(page, step))
            return self._submit(document, page, filled, extractors)
        except Error as error:
            lacking = isinstance(error, NoSuchForm) and not settings.browser
            if lacking and (gap := needs_browser(page)):
                return _not_sent(page, gap.detail)
            self._reword(error, page)
            raise

    def _reword(self, error: Error, page: Page) -> None:
        if isinstance(error, NoSuchForm) and (frames := unread_frames(page)):
            error.remedy = frames.detail
        mask = self._pages.ledger.secrets.mask
        error.cause, error.remedy = mask(error.cause), error.remedy and mask(error.remedy)
        error.args = (error.cause,)

    def _submit(
        self,
        document: StoredPage,
        page: Page,
        filled: FilledForm,
        extractors: Collection[Extractor],
    ) -> PendingPage:
        ledger = self._pages.ledger
        for note in filled.notes:
            ledger.add(note)
        for control, edit in filled.edits.items():
            if isinstance(edit, str) and (control.type == "password" or _is_secret(control)):
                ledger.secrets.add(edit)
                ledger.secrets.add(url_encoded_value(page, filled, edit))
        self._order.is_needed |= any(map(looks_like_token, filled.form.controls))
        if self._pages.settings.browser:
            pending = self._act(document, gestures.submitting(page, filled), extractors)
        else:
            pending = self._send(document, page, filled, extractors)
        typed = [edit for edit in filled.edits.values() if isinstance(edit, str)]
        self._order.note(document, pending, typed)
        login = logins.login_of(filled.form)
        if login and any(control.type == "password" for control in filled.edits):
            self._login_submissions.add(pending)
            if pending.request.session:
                self._logins[pending.request.session] = login
        return pending

    def _choose(
        self,
        document: StoredPage,
        page: Page,
        step: Choose,
        value: object,
        extractors: Collection[Extractor],
    ) -> PendingPage:
        chosen = choose(page, value, self._area(page, step))
        if self._pages.settings.browser:
            return self._act(document, gestures.choosing(page, chosen), extractors)
        if isinstance(chosen, ChosenLink):
            url = chosen.url
        elif (address := chosen.menu_url()) is not None:
            url = page.resolve(address)
        else:
            filled = chosen.filled()
            if filled.attribute("method").lower() == "post":
                raise QueryError(
                    f"choosing {chosen.text!r} would send a POST, which only SUBMIT does",
                    remedy=f'write SUBMIT("{chosen.select.name}" = ...) in place of CHOOSE',
                    code="bad-choice",
                )
            handler = chosen.select.element.attr("onchange")
            if filled.submitter or not handler or "submit" in handler:
                return self._send(document, page, filled, extractors)
            url = None
        if url is None or not url.startswith(("http:", "https:", "file:")):
            reason = f"a script follows the choice {chosen.text!r}"
            return _not_sent(page, needs_browser_gap(page.url, reason).detail)
        session = self._branch(document.session)
        request = Request(urls.without_fragment(url), headers=referer(page, url), session=session)
        return self._pages.want(request, extractors)

    def _area(self, page: Page, step: Submit | Choose) -> set[Element] | None:
        if step.area is None:
            return None
        selector = compile_selector(step.area, settings=self._pages.settings)
        found = selector.select(page) if page.model == "html" else []
        if area := {item for item in found if isinstance(item, Element)}:
            return area
        raise NoSuchForm(
            f"nothing on {page.url} matches the input area {step.area!r}",
            remedy="try the selector with `webquery select`",
            code="no-such-form",
        )

    def _act(
        self, document: StoredPage, act: Act, extractors: Collection[Extractor]
    ) -> PendingPage:
        return self._pages.want(_then(document, act, self._branch(document.session)), extractors)

    def _send(
        self,
        document: StoredPage,
        page: Page,
        filled: FilledForm,
        extractors: Collection[Extractor],
    ) -> PendingPage:
        if reason := needs_scripts(page, filled):
            return _not_sent(page, needs_browser_gap(page.url, reason).detail)
        session, key = document.session, (document.id, form_signature(filled.form))
        used = self._uses.get(key)
        if used and not used.reusable and (fresh := self._fresh_form(document, filled.form, used)):
            session, form = fresh
            used.reusable = tokens_of(form) == used.tokens
            filled = with_fresh_tokens(filled, form)
        tokens = tokens_of(filled.form)
        for name, value in tokens:
            if names_a_secret(name) and len(value) >= 8:
                self._pages.ledger.secrets.add(value)
        request = form_request(page, filled)._replace(session=self._branch(session))
        pending = self._pages.want(request, extractors)
        if tokens:
            self._uses[key] = _TokenUse(tokens, pending, bool(used and used.reusable))
        return pending

    def _fresh_form(
        self, document: StoredPage, form: HtmlForm, used: _TokenUse
    ) -> tuple[int, HtmlForm] | None:
        """Get a form anew, as its tokens may be spent: from its URL, else its last response."""
        last = self._pages.wait(used.submission)
        session = self._branch(document.session)
        again = Request(document.url, headers=(("Cache-Control", "no-cache"),), session=session)
        for outcome in (self._pages.wait(self._pages.want(again)), last):
            if (
                isinstance(outcome, StoredPage)
                and (page := self._pages.page(outcome)).format == "html"
            ):
                for twin in html_forms(page):
                    if form_signature(twin) == form_signature(form):
                        return outcome.session, twin
        return None

    def _branch(self, parent: int) -> int:
        session = self._pages.fetcher.new_session(parent)
        if parent in self._logins:
            self._logins[session] = self._logins[parent]
        return session


def _criteria(step: Submit, values: tuple[object, ...]) -> list[Criterion]:
    return [_criterion(filling, values) for filling in step.fillings]


def _criterion(filling: Filling, values: tuple[object, ...]) -> Criterion:
    given = [values[slot] for slot in filling.slots]
    operator = filling.operator
    if operator in ("=", "in") and len(given) == 1 and isinstance(given[0], list | tuple):
        operator, given = "in", [item for item in given[0] if item is not None]
    return Criterion(filling.caption, operator, tuple(given))


def _then(document: StoredPage, action: Act | More, session: int) -> Request:
    before = document.request
    return Request(before.url, session=session, actions=(*before.actions, action), view=before.view)


def _not_sent(page: Page, detail: str) -> PendingPage:
    request = Request(page.url)
    return PendingPage(
        request,
        outcome=Failure(request, "needs-browser", detail, code="needs-browser", setting="browser"),
    )


def _is_secret(control: Control) -> bool:
    # A box named "key" or "pass" may well take a keyword or a kind of ticket.
    return len(control.name) > 4 and names_a_secret(control.name)
