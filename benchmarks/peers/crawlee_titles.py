"""Crawlee's parsel crawler, in memory, with 32 requests at a time and no sessions or retries."""

import json
import sys
from urllib.parse import urljoin

import uvloop
from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient

START = sys.argv[1]
ORIGIN = START[: START.index("/", 8) + 1]
seen = {START}


async def read(context):
    url = context.request.url
    is_html = "html" in context.http_response.headers.get("content-type", "")
    title = context.selector.root.findtext(".//title") if is_html else None
    print(json.dumps({"url": url, "title": title}))
    hrefs = context.selector.root.xpath("//a/@href", smart_strings=False) if is_html else []
    links = {urljoin(url, href) for href in {href.partition("#")[0] for href in hrefs}}
    new = [link for link in links - seen if link.startswith(ORIGIN)]
    seen.update(new)
    if new:
        await context.add_requests(new)


async def main():
    crawler = ParselCrawler(
        request_handler=read,
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(32, 32, desired_concurrency=32),
        use_session_pool=False,
        max_request_retries=0,
        configure_logging=False,
    )
    await crawler.run([START])


uvloop.run(main())
