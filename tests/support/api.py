"""The API, served from a thread of the test's process, with real worker processes."""

import json
from contextlib import contextmanager
from dataclasses import fields

from webquery.server.app import make_server
from webquery.server.listening import listen
from webquery.server.policy import Access, Limits
from webquery.settings import Confinement, Settings


@contextmanager
def serving(**given):
    """Give the origin. Keywords are fields of Settings, Limits or Access."""
    given.setdefault("confinement", Confinement(allow_all_private=True))
    parts = [
        kind(**{field.name: given.pop(field.name) for field in fields(kind) if field.name in given})
        for kind in (Settings, Limits, Access)
    ]
    assert not given
    with (
        listen("127.0.0.1", 0) as listener,
        make_server(listener, *parts).in_background() as origin,
    ):
        yield origin


def sql_lines(client, query, params=None, **more):
    """Give the lines of an answer from /sql, through an HTTPX client."""
    answer = client.post("/sql", json={"query": query, "params": params, **more})
    return [json.loads(line) for line in answer.content.splitlines()]
