"""One shell for a page, so that a command sees the files and variables of those before it."""

import os
import select
import signal
import subprocess
import tty
import uuid

_PATIENCE = 120


class Shell:
    def __init__(self, folder, environment, terminal=False):
        """On a terminal, the output is what a person sees there, but for colours and progress."""
        self._output, writing = os.openpty() if terminal else os.pipe()
        if terminal:
            tty.setraw(writing)
        self._marker = f"\n{uuid.uuid4().hex} ".encode()
        self._process = subprocess.Popen(
            ["bash", "--norc"],
            stdin=subprocess.PIPE,
            stdout=writing,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env={**environment, "TERM": "dumb"},
            bufsize=0,
            start_new_session=True,
        )
        os.close(writing)
        self._status = 0

    def run(self, command):
        """Give the command's output, with standard error in it, and its exit status."""
        script = f"(exit {self._status}); {{ {command}\n}} </dev/null\n"
        self._process.stdin.write(script.encode() + b"printf '%s%%d.' $?\n" % self._marker)
        output = b""
        while not (self._marker in output and output.endswith(b".")):
            ready, _, _ = select.select([self._output], [], [], _PATIENCE)
            chunk = os.read(self._output, 65536) if ready else b""
            assert chunk, f"no end to: {command}\n{output.decode(errors='replace')}"
            output += chunk
        text, _, status = output.partition(self._marker)
        self._status = int(status.rstrip(b"."))
        return text.decode(errors="replace"), self._status

    def close(self):
        """End the shell, and the servers that the page left running."""
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        os.close(self._output)
