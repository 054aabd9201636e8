"""The server for the console and the manual, and for a page built on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from webquery.demo.web import DemoWeb
from webquery.settings.fields import Confinement, Settings


@contextmanager
def serve(web: DemoWeb) -> Iterator[dict[str, str]]:
    from webquery.server.app import make_server
    from webquery.server.listening import listen
    from webquery.service.policy import Access, Limits

    sites = frozenset(origin.removeprefix("http://") for origin in web.origins.values())
    settings = Settings(confinement=Confinement(private_hosts=sites))
    climbing = web.origins["climbing"]
    with listen("127.0.0.1", 0) as listener:
        server = make_server(listener, settings, Limits(), Access(origins=frozenset([climbing])))
        with server.in_background() as api:
            yield {
                "The console": f"{api}/#v=1&tool=get&url={web.origins['library']}/catalogue",
                "The tutorial": f"{api}/manual/tutorial.md",
                "The API": f"{api}/api",
                "A page on /select": f"{climbing}/?api={api}",
            }
