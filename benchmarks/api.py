"""Paging a cursor API: how the cost grows, what a LIMIT fetches, and dlt on the same API."""

import json
import sys
import time
from statistics import median

from measure import PAIRS, ROOT, judge, paired, peer, run, sql
from support.paged_apis import SIZE, serve_api
from support.site import Site

ROWS = "SELECT r.* FROM Document p SUCH THAT $api [next]* p, Record r SUCH THAT base = p"


def cursor_api(call):
    skipped = call.after("cursor")
    return {"data": call.rows(skipped), "next_cursor": call.cursor(skipped)}


def records(output):
    return {tuple(json.loads(line).items()) for line in output.splitlines()}


def print_costs(urls):
    """Time each URL in this process. A command's start varies by as much as 100 pages cost."""
    import webquery

    def cost(url):
        began = time.process_time()
        with webquery.connect() as web:
            list(web.sql(ROWS, {"api": url}))
        return time.process_time() - began

    rounds = [list(map(cost, urls)) for _ in range(PAIRS + 1)]
    print(*map(median, zip(*rounds[1:], strict=True)))


def main():
    site = Site()
    urls = {n: serve_api(site, cursor_api, n * SIZE, f"/{n}") for n in (1, 100, 1000)}
    assert len(records(sql(ROWS, api=urls[1000]).output)) == 1000 * SIZE
    costs = run([sys.executable, __file__, *urls.values()]).output
    one, hundred, thousand = map(float, costs.split())
    print(f"CPU for 1, 100 and 1,000 pages: {one:.2f}, {hundred:.2f} and {thousand:.2f} s")
    site.requests.clear()
    sql(f"{ROWS} LIMIT 5", api=urls[1000])
    fetched = sum(path != "/robots.txt" for path in site.requested_paths)
    ratio = paired(
        "1,000 cursor pages of 10 records: webquery and dlt's REST client",
        lambda: sql(ROWS, api=urls[1000]),
        lambda: peer("python", ROOT / "benchmarks" / "peers" / "dlt_pages.py", urls[1000]),
        records,
    )
    site.close()
    growth, each_page = (thousand - one) / (hundred - one), (thousand - one) / 999 * 1000
    judge("1,000 cursor pages against 100, less start-up", growth, "times the CPU", at_most=12)
    judge("A cursor page of 10 records", each_page, "ms of CPU", at_most=1.5)
    judge("`LIMIT 5` on those pages, without `COLUMNS`", fetched, "page", at_most=1)
    judge("1,000 cursor pages, against dlt", ratio, "times as fast", at_least=1)


if __name__ == "__main__":
    if sys.argv[1:]:
        print_costs(sys.argv[1:])
    else:
        main()
