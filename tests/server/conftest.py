import threading

import pytest
from support.api import calling
from support.site import Reply


@pytest.fixture(scope="package")
def api():
    """A client of one server that may reach the tests' loopback sites."""
    with calling(processes=4) as client:
        yield client


class Gate:
    """A page that answers only once it is opened."""

    def __init__(self, site):
        self.opened = threading.Event()
        self.url = site.route("/gate", self._answer)
        self._site = site

    @property
    def arrivals(self):
        return self._site.requested_paths.count("/gate")

    def _answer(self, seen):
        self.opened.wait(60)
        return Reply("<title>Gate</title><p>through</p>")


@pytest.fixture
def gate(site):
    gate = Gate(site)
    yield gate
    gate.opened.set()
