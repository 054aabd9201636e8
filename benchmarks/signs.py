"""How well totals and walls are told on the saved pages of ../shared/data/real-web.

The totals are model-labelled. Two sites in five were held out;
docs/reference/totals-and-walls.md has their blind score.
"""

import gzip
import json
from collections import Counter
from hashlib import sha256
from pathlib import Path

from webquery.documents.page import Page
from webquery.locate.lists.main import find_lists
from webquery.records.signs.totals import stated_total
from webquery.records.signs.walls import wall

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "real-web"
# The pages that are not named state no total for their main list.
LABELS = {
    5: "ap-64",
    18: "ap-157",
    19: "ap-62",
    21: "ap-93 ap-94",
    51: "ap-128",
    72: "ap-55",
    96: "ap-63",
    112: "ap-57 ap-58",
    175: "ap-95 ap-96",
    201: "ap-61",
    338: "ap-36 ap-37",
    384: "ap-134",
    555: "ap-158 ap-159",
    557: "ap-52 ap-53",
    561: "pp-13 pp-14",
    773: "pp-6",
    1177: "pp-18 pp-19",
    1929: "ap-194 ap-195",
    1939: "pp-9 pp-10",
    1966: "ap-118 ap-119",
    4488: "pp-5",
    6100: "ap-29 ap-30 ap-31",
    115365: "pp-7",
    198992: "pp-1",
    63100000: "pp-70 pp-71",
}
TOTALS = {name: total for total, names in LABELS.items() for name in names.split()}
WALLS = {"wcxb-test-4352"}


def pages(*folders):
    seen = set()
    for folder in folders:
        for case in json.loads((DATA / folder / "gold.json").read_text()):
            if case["id"] not in seen:
                seen.add(case["id"])
                body = gzip.decompress((DATA / folder / f"pages/{case['id']}.html.gz").read_bytes())
                media_type = f"text/html; charset={case.get('charset', 'utf-8')}"
                yield case, Page(case["url"], body, {"content-type": media_type})


def records_of(case, page):
    """The labelled records where CSS names them, and else the list that webquery finds."""
    selector = case.get("selector", "/")
    if selector[0] not in "/(" and (labelled := page.tree.select(selector)):
        return labelled
    return next((found.elements for found in find_lists(page.tree)), [])


def main():
    parts = {"tuned on": Counter(), "held out": Counter()}
    for case, page in pages("records", "pagination"):
        records = records_of(case, page)
        stated = stated_total(page, len(records), records)
        read, truth = stated.total if stated and stated.sure else None, TOTALS.get(case["id"])
        is_held_out = sha256(case["site"].encode()).digest()[0] % 5 < 2
        counts = parts["held out" if is_held_out else "tuned on"]
        counts.update(pages=1, stated=truth is not None, read=read is not None)
        counts.update(right=read is not None and read == truth)
        if read != truth:
            print(f"{case['id']}: {truth} is stated; read {stated}")
    for name, counts in parts.items():
        print(
            f"{name}: {counts['pages']} pages; {counts['right']} of {counts['read']} totals read "
            f"are right, of {counts['stated']} stated"
        )
    told = {case["id"]: wall(page) for case, page in pages("content", "records", "pagination")}
    walls = {name for name, found in told.items() if found}
    print(f"walls: {len(walls & WALLS)} of {len(WALLS)}; {len(walls - WALLS)} false in {len(told)}")


if __name__ == "__main__":
    main()
