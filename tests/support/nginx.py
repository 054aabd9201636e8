"""Serve a folder with nginx on loopback. Debian's manuals link outward: never follow `=>`."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

DEBIAN_SITES = {
    "python": Path("/usr/share/doc/python3.11/html"),
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "git": Path("/usr/share/doc/git-doc"),
}

_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr crit;
events {{ worker_connections 1024; }}
http {{
    types {{
        text/html html; text/css css; text/plain txt py; text/csv csv; text/xml xml;
        application/javascript js; application/json json; image/png png; image/svg+xml svg;
    }}
    default_type application/octet-stream;
    access_log off;
    sendfile on;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{ listen 127.0.0.1:{port}; root "{folder}"; {directives} }}
}}
"""


def _insist(present, reason):
    if not present:
        raise RuntimeError(reason)


@contextmanager
def serving(folder, require=_insist, *, directives=""):
    """Give the origin. `require` is the fixture; `directives` go into the server block."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    require(program, "nginx is not installed")
    require(any(Path(folder).glob("*")), f"{folder} is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as prefix:
        text = _CONFIGURATION.format(port=port, folder=folder, directives=directives)
        Path(prefix, "nginx.conf").write_text(text)
        process = subprocess.Popen([program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr"])
        try:
            # nginx writes its pid file once it listens.
            while not Path(prefix, "nginx.pid").exists():
                _insist(process.poll() is None, "nginx did not start")
                time.sleep(0.005)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            process.wait()
