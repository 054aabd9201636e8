"""A real Datasette on loopback, with one table of 500 books: `from ... import datasette`."""

import random
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

ROWS = 500
_WORDS = ["Salt", "Café", 'the "Deep"', "Ice & Fire", "<b>", "Night, Day", "海", "O'Neil", "Maps"]


def books():
    """Rows of (id, title, author, year, price, code, published, note), the same each time."""
    pick = random.Random(7)
    return [
        (
            number,
            " ".join(pick.sample(_WORDS, 2)),
            pick.choice(["Verne", "Austen", "Lagerlöf", "Sōseki"]),
            pick.randrange(1800, 2020),
            pick.randrange(100, 9999) / 100,
            f"{pick.randrange(2000):04}",
            f"20{pick.randrange(10, 25)}-{pick.randrange(1, 13):02}-{pick.randrange(1, 29):02}",
            pick.choice([None, "signed", "worn; cheap"]),
        )
        for number in range(1, ROWS + 1)
    ]


@contextmanager
def serve_datasette(folder):
    """Yield the address of the table's page; `.json` and `.csv` after it give its exports."""
    database = folder / "library.db"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, author TEXT, year INTEGER,"
            " price REAL, code TEXT, published TEXT, note TEXT)"
        )
        connection.executemany("INSERT INTO books VALUES (?, ?, ?, ?, ?, ?, ?, ?)", books())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = folder / "datasette.log"
    command = [sys.executable, "-m", "datasette", "serve", str(database), "--port", str(port)]
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while "Uvicorn running" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/library/books"
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def datasette(tmp_path_factory):
    with serve_datasette(tmp_path_factory.mktemp("datasette")) as url:
        yield url
