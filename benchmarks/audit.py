"""The audit of Python's manual, with fragments, against lychee given the list of pages."""

import json
import re
import tempfile

from measure import WEBQUERY, judge, paired, peer, run, sql
from support.nginx import DEBIAN_SITES, serving

PAGES = "SELECT d.url FROM Document d SUCH THAT $site ->* d WHERE d.type = 'text/html'"


def our_faults(output):
    audit = json.loads(output)
    return {link["url"] for link in audit["broken"] + audit["missing_fragments"]}


def their_faults(output):
    links = [link for links in json.loads(output)["error_map"].values() for link in links]
    is_dead = [link["status"].get("code") == 404 for link in links]
    return {
        link["url"].partition("#")[0] if dead else link["url"]
        for link, dead in zip(links, is_dead, strict=True)
    }


def main():
    with serving(DEBIAN_SITES["python"]) as origin, tempfile.NamedTemporaryFile("w") as pages:
        start = f"{origin}/index.html"
        pages.writelines(
            json.loads(row)["url"] + "\n" for row in sql(PAGES, site=start).output.splitlines()
        )
        pages.flush()
        settings = [
            *("--files-from", pages.name, "--include-fragments"),
            # The same links: none to other servers, and no images, scripts or style sheets.
            *("--include", f"^{re.escape(origin)}/.*\\.(html|py)(#|$)", "--exclude", "."),
            *("--host-concurrency", "32", "--host-request-interval", "0ms"),
            *("--max-retries", "0", "--no-progress", "--format", "json"),
        ]
        ratio = paired(
            "audit of Python's manual: webquery and lychee",
            lambda: run([*WEBQUERY, "audit", start, "--format", "json"], statuses=(4,)),
            lambda: peer("lychee", *settings, statuses=(2,)),
            our_faults,
            their_faults,
        )
    judge("`audit` of Python's manual, against lychee", ratio, "times as fast", at_least=1)


if __name__ == "__main__":
    main()
