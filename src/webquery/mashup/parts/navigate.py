"""Enter a keyword on a target's start page, and load the result (WACDL, section 3.2)."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from turbohtml import Element

from webquery import urls
from webquery.browser.actions import Act, Gesture
from webquery.browser.installation import find_chromium
from webquery.browser.needs import runs_scripts
from webquery.documents.page import Page
from webquery.errors import Error, QueryError, SourceError, UsageError
from webquery.fetch.messages import Failure, Request
from webquery.fetch.sessions import Cookie
from webquery.forms.filling.choosing import ChosenOption, choose
from webquery.forms.filling.wording import NoSuchForm
from webquery.locate.areas import elements_as_css
from webquery.locate.matches import locate_all
from webquery.mashup.wacdl.description import MashupTarget, Search
from webquery.navigation.paths import Choose, Filling, Submit
from webquery.navigation.submitting.steps import FormSteps
from webquery.pages.store import PageStore, StoredPage
from webquery.report.ledger import Ledger
from webquery.report.report import Report
from webquery.server.framing.locality import leads_inward
from webquery.settings.fields import Settings

_AMBIGUOUS = ("ambiguous-form", "ambiguous-option", "ambiguous-caption")


@dataclass(frozen=True, slots=True)
class TargetPage:
    """The page that a target gives for a keyword, and how it was reached."""

    page: Page
    report: Report
    start: str
    """The URL of the description's start page."""
    cookies: tuple[Cookie, ...]
    rendered: bool
    """Whether `page` is Chromium's DOM after scripts ran, and not what the site sent."""
    gestures: tuple[Gesture, ...]
    """The typing and clicking that was done in Chromium, on the page at `entrance`."""
    entrance: str
    """The URL at which the start page was loaded."""
    search: Search | None


class _NeedsBrowser(Exception):
    """An input was not found or did not work, and the page's scripts may be the cause."""

    def __init__(self, error: Error) -> None:
        self.error = error


def start_url_of(target: MashupTarget, folder: Path) -> str:
    """Give the start page's URL. A file is looked for beside the description."""
    written = target.start_page or ""
    beside = "://" not in written and (folder / written).exists()
    return urls.start_url(str(folder / written) if beside else written, allow_files=True)


def load_target(
    target: MashupTarget,
    keyword: str,
    settings: Settings,
    folder: Path = Path(),
    script_reason: Callable[[Page], str | None] = lambda page: None,
) -> TargetPage:
    """Load the target's page for a keyword.

    Chromium is used only if the target asks for it, if the input needs it, or if `script_reason`
    gives a reason for the page as it was fetched.
    """
    start = start_url_of(target, folder)
    in_browser = replace(settings, browser=True)
    if target.browser or settings.browser:
        return _load(target, start, keyword, in_browser)
    try:
        target_page = _load(target, start, keyword, settings)
    except _NeedsBrowser as need:
        if unavailable := _browser_error(settings):
            remedy = "; or else, ".join(filter(None, [need.error.remedy, unavailable.remedy]))
            raise SourceError(
                need.error.cause,
                remedy=remedy,
                code=need.error.code,
                setting=need.error.setting or unavailable.setting,
            ) from None
        return _load(target, start, keyword, in_browser)
    if not runs_scripts(target_page.page) or not (reason := script_reason(target_page.page)):
        return target_page
    if unavailable := _browser_error(settings):
        target_page.page.note(
            "needs-browser", f"{reason}; {unavailable.remedy}", code="needs-browser"
        )
        return target_page
    try:
        return _load(target, start, keyword, in_browser)
    except SourceError as error:
        target_page.page.note(
            "needs-browser",
            f"{reason}, and Chromium did not help: {error.cause}",
            code="needs-browser",
        )
        return target_page


def _browser_error(settings: Settings) -> Error | None:
    """Give the error that says why Chromium cannot be used, or None if it can."""
    try:
        find_chromium(settings)
    except Error as error:
        return error
    return None


def _load(target: MashupTarget, start: str, keyword: str, settings: Settings) -> TargetPage:
    if target.input_type and not keyword:
        raise UsageError("this part needs a keyword", remedy="give one", code="no-keyword")
    ledger = Ledger()
    with closing(PageStore(settings, ledger)) as pages:
        pages.fetcher.trust(start)
        first = pages.wait(pages.want(Request(start)))
        if isinstance(first, Failure):
            raise first.error(ledger.secrets)
        pages.use(first)
        document = _enter_keyword(pages, first, target, keyword) if target.input_type else first
        page, actions = pages.page(document), document.response.request.actions
        cookies = pages.fetcher.cookies(document.session) if urls.is_web(page.url) else []
    if leads_inward(start, page.url):
        raise SourceError(
            f"{start} led to {page.url}, which is not a public address",
            remedy="if that page is meant, make it the <StartPage>",
            code="private-address",
        )
    fragment = urlsplit(target.start_page or "").fragment if document is first else ""
    return TargetPage(
        page,
        ledger.report(),
        start,
        tuple(cookies),
        settings.browser,
        tuple(g for action in actions if isinstance(action, Act) for g in action.gestures),
        f"{first.url}#{fragment}" if fragment else first.url,
        target.search_for(keyword),
    )


def _enter_keyword(
    pages: PageStore, first: StoredPage, target: MashupTarget, keyword: str
) -> StoredPage:
    page = pages.page(first)
    steps = FormSteps(pages)
    try:
        submission = steps.perform(first, _step(page, target, keyword, pages), (keyword,), ())
    except (NoSuchForm, SourceError) as error:
        if runs_scripts(page) and not pages.settings.browser:
            raise _NeedsBrowser(error) from None
        raise
    except QueryError as error:
        if error.code in _AMBIGUOUS:  # Their own remedies speak of SQL.
            error.remedy = "say which in the target's <InputArea>"
        raise
    outcome = pages.wait(submission)
    outcome = steps.check(submission) or outcome
    if isinstance(outcome, StoredPage):
        pages.use(outcome)
        return outcome
    if outcome.kind == "needs-browser":
        raise _NeedsBrowser(outcome.error(pages.ledger.secrets))
    raise outcome.error(pages.ledger.secrets)


def _step(page: Page, target: MashupTarget, keyword: str, pages: PageStore) -> Submit | Choose:
    area: list[Element] | None = None
    if target.input_area:
        wanted = target.input_area
        area, note, _ = locate_all(page, wanted.path, wanted.signature, pages.settings)
        if note:
            pages.ledger.add(note)
    if target.input_type == "InputBox":
        return Submit((Filling(None, "=", (0,)),), elements_as_css(area) if area else None)
    tags = "select" if target.input_type == "OptionList" else "a, area"
    holders = area or page.tree.select("body")
    # CHOOSE prefers an option to a link of the same text.
    if target.input_type == "OptionList" or any(h.select_one("select") for h in holders):
        holders = [e for h in holders for e in ([h] if h.matches(tags) else h.select(tags))]
    if not holders:
        raise NoSuchForm(
            f"{'the <InputArea> of ' * bool(area)}{page.url} has no {target.input_type}",
            remedy="check the <InputType>: OptionList is a drop-down list, LinkList a set of links",
            code="no-such-form",
        )
    chosen = choose(page, keyword, holders)
    if not isinstance(chosen, ChosenOption):
        return Choose(0, elements_as_css([chosen.element]))
    within = elements_as_css([chosen.select.element])
    posts = chosen.menu_url() is None and chosen.filled().attribute("method").lower() == "post"
    return Submit((Filling(chosen.select.name, "=", (0,)),), within) if posts else Choose(0, within)
