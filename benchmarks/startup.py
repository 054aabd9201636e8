"""How long the command takes to show its help, and to answer a query that fetches nothing."""

from statistics import median

from measure import WEBQUERY, run

if __name__ == "__main__":
    for arguments in (["--help"], ["sql", "SELECT 1"]):
        wall = median(run([*WEBQUERY, *arguments]).wall for _ in range(21))
        print(f"webquery {' '.join(arguments)}: {wall * 1000:.0f} ms")
