"""Start a Python child process that does not outlive this one.

The page pool, the service and Saxon all start their workers here. What a worker may see, how it
is spoken to and when it is replaced is theirs to decide.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import IO, NoReturn, cast

PROGRESS_THREAD = "webquery progress"
"""The name of a thread that only draws on the terminal, and so hinders no fork."""


class ChildProcess:
    """A fresh interpreter, in a session of its own so that Ctrl-C reaches only its parent.

    A fork is unsafe among unknown threads, and `multiprocessing` would run the user's script again.

    The child holds one end of a pipe, the lifeline, on which nothing is ever written. When the
    parent ends, in whatever way, the kernel closes the other end and sends the child SIGIO, which
    ends it even inside C code. A child that `cleans_up` gets no signal: its standard input is the
    lifeline, and it must call `on_parent_exit`.

    Windows has neither the signal nor inherited `descriptors`. There a child must end when its
    standard input does.
    """

    def __init__(
        self,
        arguments: Sequence[object],
        *,
        environment: Mapping[str, str],
        import_path: Iterable[str] | None = None,
        folder: str | None = None,
        descriptors: Sequence[int] = (),
        pipe_output: bool = False,
        show_errors: bool = False,
        cleans_up: bool = False,
    ) -> None:
        """Run `python ARGUMENTS` with only this environment and these descriptors, or raise
        OSError. By default it imports from where we do, except from the working directory.
        """
        import subprocess  # Most commands start no child.

        if import_path is None:
            import_path = filter(os.path.isabs, sys.path)
        lifeline, parent_end = os.pipe()
        if sys.platform == "win32":
            # Python does not start without it.
            environment = {**environment, "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}
        elif not cleans_up:
            descriptors = (*descriptors, lifeline)
        self._lifeline = os.fdopen(parent_end, "wb")
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", *map(str, arguments)],
                stdin=lifeline if cleans_up else subprocess.PIPE,
                stdout=subprocess.PIPE if pipe_output else subprocess.DEVNULL,
                stderr=None if show_errors else subprocess.DEVNULL,
                pass_fds=descriptors,
                cwd=folder,
                env={**environment, "PYTHONPATH": os.pathsep.join(import_path)},
                start_new_session=True,
            )
            if not cleans_up:
                _signal_on_close(lifeline, self._process.pid)
        except OSError:
            self._lifeline.close()
            raise
        finally:
            os.close(lifeline)
        self.pid = self._process.pid

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    @property
    def output(self) -> IO[bytes]:
        """Its standard output, which needs `pipe_output`."""
        return cast("IO[bytes]", self._process.stdout)

    def write(self, message: bytes) -> None:
        """Write to its standard input. If it has ended, the next read will show that."""
        pipe = cast("IO[bytes]", self._process.stdin)
        with suppress(BrokenPipeError):
            pipe.write(message)
            pipe.flush()

    def read_line(self) -> bytes:
        """Read from its standard output, which needs `pipe_output`."""
        return self.output.readline()

    def wait(self) -> int:
        """Give its exit status, or minus the number of the signal that ended it."""
        return self._process.wait()

    def ended_by_alarm(self) -> bool:
        """Wait for it, and tell whether its own `set_alarm` ended it."""
        status = self.wait()
        return sys.platform != "win32" and status == -signal.SIGALRM

    def kill_group(self) -> None:
        """Kill it and the processes that it started, without waiting."""
        if sys.platform == "win32":
            self._process.kill()
        elif self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)

    def end(self) -> None:
        """Kill it, wait for it, and close its pipes."""
        self._process.kill()
        self._process.wait()
        self.close_pipes()

    def close_pipes(self) -> None:
        # The raw files: after a fork, a buffer's lock may be held by a thread that is gone.
        for pipe in (self._process.stdin, self._process.stdout, self._lifeline):
            if pipe:
                pipe.raw.close()  # type: ignore[attr-defined]


class ForkedProcess:
    """A copy of this process that calls a function. It starts twenty times sooner than a
    `ChildProcess`, and likewise has a session, a lifeline and only these descriptors.

    Make one only where `may_fork` says so.
    """

    pid: int
    _input: IO[bytes]
    _lifeline: IO[bytes]
    _status: int | None = None

    def __init__(self, function: Callable[[], None], descriptors: Sequence[int]) -> None:
        if sys.platform != "linux":
            raise NotImplementedError
        with ExitStack() as own_ends, ExitStack() as childs_ends:
            child_input, self._input = _pipe(childs_ends, own_ends)
            lifeline, self._lifeline = _pipe(childs_ends, own_ends)
            self.pid = os.fork()
            if self.pid == 0:
                _become_child(function, child_input.fileno(), (*descriptors, lifeline.fileno()))
            _signal_on_close(lifeline.fileno(), self.pid)
            own_ends.pop_all()

    def write(self, message: bytes) -> None:
        """Write to its standard input. If it has ended, the next read will show that."""
        with suppress(BrokenPipeError):
            while message:
                message = message[self._input.write(message) :]

    def wait(self) -> int:
        """Give its exit status, or minus the number of the signal that ended it."""
        if self._status is None:
            try:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            except ChildProcessError:  # Whoever started the command has SIGCHLD ignored.
                self._status = 0
        return self._status

    def kill_group(self) -> None:
        """Kill it without waiting. What it started ends by its own lifeline."""
        if self._status is None and sys.platform == "linux":
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def end(self) -> None:
        """Kill it, wait for it, and close its pipes."""
        self.kill_group()
        self.wait()
        self._input.close()
        self._lifeline.close()


_owns_process = False


def allow_forks() -> None:
    """Say that this process runs no code but ours, as that of the command does."""
    global _owns_process
    _owns_process = True


def may_fork() -> bool:
    """Tell whether no thread can hold a lock that a fork would wait for.

    DuckDB's and libcurl's threads lock only their own instances, which a fork leaves alone.
    """
    others = [each for each in threading.enumerate() if each.name != PROGRESS_THREAD]
    return _owns_process and sys.platform == "linux" and len(others) == 1


def _pipe(readers: ExitStack, writers: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    read_end, write_end = os.pipe()
    return (
        readers.enter_context(os.fdopen(read_end, "rb", buffering=0)),
        writers.enter_context(os.fdopen(write_end, "wb", buffering=0)),
    )


def _become_child(function: Callable[[], None], new_input: int, kept: Sequence[int]) -> NoReturn:
    try:
        if sys.platform == "linux":
            os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(new_input, 0)
        null = os.open(os.devnull, os.O_RDWR)
        # Not closed: the parent's objects still know these numbers, and could close them again.
        for number in {*map(int, os.listdir("/proc/self/fd"))} - {0, null, *kept}:  # noqa: PTH208
            os.dup2(null, number)
        sys.stdout = sys.stderr = os.fdopen(null, "w")
        function()
        os._exit(0)
    finally:
        os._exit(1)


def set_alarm(seconds: float) -> None:
    """Have the system end this process after so long, even inside C code. 0 takes that back."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def on_parent_exit(clean_up: Callable[[], None]) -> None:
    """In a child that `cleans_up`: when the parent ends, call this and kill the process group."""

    def watch() -> None:
        os.read(0, 1)
        try:
            clean_up()
        finally:
            if sys.platform != "win32":
                os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def _signal_on_close(lifeline: int, pid: int) -> None:
    """These flags belong to the open pipe, so they also hold for the child's copy of it."""
    if sys.platform != "win32":
        import fcntl

        with suppress(ProcessLookupError):
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, pid)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
