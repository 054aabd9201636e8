"""Whole queries with --browser."""

import json
from urllib.parse import parse_qs

import pytest
from support.nginx import DEBIAN_SITES, serving
from support.shop import PASSWORD, SEARCHES, Shop, three_pages_each
from support.site import Reply

import webquery
from webquery.cli.main import run

pytestmark = [
    pytest.mark.usefixtures("chromium"),
    pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning"),
]

ITEMS = "Record r SUCH THAT base = p MATCHES 'li' COLUMNS (item '::text')"


def items(url, path, **settings):
    with webquery.connect(browser=True, **settings) as web:
        query = f"SELECT r.item FROM Document p SUCH THAT $url {path} p, {ITEMS}"
        result = web.sql(query, {"url": url})
        return [item for (item,) in result], [gap.kind for gap in result.report.gaps]


def listing(site, markup, script, *, total=9):
    def batch(seen):
        start = int(seen.target.partition("?")[2])
        return Reply(json.dumps(list(range(start, min(start + 3, total)))))

    site.route("/batch", batch)
    return site.serve(
        "/",
        f"""<!doctype html><style>li {{ height: 500px }}</style><ul></ul>{markup}<script>
        const list = document.querySelector('ul'), button = document.querySelector('button');
        let next = 0, loading = false;
        async function load(replace) {{
            if (loading) return;
            loading = true;
            const batch = await (await fetch('/batch?' + next)).json();
            next += batch.length;
            const html = batch.map((n) => `<li>${{n}}`).join('');
            list.innerHTML = (replace ? '' : list.innerHTML) + html;
            if (replace && next == {total}) button.disabled = true;
            loading = false;
        }}
        load(); {script}</script>""",
    )


SCROLL = "onscroll = () => scrollY + innerHeight > document.body.offsetHeight - 50 && load()"


@pytest.mark.parametrize(
    ("markup", "script"),
    [
        pytest.param("<button>Load more</button>", "button.onclick = () => load()", id="button"),
        pytest.param("<button>Next</button>", "button.onclick = () => load(true)", id="replacing"),
        pytest.param("", SCROLL, id="scrolling"),
    ],
)
def test_next_loads_more_and_doubles_nothing(site, markup, script):
    assert items(listing(site, markup, script), "[next]*") == ([*"012345678"], [])


def test_an_endless_listing_ends_at_max_pages(site):
    url = listing(site, "", SCROLL, total=10**6)
    assert items(url, "[next]*", max_pages=2) == ([*"012345"], ["limit"])


def test_steps_are_real_events(site):
    url = site.serve(
        "/",
        """<!doctype html><select id=land><option>Country<option>Peru</select>
        <form onsubmit="return false"><p><label>Town <input id=town></label>
        <p><label><input type=checkbox id=coast> Coast</label>
        <p><label>Size <select id=size><option>Any<option value=l>Large</select></label>
        <p><button type=button id=go>Search</button></form><ul></ul><script>
        let country, typed;
        land.onchange = () => { country = land.value };
        town.onkeyup = (event) => { typed = event.isTrusted && town.value };
        go.onclick = (event) => { document.querySelector('ul').innerHTML =
            `<li>${[country, typed, coast.checked, size.value, event.isTrusted]}` };
        </script>""",
    )
    path = "CHOOSE('Peru') SUBMIT(Town = 'Lima', Coast = true, Size = 'Large')"
    assert items(url, path) == (["Peru,Lima,true,l,true"], [])


def test_a_form_may_answer_with_a_file_in_another_window(site):
    headers = {"Content-Disposition": "attachment"}
    site.serve("/export", body="a,b\n1,2\n", type="text/csv", headers=headers)
    clashing = "".join(f"<input type=hidden name={n}>" for n in ("target", "matches", "childNodes"))
    url = site.serve("/", f"<form action=/export target=_blank><input name=q>{clashing}</form>")
    query = "SELECT r.* FROM Document p SUCH THAT $url SUBMIT('x') p, Record r SUCH THAT base = p"
    with webquery.connect(browser=True) as web:
        assert list(web.sql(query, {"url": url})) == [(1, 2)]


def test_a_form_that_the_browser_refuses_to_send_is_a_gap(site):
    url = site.serve("/", "<form>Title <input name=t><br>Year <input name=y required><button>Go")
    assert items(url, "SUBMIT(Title = 'x')") == ([], ["failed"])


def test_one_login_serves_searches_that_do_not_mix(site):
    words = ["ant", "bee"]
    with webquery.connect(browser=True) as web:
        result = web.sql(SEARCHES, {"shop": Shop(site).url, "words": words, "password": PASSWORD})
        assert sorted(result) == three_pages_each(words)
    assert [s.target for s in site.requests if s.method == "POST"] == ["/login", "/find", "/find"]


def test_an_app_that_logs_in_by_script_does_so_once(site):
    site.route("/token", lambda seen: Reply(parse_qs(seen.body.decode())["pw"][0].upper()))
    site.route("/find", lambda seen: Reply(f"{seen.headers['X-Token']} {seen.target[6:]}"))
    url = site.serve(
        "/",
        """<!doctype html><main></main><ul></ul><script>
        const main = document.querySelector('main');
        let token;
        main.innerHTML = '<form><label>Password <input type=password name=pw></label></form>';
        main.onsubmit = async (event) => {
            event.preventDefault();
            const fields = new URLSearchParams(new FormData(event.target));
            if (!token) {
                token = await (await fetch('/token', { method: 'POST', body: fields })).text();
                main.innerHTML = '<form><input type=search name=q></form>';
            } else {
                const hit = await fetch('/find?' + fields, { headers: { 'X-Token': token } });
                document.querySelector('ul').innerHTML = `<li>${await hit.text()}`;
            }
        };</script>""",
    )
    path = "SUBMIT(Password = 'key') (SUBMIT('a') | SUBMIT('b'))"
    assert items(url, path) == (["KEY q=a", "KEY q=b"], [])
    assert site.requested_paths.count("/token") == 1


def test_a_recording_holds_what_scripts_fetched(site, tmp_path):
    url, archive = listing(site, "", ""), str(tmp_path / "run.warc")
    assert items(url, "=", record=archive, max_pages=1) == ([*"012"], [])
    site.requests.clear()
    assert items(url, "=", replay=archive) == ([*"012"], [])
    assert site.requests == []


def test_a_form_is_understood_from_chromiums_boxes(site, capsys):
    url = site.serve(
        "/",
        """<!doctype html><style>form * { position: absolute } .a { top: 0 } .b { top: 60px }
        input { left: 90px }</style><form><span class=b>Author</span><span class=a>Title</span>
        <input class=b name=author><input class=a name=title></form>""",
    )
    assert run(["form", url, "--browser", "--format", "json"]) == 0
    [form] = json.loads(capsys.readouterr().out)["forms"]
    found = {condition["attribute"]: condition["fields"] for condition in form["conditions"]}
    assert found == {"Title": ["title"], "Author": ["author"]}


def test_sphinxs_search(require):
    query = """
        SELECT count(*) FROM Document p SUCH THAT $url SUBMIT('zipfile') p,
        Record r SUCH THAT base = p MATCHES 'ul.search > li' COLUMNS (title 'a')
    """
    with serving(DEBIAN_SITES["python"], require) as origin:
        parameters = {"url": f"{origin}/search.html"}
        with webquery.connect(browser=True, timeout=120) as web:
            result = web.sql(query, parameters)
            assert (list(result), result.report.gaps) == ([(115,)], ())
        with webquery.connect() as web:
            assert "needs-browser" in [gap.kind for gap in web.sql(query, parameters).report.gaps]
