"""`get` tests a weak choice of list against another page, and its columns against the records."""

from dataclasses import replace

import pytest
from support.layouts import blurb, card, each, link, title

from webquery.documents.page import Page
from webquery.records.auto.choice import choose
from webquery.records.auto.coverage import loses_text
from webquery.records.spec import ColumnSpec
from webquery.settings.fields import Settings

pytestmark = pytest.mark.filterwarnings("ignore::webquery.IncompleteWarning")

# Nothing in its markup says that it is a sidebar.
PICKS = f"<div class=b>{each(lambda n: card(n, 'pick'), range(50, 55))}</div>"


def page(content):
    return f"<title>Town</title><a href=/>Town</a><div class=a>{content}</div>{PICKS}"


def rows_of(numbers):
    return each(lambda n: f"<div class=line>{link(n)} <i>{blurb(n)}</i></div>", numbers)


def got(web, url, **keywords):
    result = web.get(url, **keywords)
    return [row[0] for row in result], [gap.code for gap in result.report.gaps]


def test_a_list_that_the_page_above_has_too_is_furniture(site, web):
    site.serve("/", html=page(each(card, range(30))))
    site.serve("/tag/none", html=page(""))
    site.serve("/tag/said", html=page("<p>No results.</p>"))
    site.serve("/tag/two", html=page(rows_of([3, 4])))
    assert got(web, site.url("/tag/none"))[1] == ["doubtful-list"]
    assert got(web, site.url("/tag/said")) == ([], [])
    assert got(web, site.url("/tag/two")) == ([title(3), title(4)], [])


def test_one_record_is_read_as_those_of_a_fuller_page(site, web):
    site.serve("/", html=page(rows_of(range(60))))
    site.serve("/tag/one", html=page(rows_of([7])))
    assert got(web, site.url("/tag/one")) == ([title(7)], [])


def test_a_denial_that_a_full_page_has_too_is_not_about_the_list(site, web):
    for path, numbers in (("/", range(30)), ("/tag/few", range(40, 44))):
        listed = f"<a href=/>Town</a><div>{each(card, numbers)}</div>"
        site.serve(path, html=f"{listed}<div>No categories yet</div>")
    assert got(web, site.url("/tag/few")) == (list(map(title, range(40, 44))), [])


def test_later_pages_are_asked_for_as_html_too(site, web):
    site.serve("/items?f=html", html=each(card, range(5)) + "<a rel=next href=?offset=5>Next</a>")
    site.serve("/items?offset=5&f=html", html=each(card, range(5, 9)))
    assert got(web, site.url("/items?f=html")) == (list(map(title, range(9))), [])


def test_the_main_list_of_the_page_above_is_no_furniture(site, web):
    for path in ("/", "/tag/all"):
        site.serve(path, html=f"<a href=/>Town</a><div>{each(card, range(4))}</div>")
    assert got(web, site.url("/tag/all")) == (list(map(title, range(4))), [])


def test_a_search_that_gives_the_same_for_any_word_is_a_gap(site, web):
    form = "<form action=/find><input type=search name=q></form>"
    site.serve("/", html=form)
    for words in ("otter", "zqxjvkwq"):
        site.serve(f"/find?q={words}", html=form + each(card, range(9)))
    site.serve("/find?q=heron", html=form + each(card, range(20, 29)))
    assert got(web, site.url("/"), search="otter")[1] == ["doubtful-list"]
    assert got(web, site.url("/"), search="heron")[1] == []


def test_the_answer_to_a_post_is_compared_with_nothing(site, web):
    site.serve("/", html="<form method=post action=/x/find?q=otter><input type=search name=q>")
    site.serve("/x/find?q=otter", html=page(each(card, range(6))))
    got(web, site.url("/"), search="otter")
    assert {p for p in site.requested_paths if "find" in p} == {"/x/find?q=otter"}


def test_of_two_search_forms_the_first_is_used_with_a_note(site, web):
    forms = each(lambda to: f"<form action=/{to}><input type=search name=q></form>", "ab")
    site.serve("/", html=forms)
    site.serve("/a?q=report", html=each(card, range(9)))
    result = web.get(site.url("/"), search="report")
    assert len(list(result)) == 9
    assert any("first of 2 search forms" in note for note in result.report.notes)


def test_columns_that_lose_what_the_records_say_are_told():
    html = each(card, range(11))
    listed = Page("http://town.example/", html.encode(), {"content-type": "text/html"})
    choice = choose([listed], Settings())
    prices = replace(choice.spec, columns=(ColumnSpec(name="cost", selector=".cost"),))
    assert loses_text(choice.lists[0], prices, Settings())
    assert not loses_text(choice.lists[0], choice.spec, Settings())


def test_details_have_a_text_that_no_markup_names(site, web):
    site.serve("/", html=each(card, range(9)))
    texts = [f"{blurb(n + 20)} {blurb(n + 40)}" for n in range(9)]
    for n in range(8):  # The last link is dead.
        site.serve(f"/item/{n}", html=f"<h1>{title(n)}</h1><div>{texts[n]}</div>")
    rows = list(web.get(site.url("/"), details=True))
    assert sorted(row[-1] or "" for row in rows) == sorted([*texts[:8], ""])
