import base64
import json
import random
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webquery import urls
from webquery.documents.content.fragments import fragment_names, has_fragment
from webquery.documents.content.links import Anchor, anchors, resources, targets
from webquery.documents.page import Page

SITE = "http://site.test"


def page(html, url=f"{SITE}/a/b.html", root=None, **headers):
    return Page(url, html.encode(), {"content-type": "text/html", **headers}, root=root)


def hrefs(links):
    return [link.href.removeprefix(SITE) for link in links]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href=" c.html\n">x</a><a name=n>y</a>', ["/a/c.html"]),
        (r'<a href="..\c\d.html">', ["/c/d.html"]),
        ('<a href="c d.html #e f">', ["/a/c%20d.html%20#e%20f"]),
        ('<a href="?p=2"></a><a href="#">', ["/a/b.html?p=2", "/a/b.html#"]),
        (
            '<base target=x><base href="/s/"><base href="/t/"><a href=c></a><a href=#d>',
            ["/s/c", "/s/#d"],
        ),
        ('<template><base href="/s/"><a href=no></a></template><a href=c>', ["/a/c"]),
        ('<base href="javascript:x"><a href=c>', ["/a/c"]),
        ('<?xml version="1.0"?><!DOCTYPE html><a href=c>', ["/a/c"]),
        (
            "<map><area href=c></map><svg><a xlink:href=d /><a href=e /></svg>",
            ["/a/c", "/a/d", "/a/e"],
        ),
        ("<p><template shadowrootmode=open><a href=c></a></template>", ["/a/c"]),
        ("<!-- <a href=no> --><script>'<a href=no>'</script><textarea><a href=no></textarea>", []),
        ("<meta content=\"0; URL='../c'\" http-equiv=Refresh>", ["/c"]),
        ('<meta http-equiv=refresh content="1.5,c">', ["/a/c"]),
        ('<meta http-equiv=refresh content="30"><meta http-equiv=refresh content="url=c">', []),
    ],
)
def test_links_resolve_as_in_a_browser(html, expected):
    assert hrefs(anchors(page(html))) == expected
    others = dict.fromkeys(SITE + href.partition("#")[0] for href in expected)
    assert targets(page(html)).local == tuple(url for url in others if url != page(html).url)


def test_an_anchor_has_its_place_and_spelling():
    found = anchors(
        page('\n<a rel="next me" href="c#d"> Next\n <b>page</b></a>', refresh="0;url=/r")
    )
    assert found == [
        Anchor(f"{SITE}/r", "", "local", "refresh", "/r", None),
        Anchor(f"{SITE}/a/c#d", "Next page", "local", "next me", "c#d", 2),
    ]


@pytest.mark.parametrize(
    ("href", "kind"),
    [
        ("#x", "fragment"),
        ("b.html#x", "fragment"),
        ("", "fragment"),
        ("?x", "local"),
        ("https://SITE.test/", "local"),
        ("//site.test:81/", "global"),
        ("mailto:a@site.test", "other"),
        ("javascript:void(0)", "other"),
        ("http://[", "other"),
        ("file:///etc/hostname", "other"),
    ],
)
def test_kinds(href, kind):
    assert [a.kind for a in anchors(page(f'<a href="{href}">'))] == [kind]


@pytest.mark.parametrize(
    ("html", "label"),
    [
        ('<a href=x title=t><img alt=" Home "></a>', "Home"),
        ("<a href=x aria-label=Close><i></i></a>", "Close"),
        ("<a href=x><svg><title>Feed</title></svg></a>", "Feed"),
        ("<area href=x alt=North>", "North"),
        ("<a href=x title=Help></a>", "Help"),
        ("<a href=x aria-label=no><h2>Tea</h2><p>green</p><img alt=no></a>", "Tea green"),
    ],
)
def test_labels(html, label):
    assert anchors(page(html))[0].label == label


def test_a_fetched_page_never_leads_to_a_file():
    found = page('<base href="file:///etc/"><a href="hostname"></a><a href="FILE:///etc/hostname">')
    assert targets(found) == (False, (), ())
    assert found.resolve("hostname") is None


def test_a_folder_is_a_site_with_that_root():
    written = ["/c.html", "../../../d.html", "e/%2e%2e/f", "//cdn.test/g", "file:///etc/hostname"]
    html = "".join(f'<a href="{href}"></a>' for href in written)
    found = page(html, "file:///srv/www/a/b.html", root="file:///srv/www/")
    inside = tuple(f"file:///srv/www/{path}" for path in ("c.html", "d.html", "a/f"))
    assert targets(found) == (False, inside, ("https://cdn.test/g",))


def test_an_svg_document_has_links_and_fragments():
    svg = b'<svg xmlns:xlink="http://www.w3.org/1999/xlink"><a id="n" xlink:href="c"/></svg>'
    found = Page(f"{SITE}/map", svg, {"content-type": "image/svg+xml"})
    assert (hrefs(anchors(found)), fragment_names(found)) == (["/c"], {"n"})


def test_xhtml_closes_its_empty_elements():
    xhtml = '<html><head><title/><script src="s"/></head><body><a id="n"/>1<br/><![CDATA[<2>]]>'
    found = page(
        xhtml + '<a href="c">x</a></body></html>', **{"content-type": "application/xhtml+xml"}
    )
    assert (hrefs(anchors(found)), found.text) == (["/a/c"], "1 <2>x")


HREF = st.lists(
    st.sampled_from([*"a/?#\\ \té.~", "a/", "..", "b.html", "http:", "//", "site.test", "%"]),
    max_size=5,
).map("".join)


@given(
    st.lists(HREF, max_size=6),
    st.lists(st.sampled_from(["/a/b.html", "/a/c?x=/y/", "/a/", "/b.html"]), min_size=2),
    st.sampled_from(["", '<base href="/a/z?q">', '<base href="//else.test/a/">']),
)
def test_shared_resolutions_equal_plain_ones(written, places, base):
    html = base + "".join(f'<a href="{href}"></a>' for href in written)
    for place in places:
        found = page(html, SITE + place)
        plain = [urls.resolve(href, found.base_url) for href in written]
        assert [a.href for a in anchors(found)] == [
            p or w for p, w in zip(plain, written, strict=True)
        ]
        distinct = dict.fromkeys(urls.without_fragment(url) for url in plain if url)
        others = [url for url in distinct if url != found.url and urls.is_web(url)]
        assert targets(found) == (
            found.url in distinct,
            tuple(url for url in others if urls.same_server(url, SITE)),
            tuple(url for url in others if not urls.same_server(url, SITE)),
        )


def test_links_that_are_put_together_equal_those_that_are_parsed():
    parts = """http:// https:// http://site.test/ https://else.test/ site.test a A é b.c xn--a 1 0x1
        . .. ./ ../ ../../ / / / // ? # : :80 :8080 %2e %2E %20 % @ \\ ' - _ | ^ [ ~ ; = &"""
    parts, chance = [*parts.split(), " ", "\t"], random.Random(1)
    for url in (f"{SITE}/", f"{SITE}/a/b/c?x=/1", f"{SITE}:8080/a//b/", "https://u:p@site.test/a"):
        written = ["".join(chance.choices(parts, k=chance.randint(0, 6))) for _ in range(4000)]
        html = "".join(f'<a href="{escape(href)}"></a>' for href in written)
        for link, href in zip(anchors(page(html, url), labels=False), written, strict=True):
            parsed = urls.resolve(href, url)
            assert link.href == (parsed or href)
            is_local = bool(parsed) and urls.same_server(parsed, url)
            assert (link.kind in ("local", "fragment")) == is_local


def test_pages_of_one_folder_keep_their_own_encodings():
    found = [
        Page(
            f"{SITE}/",
            '<a href="?q=é"></a><a href="c?q=é">'.encode(name),
            {"content-type": f"text/html; charset={name}"},
        )
        for name in ("utf-8", "latin1")
    ]
    assert [hrefs(anchors(p)) for p in found] == [
        ["/?q=%C3%A9", "/c?q=%C3%A9"],
        ["/?q=%E9", "/c?q=%E9"],
    ]


def test_resources_are_what_the_page_loads():
    html = """<link rel=preconnect href=/no><link rel=canonical href=/no><link rel=next href=/no>
        <link rel="Shortcut Icon" href=/1><style>@import "/2"; a { background: url(/3) }</style>
        <script src=/4></script><img src="" srcset="/5,a 1x, /6 2x,"><a href=/no style="color:red">
        <video poster=/7><source src=/8><track src=/9></video><iframe src=/10></iframe>
        <input src=/no><input type=IMAGE src=/11><object data=/12></object><form action=/no></form>
        <svg><use href="#own"/><use xlink:href="/13#i"/></svg><template><img src=/no></template>"""
    found = resources(page(html))
    assert hrefs(found) == [
        "/1",
        "/2",
        "/3",
        "/4",
        "/5,a",
        *(f"/{n}" for n in range(6, 13)),
        "/13#i",
    ]
    assert found[3][1:] == ("script", "/4", 3)


@pytest.mark.parametrize("extra", ["", "<template><p id=inert></template>"])
@pytest.mark.parametrize(
    ("fragment", "exists"),
    [
        *[(name, True) for name in ("a", "old", "men%C3%BC", "x%3A2", "", "TOP", "t%6Fp")],
        *[(name, True) for name in (":~:text=any", "a:~:text=any")],
        *[(name, False) for name in ("A", "field", "x:2", "inert", "gone:~:text=any")],
    ],
)
def test_fragments(extra, fragment, exists):
    html = "<p id=a><a name=old></a><input name=field><p id=menü><p id=x%3A2>" + extra
    assert has_fragment(fragment_names(page(html)), fragment) is exists


def test_the_fragments_of_a_pdf_cannot_be_checked():
    assert fragment_names(Page(f"{SITE}/a.pdf", b"%PDF-1.7")) is None


def test_the_known_faults_of_reading(shared_data):
    readers = {
        "links": lambda found: hrefs(anchors(found)),
        "resources": lambda found: hrefs(resources(found)),
        "refresh_target": lambda found: hrefs(anchors(found))[0],
    }
    checked = 0
    for case in json.loads((shared_data / "known-faults.json").read_bytes())["cases"]:
        for key in readers.keys() & case["expected"].keys():
            start = case["input"]["start"]
            reply = case["input"]["site"][start]
            body = reply.get("body", "").encode() or base64.b64decode(reply["body_base64"])
            found = Page(SITE + start, body, {"content-type": reply["headers"]["Content-Type"]})
            assert readers[key](found) == case["expected"][key], case["id"]
            checked += 1
    assert checked >= 4
