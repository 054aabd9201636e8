"""Ask a SearXNG instance, by its search API (docs.searxng.org/dev/search_api.html)."""

import json
import re
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlencode

from webquery.documents.page import Page
from webquery.errors import SourceError
from webquery.fetch.messages import Failure, Request
from webquery.index.servers import Ranking, ServerSearch, response_page

# A word that begins so picks an engine (!), a language (:) or a time-out (<).
_OPERATOR = re.compile(r"(?<!\S)[!:<]+")
# Its limiter refuses a request without this. English is what it assumes where none is given.
_HEADERS = (("Accept-Language", "en"),)


def ask_searxng(instance: str, words: str, ranking: Ranking) -> ServerSearch:
    """Search an instance. Parameters in its URL, such as `engines`, go with each request."""
    base, _, query = instance.partition("?")
    endpoint = base.rstrip("/").removesuffix("/search") + "/search"
    parameters = {**dict(parse_qsl(query)), "q": _OPERATOR.sub("", words), "format": "json"}
    failed_engines: set[str] = set()
    for number in count(1):
        url = f"{endpoint}?{urlencode({**parameters, 'pageno': number})}"
        outcome = yield Request(url, headers=_HEADERS)
        if isinstance(outcome, Failure):
            _explain_refusal(outcome)
        page = response_page(outcome)
        body = _read(page)
        for engine in body.get("unresponsive_engines") or ():
            words_of_engine = list(map(str, engine if isinstance(engine, list) else [engine]))
            # On later pages it calls the same engine "Suspended".
            if words_of_engine and words_of_engine[0] not in failed_engines:
                failed_engines.add(words_of_engine[0])
                ranking.add_gap(
                    f"one of its engines gave no response ({': '.join(words_of_engine)})"
                )
        answerers = [str(answer.get("engine")) for answer in _objects(body.get("answers"))]
        if not body["results"] and any(name.startswith("answerer:") for name in answerers):
            ranking.add_gap("it took the words as a command, and did not search; reorder them")
        if not ranking.extend(_links(body), page):
            return


def _explain_refusal(failure: Failure) -> None:
    if failure.status == 403:
        raise SourceError(
            "it refuses JSON (403)",
            remedy="add json to search.formats in its settings.yml",
            code="index-server",
        )
    if failure.status == 429:
        raise SourceError(
            failure.detail,
            remedy="its limiter allows only four searches an hour in JSON: its operator can add "
            "this machine to pass_ip in limiter.toml. Under any other limit, give --delay",
            code=failure.code,
            setting=failure.setting,
        )


def _links(body: dict[str, Any]) -> list[str]:
    """Give the results' URLs. Some engines, such as Wikipedia's, put theirs in an infobox."""
    boxed = [link for box in _objects(body.get("infoboxes")) for link in _objects(box.get("urls"))]
    links = [hit.get("url") for hit in (*_objects(body["results"]), *boxed)]
    return [link for link in links if isinstance(link, str)]


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _read(page: Page) -> dict[str, Any]:
    try:
        body = json.loads(page.source)
    except (ValueError, RecursionError):
        body = None
    if not (
        isinstance(body, dict)
        and isinstance(body.get("results"), list)
        and isinstance(body.get("unresponsive_engines") or [], list)
    ):
        raise SourceError(
            "its response is not SearXNG's JSON",
            remedy="give --searxng the instance's home page",
            code="index-server",
            setting="searxng",
        )
    return body
