import pytest

from webquery.errors import UsageError
from webquery.fetch.sessions import Cookie


def redirect(site, target, location, status=302, **headers):
    return site.serve(target, status=status, headers={"Location": location, **headers})


@pytest.mark.parametrize(
    ("status", "method"), [(301, "GET"), (302, "GET"), (303, "GET"), (307, "POST"), (308, "POST")]
)
def test_a_post_is_redirected_as_in_a_browser(site, run, status, method):
    site.serve("/done", "done")
    url = redirect(site, "/send", "done#top", status)
    response = run().get(url, method="POST", body=b"a\0", headers=(("Content-Type", "a/b"),))
    last = site.requests[-1]
    assert (response.url, last.method) == (site.url("/done"), method)
    kept = (b"a\0", "a/b") if method == "POST" else (b"", None)
    assert (last.body, last.headers["Content-Type"]) == kept


@pytest.mark.parametrize(
    ("location", "kind", "words"),
    [
        ("/start", "failed", "loop"),
        ("/1", "failed", "--max-redirects (3)"),
        ("/gone", "broken", "404 Not Found (redirected to http"),
        ("http://[", "broken", "invalid URL"),
        ("mailto:a@b.example", "excluded", "mailto:"),
    ],
)
def test_redirects_that_lead_nowhere(site, run, location, kind, words):
    for n in range(9):
        redirect(site, f"/{n}", f"/{n + 1}")
    failure = run(max_redirects=3).get(redirect(site, "/start", location))
    assert failure.kind == kind
    assert words in failure.detail


def test_a_redirect_never_reaches_a_file(site, run, tmp_path):
    (tmp_path / "canary.txt").write_text("canary")
    fetcher = run()
    fetcher.trust(tmp_path.as_uri())
    assert fetcher.get(redirect(site, "/", f"{tmp_path.as_uri()}/canary.txt")).kind == "excluded"


def test_a_location_keeps_its_bytes(site, run):
    site.serve("/th%C3%A9", "tea")
    assert run().get(redirect(site, "/", "/thé".encode().decode("latin-1"))).body == b"tea"


def test_requests_that_meet_at_one_target_each_get_it(site, run):
    urls = [site.serve("/new", "new"), redirect(site, "/a", "/new"), redirect(site, "/b", "/new")]
    outcomes = run().get_all(urls)
    assert {o.request.url: o.body for o in outcomes} == dict.fromkeys(urls, b"new")


def test_credentials_stay_with_their_origin(site, make_site, run):
    other = make_site()
    redirect(other, "/away", site.serve("/back", "back"))
    start = redirect(site, "/", other.url("/away")).replace("//", "//me:p%40ss@")
    fetcher = run(header=("X-Api-Key: s3cret-key", "Cookie: a=1"))
    fetcher.trust(start)
    response = fetcher.get(start, headers=(("X-Auth-Token", "once"),))

    def credentials(seen):
        return [seen.headers[n] for n in ("X-Api-Key", "Cookie", "Authorization", "X-Auth-Token")]

    assert response.url == site.url("/back")
    assert credentials(site.requests[1]) == ["s3cret-key", "a=1", "Basic bWU6cEBzcw==", "once"]
    assert credentials(site.requests[2]) == ["s3cret-key", "a=1", "Basic bWU6cEBzcw==", None]
    assert [credentials(seen) for seen in other.requests] == [[None] * 4] * 2
    assert fetcher.ledger.secrets.mask("s3cret-key p@ss") == "*** ***"


@pytest.mark.parametrize("line", ["Bearer s3cret", "A: b\r\nC: s3cret"])
def test_a_bad_header_is_refused_without_being_shown(site, run, line):
    with pytest.raises(UsageError, match="Name: value") as raised:
        run(header=(line,)).get(site.url())
    assert "s3cret" not in str(raised.value)


def test_sessions_keep_cookies_apart(site, run):
    site.serve("/", "home", headers={"Set-Cookie": "base=1"})
    site.serve("/me", "me")
    fetcher = run()
    fetcher.get(site.url("/"))
    sessions = {name: fetcher.new_session(0) for name in ("ann", "bob")}
    for name, session in sessions.items():
        fetcher.get(redirect(site, "/in", "/me", **{"Set-Cookie": f"user={name}"}), session=session)
    for session in (*sessions.values(), 0):
        fetcher.get(site.url("/me"), session=session)
    sent = [sorted(seen.headers["Cookie"].split("; ")) for seen in site.requests[-3:]]
    assert sent == [["base=1", "user=ann"], ["base=1", "user=bob"], ["base=1"]]


def test_a_single_exchange_gives_any_status_and_shares_the_session(site, run):
    site.serve("/robots.txt", body="User-agent: *\nDisallow: /")
    url = site.serve(
        "/x", "why", status=302, headers={"Location": "/", "Set-Cookie": ["a=1", "b=2"]}
    )
    fetcher = run()
    fetcher.set_cookies(0, [Cookie("127.0.0.1", "/", "mine", "3")])
    response = fetcher.get(url, follow=False, page=False)
    assert (response.status, response.body) == (302, b"why")
    assert response.headers["set-cookie"] == "a=1\nb=2"
    assert [seen.headers["Cookie"] for seen in site.requests] == ["mine=3"]
    assert {cookie.name for cookie in fetcher.cookies(0)} == {"mine", "a", "b"}
    fetcher.set_cookies(0, [], replace=True)
    assert fetcher.cookies(0) == []


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "   "),
    ],
)
def test_a_cookie_file(site, run, tmp_path, save):
    text = (
        "# Netscape HTTP Cookie File\n\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t7\n"
        "127.0.0.1\tFALSE\t/\tFALSE\t1\texpired\t1\n.a.example\tTRUE\t/\tFALSE\t0\tother\t\n"
    )
    (tmp_path / "c.txt").write_text(save(text))
    run(cookies=str(tmp_path / "c.txt")).get(site.url())
    assert site.requests[-1].headers["Cookie"] == "sid=7"


def test_a_file_that_holds_no_cookies_is_refused(site, run, tmp_path):
    (tmp_path / "c.json").write_text('[{"name": "sid"}]')
    with pytest.raises(UsageError, match="Line 1 of"):
        run(cookies=str(tmp_path / "c.json")).get(site.url())
