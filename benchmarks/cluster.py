"""What a page costs the coordinator of a cluster, and what a worker, on PostgreSQL's manual.

All run on this machine, so the clock says little; CPU time and memory are what carries over.
"""

import resource
import time

import measure  # noqa: F401 (it puts the tests' helpers on the path)
import psutil
from support.cluster import Cluster
from support.nginx import DEBIAN_SITES, serving

import webquery

COPIES = 3
QUERIES = {
    "crawl": "SELECT d.url, d.title FROM unnest($starts) s(url), Document d SUCH THAT s.url ->* d",
    "Markdown": "SELECT d.url, d.markdown "
    "FROM unnest($starts) s(url), Document d SUCH THAT s.url ->* d",
}


def cpu_of(processes):
    return sum(sum(psutil.Process(each.pid).cpu_times()[:2]) for each in processes)


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def crawl(query, starts, **settings):
    """Give the number of pages, a digest of the answer, and this process's CPU time."""
    began = time.process_time()
    with webquery.connect(max_pages=10**6, **settings) as web:
        hashes = [hash(row) for row in web.sql(query, {"starts": starts})]
    return len(hashes), hash(tuple(hashes)), time.process_time() - began


def main():
    folder = DEBIAN_SITES["postgresql"]
    copies = "".join(f"location /{n}/ {{ alias {folder}/; }}" for n in range(COPIES))
    with serving(folder, directives=copies) as origin, Cluster() as cluster:
        cluster.staff(2)
        starts = [f"{origin}/{n}/index.html" for n in range(COPIES)]
        crawl(QUERIES["crawl"], starts[:1], cluster=cluster.address)
        for name, query in QUERIES.items():
            peak, before = peak_memory(), (cpu_of(cluster.workers), cpu_of([cluster.scheduler]))
            pages, got, own = crawl(query, starts, cluster=cluster.address)
            spent = cpu_of(cluster.workers) - before[0], cpu_of([cluster.scheduler]) - before[1]
            if name == "crawl":
                each = (peak_memory() - peak) / (pages - pages / COPIES)
                print(f"{pages:,} pages; the coordinator keeps {each:.1f} kB of each")
            _, expected, alone = crawl(query, starts, workers=0)
            if got != expected:
                raise SystemExit(f"{name}: the answers differ")
            alone, own, workers, scheduler = (s / pages * 1000 for s in (alone, own, *spent))
            print(
                f"{name}: ms of CPU a page: {alone:.2f} without a cluster; with one, {own:.2f} at "
                f"the coordinator, {workers:.2f} on workers, {scheduler:.2f} at the scheduler\n"
                f"  a coordinator tops out at {1000 / own:,.0f} pages a second, and 100 million "
                f"take it {1e8 * own / 3.6e6:.0f} hours"
            )


if __name__ == "__main__":
    main()
