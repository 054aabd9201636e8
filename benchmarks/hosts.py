"""200 hosts that take 100 ms to answer, 4 requests at a time each, against that delay alone."""

import json
import math
import sys
from statistics import median

from made_up_web import made_up_web
from measure import PAIRS, judge, sql

HOSTS, DELAY, AT_A_TIME = 200, 0.1, 4
QUERY = """SELECT count(d.title) AS pages
    FROM unnest(string_split($starts, ' ')) s(url), Document d SUCH THAT s.url ->* d"""


def main(size):
    # robots.txt comes first, then the start, and then the other pages four at a time.
    forced = DELAY * (2 + math.ceil((size - 1) / AT_A_TIME))
    with made_up_web(size=size, hosts=HOSTS, delay=DELAY) as origins:
        starts = " ".join(f"{origin}/0" for origin in origins)
        flags = (f"--per-host={AT_A_TIME}", f"--max-pages={HOSTS * size}")
        runs = [sql(QUERY, *flags, starts=starts) for _ in range(min(PAIRS, 3))]
        alone = sql(QUERY, *flags, "--workers=0", starts=starts)
    if any(json.loads(run.output)["pages"] != HOSTS * size for run in (*runs, alone)):
        sys.exit("pages are missing")
    wall, cpu = (median(run[at] for run in runs) for at in (0, 1))
    print(
        f"{HOSTS} hosts of {size} pages: {wall:.2f} s, where the delay forces {forced:.1f} s; "
        f"{cpu / HOSTS / size * 1e6:.0f} µs of CPU a page\n"
        f"in one process: {alone.wall:.2f} s; {alone.cpu / HOSTS / size * 1e6:.0f} µs of CPU a page"
    )
    job = f"{HOSTS} hosts with 100 ms of delay, {AT_A_TIME} requests at a time each"
    judge(job, wall / forced, "times the forced time", at_most=1.25)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 201)
