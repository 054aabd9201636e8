"""The process in which callers' queries run, one at a time. The server may end it at any moment."""

import pickle
import queue
import shutil
import socket
import struct
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, BinaryIO, Literal

from webquery.plugins import plugins_allowed
from webquery.processes import on_parent_exit, set_alarm
from webquery.service.problems import Problem, problem_of
from webquery.service.stopping import STOP, asked_to_stop
from webquery.settings.fields import Settings

Kind = Literal["piece", "value", "problem"]

LENGTH = struct.Struct("!Q")
_WARM = ("webquery.service.selecting", "webquery.fetch.client")


def packed(message: object) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body


@contextmanager
def selector_alarm(seconds: float) -> Iterator[None]:
    """Have the system end this process after so long, even inside a parser's C code."""
    set_alarm(seconds)
    try:
        yield
    finally:
        set_alarm(0)


def _received(channel: BinaryIO) -> Any:
    head = channel.read(LENGTH.size)
    return pickle.loads(channel.read(LENGTH.unpack(head)[0])) if head else None


def _problem(error: Exception) -> Problem:
    if isinstance(error, MemoryError):
        return Problem(
            422, "The call ran out of memory", "ask for less at a time", code="max-memory"
        )
    problem = problem_of(error)
    if problem.status == 500:
        # Without the message, which may quote a caller's password.
        print(*traceback.format_tb(error.__traceback__), type(error), sep="", file=sys.stderr)
    return problem


def main(descriptor: int, folder: str) -> None:
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    channel = connection.makefile("rb")
    sending = threading.Lock()

    def send(kind: Kind, content: object) -> None:
        with sending:
            connection.sendall(packed((kind, content)))

    on_parent_exit(lambda: shutil.rmtree(folder, ignore_errors=True))
    settings = _received(channel)
    confinement = settings and settings.confinement
    with plugins_allowed(bool(confinement and confinement.loads_plugins)):
        for name in _WARM:
            import_module(name)
        send("value", None)
        _serve(settings, channel, send)
    shutil.rmtree(folder, ignore_errors=True)


def _listen(channel: BinaryIO, calls: queue.SimpleQueue[Any]) -> None:
    """Queue the server's calls, and hear of a stop while one of them runs."""
    try:
        with suppress(ConnectionError):
            while message := _received(channel):
                if message == STOP:
                    asked_to_stop.set()
                else:
                    asked_to_stop.clear()
                    calls.put(message)
    finally:
        calls.put(None)


def _serve(settings: Settings, channel: BinaryIO, send: Callable[[Kind, object], None]) -> None:
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(channel, calls), daemon=True).start()
    while call := calls.get():
        job, arguments, streams = call
        emit = [lambda piece: send("piece", piece)] if streams else []
        try:
            send("value", job(settings, *emit, *arguments))
        except Exception as error:  # noqa: BLE001 (the caller gets an answer, whatever failed)
            send("problem", _problem(error))


if __name__ == "__main__":
    with suppress(ConnectionError):
        main(int(sys.argv[1]), sys.argv[2])
