"""What a cluster leaves to its coordinator, on eight servers that each have PostgreSQL's manual.

All run on this machine, so the clock says little; CPU time is what carries over.
"""

from contextlib import ExitStack
from statistics import median
from time import process_time

from measure import PAIRS, judge, sql
from support.cluster import local_cluster, worker_processes
from support.nginx import DEBIAN_SITES, serving

SITES = 8
CRAWL = "FROM unnest(string_split($starts, ' ')) s(url), Document d SUCH THAT s.url ->* d"
QUERIES = {
    "URL and title": f"SELECT d.url, d.title {CRAWL}",
    "length of the Markdown": f"SELECT d.url, length(d.markdown) {CRAWL}",
}


def cpu_of(cluster):
    return sum(sum(each.cpu_times()[:2]) for each in worker_processes(cluster))


def compare(name, starts, cluster, pairs):
    """Give the coordinator's share of the CPU time of a run in one process."""
    rounds = []
    for _ in range(pairs):
        alone = sql(QUERIES[name], "--workers=0", starts=starts)
        workers, scheduler = cpu_of(cluster), process_time()
        own = sql(QUERIES[name], f"--cluster={cluster.scheduler_address}", starts=starts)
        rounds.append((alone.cpu, own.cpu, cpu_of(cluster) - workers, process_time() - scheduler))
        if own.output != alone.output:
            raise SystemExit(f"{name}: the results differ")
    alone, coordinator, workers, scheduler = map(median, zip(*rounds, strict=True))
    print(
        f"{name}, {own.output.count(chr(10)):,} pages: {alone:.2f} s of CPU in one process\n"
        f"  with a cluster: coordinator {coordinator:.2f} s ({coordinator / alone:.0%}), "
        f"workers {workers:.2f} s, scheduler {scheduler:.2f} s"
    )
    return coordinator / alone


def main():
    with ExitStack() as stack:
        origins = [stack.enter_context(serving(DEBIAN_SITES["postgresql"])) for _ in range(SITES)]
        cluster = stack.enter_context(local_cluster(2))
        starts = " ".join(f"{origin}/index.html" for origin in origins)
        on_cluster = f"--cluster={cluster.scheduler_address}"
        first_pages = QUERIES["URL and title"].replace("->*", "=")
        fixed = [sql(first_pages, on_cluster, starts=starts).cpu for _ in range(2)][-1]
        print(f"starting and connecting: {fixed:.2f} s of the coordinator's CPU")
        share = compare("URL and title", starts, cluster, min(PAIRS, 3))
        compare("length of the Markdown", starts, cluster, 1)
    job = f"CPU of a cluster's coordinator on {SITES} sites"
    judge(job, 100 * share, "% of a run in one process", at_most=40)


if __name__ == "__main__":
    main()
