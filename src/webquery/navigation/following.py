"""What the request for a page hands on to those for the pages that it leads to."""

from urllib.parse import parse_qsl, unquote

from webquery.fetch.messages import Request
from webquery.urls import origin


def following(source: Request, url: str, *, whole: bool = True) -> Request:
    """Give the GET of a URL that a page leads to: in its session, with its headers if it may."""
    if not source.explicit or not stays_with(source, url):
        return Request(url, "GET", None, (), source.session, whole)
    headers = tuple(each for each in source.headers if each[0].lower() != "content-type")
    return Request(url, "GET", None, headers, source.session, whole, explicit=bool(headers))


def returns_to_itself(page_url: str, url: str) -> bool:
    """Tell whether a link is the page's own URL, with that URL as the value of one parameter.

    A login page's link to the login is one. Each such page has a longer one, without end:

    >>> returns_to_itself("http://a.example/in?next=/", "http://a.example/in?next=/in?next%3D/")
    True
    """
    place, _, query = page_url.partition("?")
    if not query or len(url) <= len(page_url) or not url.startswith(f"{place}?"):
        return False
    own, linked = dict(parse_qsl(query)), dict(parse_qsl(url.partition("?")[2]))
    changed = [value for name, value in linked.items() if value != own.get(name)]
    target = unquote(page_url.split("/", 3)[-1])
    return own.keys() == linked.keys() and len(changed) == 1 and target in unquote(changed[0])


def stays_with(source: Request, url: str) -> bool:
    """Tell whether a URL is on the server that a request's headers and body are meant for."""
    from webquery.fetch.policy.credentials import may_follow  # It loads libcurl.

    return may_follow(origin(source.url), origin(url))
