"""A site whose first link never answers, and so holds up the quick pages behind it."""

import threading
from contextlib import contextmanager

from support.site import Reply

QUICK = 50


@contextmanager
def held_up(site):
    """Give a function that waits until a crawl has read all the quick pages."""
    over, read = threading.Event(), threading.Semaphore(0)
    links = "".join(f"<a href=/quick/{n}>x</a>" for n in range(QUICK))
    site.serve("/", f"<title>Home</title><a href=/slow>x</a>{links}")
    site.route("/slow", lambda seen: over.wait(120) and Reply())
    for n in range(QUICK):
        site.serve(f"/quick/{n}", f"<title>Quick {n}</title><a href=/dead/{n}>x</a>")
        site.route(f"/dead/{n}", lambda seen: read.release() or Reply(status=404))

    def wait():
        assert all(read.acquire(timeout=60) for _ in range(QUICK))

    try:
        yield wait
    finally:
        over.set()
