"""`link_status(u)`: whether a URL loads, and whether its fragment is there."""

from collections import defaultdict

from webquery import urls
from webquery.documents.content.fragments import fragment_names, has_fragment
from webquery.fetch.messages import Failure, Request
from webquery.navigation.blocking import REFUSALS
from webquery.navigation.steps import Stepper
from webquery.pages.redirects import final_fragment
from webquery.pages.store import PageStore, PendingPage
from webquery.report.entries import Broken, Gap
from webquery.sql.bind.tables import RangeTable
from webquery.sql.engine.arrow import arrow_table
from webquery.sql.engine.database import Database


def check_links(stepper: Stepper, database: Database, table: RangeTable, links: list[str]) -> None:
    """Add each link and its state to the table."""
    pages = stepper.pages
    by_target: dict[str, list[str]] = defaultdict(list)
    for link in links:
        by_target[link.partition("#")[0]].append(link)
    requests = [_request(stepper, target) for target in by_target]
    walled = {gap.url for gap in pages.ledger.gaps if _hides_state(gap)}
    states: dict[str, str] = {}
    for pending, same_target in zip(requests, by_target.values(), strict=True):
        if isinstance(pending, PendingPage) and pending.request.url in walled:
            pending = "unchecked"
        states |= (
            dict.fromkeys(same_target, pending)
            if isinstance(pending, str)
            else _states(pages, pending, same_target)
        )
    rows = arrow_table([list(states), list(states.values())], ["VARCHAR", "VARCHAR"])
    database.load(rows, f"INSERT INTO {table.name} (__wq_key, __wq_c0) SELECT *")


def _hides_state(gap: Gap) -> bool:
    """Behind a wall, a page may be there or not. A plain refusal makes a link dead."""
    return gap.kind == "blocked" and gap.code not in REFUSALS


def _request(stepper: Stepper, target: str) -> PendingPage | str:
    pages, url = stepper.pages, urls.resolve(target + "#")
    if url is None:
        pages.ledger.add(Broken(target[:200], None, "not a valid URL"))
        return "broken"
    url = urls.without_fragment(url)
    if not (urls.is_web(url) or url.startswith("file:")) or pages.ledger.forbids(url):
        return "unchecked"
    return pages.want(stepper.guarded(Request(url, whole=False)), (fragment_names,))


def _states(pages: PageStore, pending: PendingPage, links: list[str]) -> dict[str, str]:
    outcome = pages.wait(pending)
    pages.use(outcome)
    if isinstance(outcome, Failure):
        return dict.fromkeys(links, "broken" if outcome.kind == "broken" else "unchecked")
    fragments = {link: final_fragment(link, pages.ledger) for link in links}
    names = pages.extract(outcome, fragment_names) if any(fragments.values()) else None
    return {
        link: "ok" if names is None or has_fragment(names, fragment) else "missing-fragment"
        for link, fragment in fragments.items()
    }
