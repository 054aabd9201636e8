"""`link_status(u)`: whether an address answers, and whether its fragment is there."""

from webquery import urls
from webquery.documents.fragments import fragment_names, has_fragment
from webquery.fetch.messages import Failure, Request
from webquery.navigation.web import Visit, Web
from webquery.report.facts import Broken, logout_link
from webquery.sql.database import Database
from webquery.sql.loaders import arrow_table
from webquery.sql.tables import RangeTable


def check_links(web: Web, database: Database, table: RangeTable, links: list[str]) -> None:
    """Add each link and its state to the table."""
    visits: dict[str, Visit | str] = {}
    for link in links:
        address = link.partition("#")[0]
        if address not in visits:
            visits[address] = _ask(web, address)
    states = []
    for link in links:
        address, _, fragment = link.partition("#")
        visit = visits[address]
        states.append(visit if isinstance(visit, str) else _state(web, visit, fragment))
    rows = arrow_table([links, states], ["VARCHAR", "VARCHAR"])
    database.load(rows, f"INSERT INTO {table.name} (__wq_key, __wq_c0) SELECT *")


def _ask(web: Web, address: str) -> Visit | str:
    url = urls.resolve(address + "#")
    if url is None:
        web.ledger.add(Broken(address[:200], None, "not a valid address"))
        return "broken"
    url = urls.without_fragment(url)
    if not (urls.is_web(url) or url.startswith("file:")) or logout_link(url) in web.ledger:
        return "unchecked"
    return web.want(Request(url, whole=False), (fragment_names,))


def _state(web: Web, visit: Visit, fragment: str) -> str:
    outcome = web.wait(visit)
    web.use(outcome)
    if isinstance(outcome, Failure):
        return "broken" if outcome.kind == "broken" else "unchecked"
    names = web.fact(outcome, fragment_names) if fragment else None
    return "ok" if names is None or has_fragment(names, fragment) else "missing-fragment"
