"""Generated sites on loopback, served by a process that costs little a request."""

import asyncio
import multiprocessing
import resource
from contextlib import contextmanager

LINKS_A_PAGE = 20


def page(number, size):
    """Pages form a tree of twenty links each; a link past the last page goes back to the start."""
    first = number * LINKS_A_PAGE + 1
    links = "".join(
        f'<li><a href="/{target % size}">Page {target % size}</a>'
        for target in range(first, first + LINKS_A_PAGE)
    )
    return f"<!doctype html><title>Page {number}</title><ul>{links}</ul>".encode()


class _Pages(asyncio.Protocol):
    def __init__(self, size, delay, made):
        self._size, self._delay, self._made = size, delay, made

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, request):
        name = request.split(b" ", 2)[1][1:]
        answer = self._made.get(name) or self._answer(name)
        if self._delay:
            self._made[name] = answer
            asyncio.get_running_loop().call_later(self._delay, self._transport.write, answer)
        else:
            self._transport.write(answer)

    def _answer(self, name):
        status, body = (
            (b"200 OK", page(int(name), self._size)) if name.isdigit() else (b"404 No", b"")
        )
        head = (
            b"HTTP/1.1 %s\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"
        )
        return head % (status, len(body)) + body


async def _serve(hosts, size, delay, pipe):
    made, origins = {}, []
    for host in range(1, hosts + 1):
        server = await asyncio.get_running_loop().create_server(
            lambda: _Pages(size, delay, made), f"127.0.0.{host}", 0
        )
        origins.append(f"http://127.0.0.{host}:{server.sockets[0].getsockname()[1]}")
    pipe.send(origins)
    await asyncio.sleep(3600)


def _main(*arguments):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    asyncio.run(_serve(*arguments))


@contextmanager
def made_up_web(*, size, hosts=1, delay=0.0):
    """Give the origins of `hosts` sites, each of `size` pages from `/0` on."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_main, args=(hosts, size, delay, theirs), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.terminate()
        process.join()
