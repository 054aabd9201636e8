"""The memory of a very large crawl. `memory.py 100000` tries another number of pages."""

import json
import sys

from growth import crawl
from made_up_web import LINKS_A_PAGE
from measure import judge

PAGES = 500_000

if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else PAGES
    run = crawl(size)
    if json.loads(run.output) != {"anchors": size * LINKS_A_PAGE, "targets": size}:
        sys.exit("the result is wrong")
    print(f"{size:,} pages: {run.wall:.0f} s, {run.cpu / size * 1e6:.0f} µs of CPU a page")
    if size == PAGES:
        judge("500,000 pages with ten million anchors, memory", run.megabytes, "MB", at_most=1000)
