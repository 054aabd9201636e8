"""Keep a public site from using our copy of its page to get at this machine or its network."""

import re

from webquery import urls
from webquery.fetch.policy.guard import is_public

_IP_ADDRESS = re.compile(r"[\d.]+|.*:.*")
_LOCAL_NAME = re.compile(r"[^.]+|.*\.(localhost|local|internal|test)")


def is_local(url: str) -> bool:
    """Tell whether a URL names a file, this machine or a private network. No name is looked up."""
    if not urls.is_web(url):
        return True
    host = urls.host_and_port(url)[0].removesuffix(".")
    return not is_public(host) if _IP_ADDRESS.fullmatch(host) else bool(_LOCAL_NAME.fullmatch(host))


def leads_inward(source: str, target: str) -> bool:
    """Tell whether a public page leads to a local URL."""
    return is_local(target) and not is_local(source)
