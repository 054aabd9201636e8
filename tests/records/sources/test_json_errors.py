import json

import pytest
from support.records import read

ITEMS = [{"id": 1}, {"id": 2}]


@pytest.mark.parametrize(
    ("answer", "rows"),
    [
        ({"error": "quota"}, 0),
        ({"error": {"code": 17, "message": "no"}}, 0),
        ({"error": True, "message": "no"}, 0),
        ({"ok": False, "error": "ratelimited"}, 0),
        ({"message": "Bad credentials", "documentation_url": "/docs"}, 0),
        ({"detail": "Authentication credentials were not provided."}, 0),
        ({"status": "OVER_QUERY_LIMIT", "results": []}, 0),
        ({"type": "about:blank", "title": "Forbidden", "status": 403}, 0),
        ({"errors": [{"status": "422", "detail": "no"}]}, 0),
        ({"jsonrpc": "2.0", "error": {"code": -32602, "message": "no"}, "id": 2}, 0),
        ({"data": None, "errors": [{"message": "no"}]}, 0),
        ({"data": {"books": ITEMS}, "errors": [{"message": "no"}]}, 2),
    ],
    ids=str,
)
def test_an_error_is_a_gap_and_no_row(answer, rows):
    found = read("a.json", json.dumps(answer))
    assert ([gap.code for gap in found.gaps], len(found.rows)) == (["api-error"], rows)


def test_an_error_is_seen_beside_what_matches():
    answer = {"data": {"books": ITEMS}, "errors": [{"message": "no"}]}
    assert read("a.json", json.dumps(answer), matches="books").kinds == ["failed"]


@pytest.mark.parametrize(
    ("answer", "rows"),
    [
        ({"error": {"code": 0, "message": "OK"}, "items": ITEMS}, 2),
        ({"error": None, "errors": [], "success": True, "items": ITEMS}, 2),
        ({"status": 200, "message": "3 invalid rows left out", "items": ITEMS}, 2),
        ({"message": "Hello"}, 1),
        ({"jsonrpc": "2.0", "result": "4f1c", "id": 1}, 1),
        ({"id": 7, "status": "failed", "error": "out of memory"}, 1),
        ({"errors": [{"id": 1, "host": "a"}, {"id": 2, "host": "b"}]}, 2),
    ],
    ids=str,
)
def test_records_that_only_look_like_errors(answer, rows):
    found = read("a.json", json.dumps(answer))
    assert (found.gaps, len(found.rows)) == ([], rows)
