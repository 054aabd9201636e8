"""How long the command takes to show its help, and to answer a query that fetches nothing."""

from statistics import median

from measure import WEBQUERY, judge, run


def milliseconds(*arguments):
    return median(run([*WEBQUERY, *arguments]).wall for _ in range(11)) * 1000


if __name__ == "__main__":
    judge("`webquery --help`", milliseconds("--help"), "ms", at_most=100)
    print(f"webquery sql 'SELECT 1': {milliseconds('sql', 'SELECT 1'):.0f} ms")
