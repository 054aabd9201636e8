"""A small site, and a second server that it links to, for tests of the language."""

import pytest


def serve_library(site, other):
    site.serve(
        "/",
        f"""<title>Home</title><p id="top-story">A database of books.</p>
        <a href="/papers/">Our papers</a> <a href="about#team">About</a> <a href="/gone">Old</a>
        <a href="{other.url("/")}">Friends</a> <a href="mailto:a@b.example">Mail</a>
        <a href="#top-story">Up</a> <img src="/logo.png">""",
    )
    site.serve(
        "/papers/",
        """<title>Papers</title><a href="/papers/one">Next: one</a> <a href="/">Home</a>
        <a href="/papers/web.ps.gz">PostScript</a>""",
    )
    site.serve("/papers/one", '<title>Canada</title><a href="/papers/one/two">next</a>')
    site.serve("/papers/one/two", '<title>DATABASE systems</title><a href="/about">About</a>')
    site.serve("/papers/web.ps.gz", body=b"%!PS\0\1", type="application/postscript")
    site.serve("/about", "<title>About</title>100% cotton")
    other.serve("/", f'<title>Friends</title><a href="{site.url("/about")}">Back</a>')


@pytest.fixture
def other(make_site):
    return make_site()


@pytest.fixture
def ask(site, other, web):
    """Run a query on the library. `SITE` and `OTHER` stand for the origins, in and out."""
    serve_library(site, other)

    def short(value):
        if isinstance(value, str):
            return value.replace(other.url(""), "OTHER").replace(site.url(""), "")
        return value

    def run(query, params=None, **options):
        text = query.replace("SITE", site.url("")).replace("OTHER", other.url(""))
        return [tuple(map(short, row)) for row in web.sql(text, params, **options)]

    return run
