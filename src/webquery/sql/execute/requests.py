"""Make the request that a range's `request()` or `graphql()` gives for one row."""

from collections.abc import Callable
from typing import Any

from webquery.fetch.messages import Request
from webquery.navigation.api.arguments import BadArgument, build_request, checked, note_secrets
from webquery.pages.store import PageStore
from webquery.records.shapes import read_json
from webquery.sql.syntax.requests import RequestCall


def request_of(
    pages: PageStore,
    call: RequestCall,
    values: str,
    session: int,
    resolve: Callable[[str], str | None],
) -> Request | None:
    """`values` is the JSON of the arguments. None where the URL is NULL, or cannot be fetched."""
    try:
        given: dict[str, Any] = read_json(values)
        arguments = {name: checked(name, value) for name, value in given.items()}
        note_secrets(arguments, pages.ledger.secrets)
        if arguments["url"] is None or arguments.get("query", "") is None:
            return None
        is_web = arguments["url"].lstrip().lower().startswith(("http:", "https:"))
        if call.has_fixed_url and not is_web:
            raise BadArgument(
                "url", "A request needs an HTTP or HTTPS URL", "begin it with https://"
            )
        url = resolve(arguments["url"])
        if url is None:
            return None
        request = build_request(url, arguments)._replace(session=session)
    except BadArgument as bad:
        raise call.error(bad.argument, bad.cause, bad.remedy) from None
    if request.method == "GET" or request.repeatable:
        return request
    return request._replace(session=pages.session_for(request))
