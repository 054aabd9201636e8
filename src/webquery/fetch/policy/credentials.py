"""Which headers are credentials, and which servers may see them."""

import re
from base64 import b64encode
from urllib.parse import unquote, unquote_to_bytes

from webquery.errors import UsageError
from webquery.fetch.exchange import Headers
from webquery.report.secrets import Secrets, names_a_secret
from webquery.urls import is_web, origin, resolve, server

_HEADER = re.compile(r"\s*([!#$%&'*+.^_`|~0-9A-Za-z-]+)\s*:\s*(.*?)\s*")
_PUBLIC = re.compile(r"accept.*|content-.*|user-agent|prefer|.*version", re.IGNORECASE)
_LOGIN = re.compile(r"(https?://)([^/?#]*)@")


def is_credential(header_name: str) -> bool:
    name = header_name.lower()
    return name in ("authorization", "proxy-authorization", "cookie") or names_a_secret(name)


def is_public(header_name: str) -> bool:
    """Tell whether a header that a query wrote is sure to identify nobody."""
    return _PUBLIC.fullmatch(header_name) is not None


def split_login(url: str) -> tuple[str, Headers]:
    """Take `user:password@` out of a URL, and give it as a header."""
    found = _LOGIN.match(url) if "@" in url else None
    if found is None:
        return url, ()
    user, _, password = found[2].partition(":")
    token = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
    return found[1] + url[found.end() :], (("Authorization", f"Basic {token}"),)


def may_follow(source: str, target: str) -> bool:
    """Tell whether credentials for one origin may go to another: itself, or its HTTPS twin."""
    return target in (source, f"https://{server(source)}")


def _origin_url(text: str) -> str:
    """Read a value of --header-for. A bare host means HTTPS, so that no token goes in clear."""
    url = resolve(text.strip() if "://" in text else f"https://{text.strip()}")
    if url is None or not is_web(url) or "*" in server(url):
        raise UsageError(
            "A value of --header-for names no server",
            remedy="write it as in --header-for https://api.example.org",
            code="bad-setting",
            setting="header_for",
        )
    return url


class Credentials:
    """The --header lines and the logins in URLs. They go only to the trusted origins."""

    def __init__(
        self, lines: tuple[str, ...], secrets: Secrets, origins: tuple[str, ...] = ()
    ) -> None:
        """`origins` are trusted from the first, as the starts will be."""
        self._secrets = secrets
        self._headers = tuple(self._parse(line) for line in lines)
        self._logins: dict[str, Headers] = {}
        for url in origins:
            self.trust(_origin_url(url))

    def _parse(self, line: str) -> tuple[str, str]:
        found = _HEADER.fullmatch(line)
        if found is None or not found[2].isprintable():
            # The line is not shown, as it may be a token.
            raise UsageError(
                "A --header is not one line of the form 'Name: value'",
                remedy="write it as in --header 'Accept-Language: en'",
                setting="header",
            )
        if is_credential(found[1]):
            self._secrets.add(found[2].rpartition(" ")[2])
        return found[1], found[2]

    def trust(self, url: str) -> None:
        login = split_login(url)[1]
        if found := _LOGIN.match(url):
            self._secrets.add(unquote(found[2].partition(":")[2]))
        for name in (origin(url), f"https://{server(url)}"):
            known = self._logins.get(name)
            if known and login and known != login:
                raise UsageError(
                    f"The query's URLs name two logins for {server(url)}",
                    remedy="run one query for each login",
                )
            self._logins[name] = known or login

    def trusts(self, name: str) -> bool:
        return name in self._logins

    def for_origin(self, name: str) -> Headers:
        login = self._logins.get(name)
        return () if login is None else self._headers + login
