"""libcurl's multi handle and its sockets. A step looks only at the sockets that are ready."""

import select
import sys
import time

import pycurl

from webquery.fetch.transports.curl.transfer import Transfer

_MOST_CONNECTIONS = 1024
# While it connects, one may hold two sockets and the resolver's pipe.
_FILES_A_CONNECTION = 4


def most_connections() -> int:
    """Tell how many fit into this process's limit on open files."""
    if sys.platform == "win32":
        return 128  # Its select() takes 512 sockets.
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if files == resource.RLIM_INFINITY:
        return _MOST_CONNECTIONS
    return min(_MOST_CONNECTIONS, files // _FILES_A_CONNECTION)


if sys.platform == "win32":

    class _Poll:
        """What we need of `select.poll`, which Windows lacks."""

        def __init__(self) -> None:
            self._events: dict[int, int] = {}
            self.register, self.unregister = self._events.__setitem__, self._events.pop

        def poll(self, milliseconds: float) -> list[tuple[int, int]]:
            if not self._events:  # It refuses to wait for no sockets.
                time.sleep(milliseconds / 1000)
                return []
            reading, writing = ([s for s, e in self._events.items() if e & w] for w in (_IN, _OUT))
            ready = select.select(reading, writing, writing, milliseconds / 1000)
            return [(socket, 0) for socket in set().union(*ready)]

    _IN, _OUT = 1, 2
else:
    _Poll, _IN, _OUT = select.poll, select.POLLIN, select.POLLOUT

_EVENTS = {pycurl.POLL_IN: _IN, pycurl.POLL_OUT: _OUT, pycurl.POLL_INOUT: _IN | _OUT}


class Connections:
    """A connection pool: the multi handle, and the transfers that are free for reuse."""

    def __init__(self) -> None:
        self.idle: list[Transfer] = []
        # Each request changes what is watched, which costs epoll and kqueue two system calls.
        self._sockets = sockets = _Poll()

        def watch(what: int, socket: int, *_: object) -> None:
            if what in _EVENTS:
                sockets.register(socket, _EVENTS[what])
            else:
                try:
                    sockets.unregister(socket)
                except KeyError:
                    return

        self.multi = pycurl.CurlMulti()
        self.multi.setopt(pycurl.M_MAXCONNECTS, most_connections())
        self.multi.setopt(pycurl.M_SOCKETFUNCTION, watch)

    def advance(self, seconds: float) -> None:
        """Do what can be done, after waiting at most this long for there to be something."""
        if (due := self.multi.timeout()) >= 0:
            seconds = min(seconds, due / 1000)
        for socket, _ in self._sockets.poll(max(0.0, seconds) * 1000):
            self.multi.socket_action(socket, 0)
        self.multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)

    def close(self) -> None:
        for transfer in self.idle:
            transfer.handle.close()
        self.multi.close()
