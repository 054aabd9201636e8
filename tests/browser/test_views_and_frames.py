"""Content that an address alone does not give: a view behind a fragment, and frames."""

import pytest

import webquery

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

APP = """<a href=#/tea>Tea</a> <a href=#/jam>Jam</a> <a href=#top>Top</a>
<input name=q><button>Search</button><h1></h1><script>
const route = location.hash, title = document.querySelector('h1');
title.textContent = route;
document.querySelector('button').onclick = () =>
  title.textContent = route + ' ' + document.querySelector('input').value;
</script>"""


def answer(query, url, **settings):
    with webquery.connect(**settings) as web:
        result = web.sql(query, {"url": url})
        return [value for (value,) in result], [gap.kind for gap in result.report.gaps]


@pytest.mark.usefixtures("chromium")
def test_each_view_is_a_document_and_steps_start_from_it(site):
    query = """SELECT pick(d, 'h1') FROM Anchor a SUCH THAT base = $url,
        Document d SUCH THAT a.href = d UNION ALL
        SELECT pick(p, 'h1') FROM unnest(['a', 'b']) k(word),
        Document p SUCH THAT $url SUBMIT(q = k.word) p ORDER BY 1"""
    shown = ["", "#/jam", "#/tea", "#oil a", "#oil b"]
    assert answer(query, site.serve("/", APP) + "#oil", browser=True) == (shown, [])


@pytest.mark.parametrize(
    ("fragment", "gaps"),
    [("#/tea", ["needs-browser"]), ("#!tea", ["needs-browser"]), ("#/", []), ("#tea", [])],
)
def test_a_route_without_the_browser_is_told(site, fragment, gaps):
    url = site.serve("/", "<title>Shop</title>") + fragment
    assert answer("SELECT d.title FROM Document d SUCH THAT $url = d", url) == (["Shop"], gaps)


@pytest.mark.parametrize(
    ("html", "gaps"),
    [
        ("<frameset><frame src=/inner></frameset>", ["truncated"]),
        ("<nav><a href=/>Home</a></nav><h1>Stock</h1><iframe src=/inner></iframe>", ["truncated"]),
        (f"<p>{'An article. ' * 30}<iframe src=/inner></iframe>", []),
        ("<h1>Film</h1><iframe src=https://video.test/1></iframe>", []),
    ],
)
def test_a_page_of_frames_is_told(site, html, gaps):
    assert (
        answer("SELECT d.text FROM Document d SUCH THAT $url = d", site.serve("/", html))[1] == gaps
    )


def test_frames_that_the_query_reads_are_no_gap(site):
    site.serve("/inner", "<p>Tea")
    query = """SELECT f.text FROM Document p SUCH THAT $url = p,
        Resource s SUCH THAT base = p, Document f SUCH THAT s.href = f"""
    url = site.serve("/", "<frameset><frame src=/inner></frameset>")
    assert answer(query, url) == (["Tea"], [])
