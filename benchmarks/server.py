"""`webquery serve`: bytes on the wire, requests a second, memory, and service beside trouble."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from string import Template
from urllib.parse import urlencode

import httpx
import psutil
from measure import judge
from support.nginx import serving

from webquery.demo.web import DemoWeb

REQUESTS, ROUNDS, CONNECTIONS = 20_000, 5, 8
RUNAWAY = "SELECT count(*) FROM range(1e15::BIGINT) t(n) WHERE hash(n) = 9"
RUNAWAY_SECONDS = 3


@contextmanager
def server() -> Iterator[tuple[str, psutil.Process]]:
    """Run the command as an operator does, with its access log."""
    command = [sys.executable, "-m", "webquery", "serve", "--port", "0"]
    flags = ["--allow-private", "127.0.0.1", "--max-time", str(RUNAWAY_SECONDS)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, *flags], text=True, **pipes) as process:
        try:
            yield process.stdout.readline().split()[2][:-1], psutil.Process(process.pid)
        finally:
            process.terminate()


def on_the_wire(answer: httpx.Response) -> tuple[int, int]:
    """Give the bytes of the body, and those of the whole answer with its head."""
    answer.raise_for_status()
    fields = sum(len(name) + len(value) + 4 for name, value in answer.headers.raw)
    head = len("HTTP/1.1 200 OK\r\n\r\n") + fields
    return answer.num_bytes_downloaded, answer.num_bytes_downloaded + head


def climbing(api: str) -> None:
    """Ask what the climbing page asks, and also for XML without `rt`, as the paper did."""
    with DemoWeb() as web, httpx.Client(trust_env=False, timeout=30) as client:
        site = web.origins["climbing"]
        queries = client.get(f"{site}/queries.json").json()
        values: dict[str, str] = {}

        def select(name: str, coding: str = "identity", **more: str) -> httpx.Response:
            query = Template(queries[name]["query"]).substitute(values)
            asked = {"data": site + queries[name]["source"], "query": query, **more}
            return client.get(f"{api}/select", params=asked, headers={"Accept-Encoding": coding})

        values["climber"] = select("ranking", output="json").json()[0]
        values |= select("accounts", output="json").json()[0]
        table = {
            entry["source"]: [
                on_the_wire(client.get(site + entry["source"])),
                *(on_the_wire(select(name, c, rt="no")) for c in ("identity", "gzip", "br")),
                on_the_wire(select(name, "br", output="json")),
            ]
            for name, entry in queries.items()
        }
    lines = {source: [body for body, _ in sizes] for source, sizes in table.items()}
    for part, label in enumerate(("all bodies", "with heads")):
        columns = zip(*table.values(), strict=True)
        lines[label] = [sum(size[part] for size in column) for column in columns]
    titles = ("direct", "selected", "+ gzip", "+ brotli", "JSON + br")
    print(f"{'bytes':16}" + "".join(f"{title:>11}" for title in titles))
    for label, sizes in lines.items():
        print(f"{label:16}" + "".join(f"{size:11,}" for size in sizes))


def listing() -> str:
    items = "".join(
        f'<li class="item" data-id="{n}"><h2><a href="/items/{n}">Item number {n}</a></h2>'
        f'<p class="about">Plain words about item {n}, as long as a shop would have them.</p>'
        f'<span class="price">{n}.50</span></li>\n'
        for n in range(106)
    )
    return f"<!doctype html><title>Listing</title><ul>\n{items}</ul>"


async def load(api: str, source: str, requests: int) -> Counter[str]:
    """A bare client, as HTTPX would cost more CPU than the server. Each answer is checked."""
    host, port = api.removeprefix("http://").split(":")
    target = "/select?" + urlencode({"data": source, "query": ".item > h2 a"})
    request = f"GET {target} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode()
    outcomes: Counter[str] = Counter()
    turns = iter(range(requests))

    async def caller() -> None:
        reader, writer = await asyncio.open_connection(host, int(port))
        for _ in turns:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            outcomes["right" if body.count(b"</a>") == 106 else head.split()[1].decode()] += 1
        writer.close()

    await asyncio.gather(*(caller() for _ in range(CONNECTIONS)))
    return outcomes


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(member.cpu_times()[:4]) for member in family(process))


def throughput(api: str, source: str, process: psutil.Process) -> None:
    asyncio.run(load(api, source, 1000))
    each = REQUESTS // ROUNDS
    print(f"\n{REQUESTS:,} CSS requests on {len(listing()):,} bytes")
    rates = []
    for done in range(each, REQUESTS + 1, each):
        began, cpu = time.perf_counter(), cpu_seconds(process)
        outcomes = asyncio.run(load(api, source, each))
        took, cpu = time.perf_counter() - began, cpu_seconds(process) - cpu
        memory = [member.memory_info().rss / 1e6 for member in family(process)]
        print(
            f"{done:6,}: {each / took:5.0f} a second, {cpu / each * 1000:.2f} ms of CPU each, "
            f"{each - outcomes['right']} errors; server {memory[0]:.1f} MB, "
            f"the largest of {len(memory) - 1} workers {max(memory[1:]):.1f} MB"
        )
        rates.append(outcomes["right"] / took)
    judge("`serve`: `/select` with CSS on 20 KB", median(rates), "a second", at_least=500)


async def beside_trouble(api: str, source: str, process: psutil.Process, *, kill: bool) -> None:
    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        workers = {worker: sum(worker.cpu_times()[:2]) for worker in process.children()}
        trouble = asyncio.create_task(client.post(f"{api}/sql", json={"query": RUNAWAY}))
        await asyncio.sleep(1)
        runaway = max(workers, key=lambda worker: sum(worker.cpu_times()[:2]) - workers[worker])
        if kill:
            asyncio.get_running_loop().call_later(0.3, runaway.kill)
        began = time.perf_counter()
        outcomes = await load(api, source, 1000)
        rate = outcomes.total() / (time.perf_counter() - began)
        error = json.loads((await trouble).text.splitlines()[-1])["error"]
    print(
        f"beside a {'killed worker' if kill else 'runaway query'}: {outcomes['right']:,} of "
        f"{outcomes.total():,} served, {rate:.0f} a second; its caller read: {error['detail']}"
    )


def main() -> None:
    with server() as (api, _):
        climbing(api)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "listing.html").write_text(listing())
        with serving(folder) as origin, server() as (api, process):
            source = f"{origin}/listing.html"
            throughput(api, source, process)
            for kill in (True, False):
                asyncio.run(beside_trouble(api, source, process, kill=kill))


if __name__ == "__main__":
    main()
