import pytest
from support.walls import LOGIN_FORM

from webquery.documents.page import Page
from webquery.records.signs.walls import wall

MENU = "<nav>" + "<a href=/a>Department</a> " * 60 + "</nav>"
PROSE = "<p>" + "Some words about the matter at hand. " * 30

NEW_PASSWORD = "<form><input name=u><input type=password autocomplete=new-password><button>{}"


def code_of(html, **headers):
    headers = {"content-type": "text/html;charset=utf-8", **headers}
    found = wall(Page("http://shop.test/a", html.encode(), headers))
    return found and found.code


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ("<title>Un instant…</title><script>window._cf_chl_opt={}</script>", "challenge"),
        ("<iframe src='https://geo.captcha-delivery.com/captcha/'></iframe>", "challenge"),
        ("<p>Profwch nad robot ydych<form><div class=g-recaptcha></div></form>", "challenge"),
        (f"{MENU}<h1>Access denied</h1><p>Reference 18.2f", "challenge"),
        ("<p>Подтвердите, что вы не робот", "challenge"),
        ("<p>We'll be back soon!", "maintenance"),
        (
            f"{MENU}<main><h1>Down for maintenance</h1><p>Try again in an hour.</main>",
            "maintenance",
        ),
        ("<title>Maintenance</title><p>We are moving some things.", "maintenance"),
        ("<h1>Sorry!</h1><p>The site is down for maintenance.", "maintenance"),
        ("<h1>Please log in</h1><p>You need an account. <a href=/in>Go</a>", "login"),
        ("<title>Captcha</title><img src=/c.png><form><input name=code></form>", "challenge"),
        ("<title>メンテナンス中</title>", "maintenance"),
        (f"<h1>Mewngofnodi</h1>{LOGIN_FORM}", "login"),
        (f"{MENU}<h1>Sign in</h1>{LOGIN_FORM}<a href=/r>Forgot?</a>", "login"),
        ("<title>Warning</title><ul><li>You must login to view this page.</ul>", "login"),
        (NEW_PASSWORD.format("Sign in"), "login"),
        ("<p>Your session has expired. <a href=/login>Log in</a>", "login"),
    ],
)
def test_a_wall(html, code):
    assert code_of(html) == code


def test_a_vendors_header_tells_a_challenge():
    assert code_of(PROSE, **{"cf-mitigated": "challenge"}) == "challenge"


@pytest.mark.parametrize(
    "html",
    [
        "",
        f"<title>Are you a robot? How CAPTCHAs work</title>{PROSE}",
        f"<h1>Scheduled maintenance</h1>{PROSE}",
        "<article><h1>Scheduled maintenance</h1><time>Sunday</time><p>At noon.</article>",
        "<h1>All about CAPTCHAs</h1><p>They ask you to verify you are human.",
        f"<h1>Oak table</h1><p>Solid oak, € 120.</p>{LOGIN_FORM}",
        "<h1>Maintenance</h1><p>Oil the chain. <a href=/>Contents</a>",
        "<h1>Oak table</h1><p>Please log in to order.",
        "<h1>Bicycle maintenance</h1><p>Oil the chain.",
        "<h1>Oak table</h1><p>Temporarily unavailable</p><p>€ 120<a href=/>Back</a>",
        f"<header>{LOGIN_FORM}</header><h1>Oak</h1>",
        f"<div>{LOGIN_FORM}</div><h1>Oak</h1>{PROSE}",
        f"<div class=login-box>{LOGIN_FORM}</div><h1>Oak table</h1><p>Solid oak, € 120.",
        f"<dialog>{LOGIN_FORM}</dialog><h1>Oak</h1>",
        "<h1>Join</h1><form><input name=a><input type=password><input type=password></form>",
        NEW_PASSWORD.format("Sign up"),
        "<h1>Contact</h1><form><textarea></textarea><div class=g-recaptcha></div></form>",
        "<h1>Oak</h1><script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>",
        "<h1>Oak table</h1><p>€ 120</p><p>Log in to see your discount.",
    ],
)
def test_an_ordinary_page_is_no_wall(html):
    assert code_of(html) is None
