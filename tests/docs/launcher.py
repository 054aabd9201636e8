"""A `webquery` for the manual's examples that does not import the engine anew each time.

Importing is over half of what a small query costs. This process imports once, and forks for each
command, which then runs `main` with the caller's arguments, folder, variables and streams.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

_CLIENT = """#!{python} -IS
import json, os, socket, sys
if sys.argv[1:2] == ["serve"]:  # A page ends its server by a signal, which no fork would get.
    os.execv({command!r}, sys.argv)
with socket.socket(socket.AF_UNIX) as line:
    line.connect({address!r})
    socket.send_fds(line, [b"."], [0, 1, 2])
    line.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    sys.exit(line.recv(1)[0])
"""
_PRELOADED = """cli.main cli.commands.sql cli.output.table connection fetch.client jobs.get.query
    fetch.transports.curl.network listings.account sql.execute.record_loader""".split()


@contextmanager
def launcher(folder):
    """Put that `webquery` into the folder."""
    address, client = str(folder / "socket"), folder / "webquery"
    command = str(Path(sys.executable).with_name("webquery"))
    client.write_text(_CLIENT.format(python=sys.executable, command=command, address=address))
    client.chmod(0o755)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _become_caller(listener):
    """Return only in a fork that has taken a caller's place. Its parent reports the exit status."""
    while True:
        line, _ = listener.accept()
        _, streams, _, _ = socket.recv_fds(line, 1, 3)
        sys.argv, folder, environment = json.loads(line.makefile().readline())
        if os.fork() == 0:
            break
        line.close()
        for stream in streams:
            os.close(stream)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    if command := os.fork():
        line.send(bytes([os.waitstatus_to_exitcode(os.waitpid(command, 0)[1]) % 256]))
        os._exit(0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)


if __name__ == "__main__":
    for name in _PRELOADED:
        import_module(f"webquery.{name}")
    gc.freeze()
    _become_caller(socket.socket(fileno=int(sys.argv[1])))
    import_module("webquery.cli.main").main()
