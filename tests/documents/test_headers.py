"""The Content-Type header."""

from itertools import product

from webquery.documents.headers import parse_content_type


def test_a_plain_content_type_is_read_as_any_other():
    types = ["", "text/html", "Application/Atom+XML", "html", "text/"]
    rests = ["", ";charset=UTF-8", "; Charset=shift_jis", "; charset=", '; charset="utf-8"', ";"]
    for header in map("".join, product(types, rests)):
        # Only the general parser takes a leading space.
        assert parse_content_type(header) == parse_content_type(f" {header}")
    assert parse_content_type("Text/HTML; charset=UTF-8") == ("text/html", "utf-8")
