"""Scrapy at its fastest: no middleware, logging or LinkExtractor, and our own de-duplication."""

import json
import sys
from urllib.parse import urljoin

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.settings import default_settings

START = sys.argv[1]
ORIGIN = START[: START.index("/", 8) + 1]


class Titles(scrapy.Spider):
    name = "titles"

    async def start(self):
        self.seen = {START}
        yield scrapy.Request(START, dont_filter=True)

    def parse(self, response):
        if response.status != 200:
            return
        is_html = isinstance(response, scrapy.http.HtmlResponse)
        root = response.selector.root if is_html else None
        title = root.findtext(".//title") if is_html else None
        print(json.dumps({"url": response.url, "title": title}))
        hrefs = root.xpath("//a/@href", smart_strings=False) if is_html else []
        for href in {href.partition("#")[0] for href in hrefs}:
            url = urljoin(response.url, href)
            if url not in self.seen and url.startswith(ORIGIN):
                self.seen.add(url)
                yield scrapy.Request(url, dont_filter=True)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
        "LOG_ENABLED": False,
        "LOG_LEVEL": "CRITICAL",
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
        "DOWNLOADER_MIDDLEWARES": dict.fromkeys(default_settings.DOWNLOADER_MIDDLEWARES_BASE),
        "SPIDER_MIDDLEWARES": dict.fromkeys(default_settings.SPIDER_MIDDLEWARES_BASE),
        "EXTENSIONS": dict.fromkeys(default_settings.EXTENSIONS_BASE),
    }
)
process.crawl(Titles)
process.start()
