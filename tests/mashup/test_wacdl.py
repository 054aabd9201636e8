from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from support.mashups import query, target, write

from webquery.cli.main import run
from webquery.errors import LimitError, UsageError
from webquery.mashup.assets import asset
from webquery.mashup.parts.part import frame_targets
from webquery.mashup.wacdl.description import Area, Content, Description, MashupTarget
from webquery.mashup.wacdl.file import (
    parse_description,
    read_description,
    to_wacdl,
    write_description,
)
from webquery.settings.fields import Settings

STORED = Path(__file__).parents[1] / "stored" / "mashup-1.wacdl"
SCHEMA = etree.XMLSchema(etree.fromstring(asset("wacdl.xsd").encode()))
START = "<StartPage>https://a.example/</StartPage>"
PAIR = "<ContentArea>p</ContentArea><ContentType>text</ContentType>"


def parse(text):
    return parse_description(text.encode(), Path("a.wacdl"))


def test_the_stored_version_reads_and_is_written_again_with_its_comments():
    description = read_description(STORED)
    news, prices = description.targets
    assert (description.title, description.keyword) == ("Café & news", "tea")
    assert (news.start_page, news.browser, news.width) == ("https://news.example/?a=1&b=2", True, 8)
    assert [content.type for content in news.contents] == ["text list", "dynamic"]
    assert prices.query == "SELECT $keyword AS word"
    assert to_wacdl(description) == STORED.read_text("utf-8")
    SCHEMA.assertValid(etree.parse(STORED))


def test_version_2_keeps_the_places_of_parts():
    stored = STORED.with_name("mashup-2.wacdl")
    description = read_description(stored)
    places = [(each.left, each.top, each.width) for each in frame_targets(description)]
    assert places == [(4, 0, 8), (0, 200, 4), (0, 0, 4)]
    assert to_wacdl(description) == stored.read_text("utf-8")
    SCHEMA.assertValid(etree.parse(stored))


def test_null_means_absent_as_in_the_paper():
    nulls = "<InputArea>null</InputArea><InputType>null</InputType>"
    text = f"<wacdl><target>{START}{nulls}{PAIR}<ContentStyle>null</ContentStyle></target></wacdl>"
    contents = (Content(Area("p")),)
    expected = MashupTarget(name="part1", start_page="https://a.example/", contents=contents)
    assert parse(text).targets == (expected,)
    SCHEMA.assertValid(etree.fromstring(text))


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        lambda text: text.replace("text list", "\n Text  List ").encode(),
        lambda text: text.replace("ul.results &gt; li", "<![CDATA[ul.results > li]]>").encode(),
    ],
)
def test_a_file_as_people_save_it(respell):
    assert parse_description(respell(STORED.read_text("utf-8")), STORED) == read_description(STORED)


@pytest.mark.parametrize(
    ("line_two", "message"),
    [
        (f"<target>{PAIR}</target>", "has no <StartPage>"),
        (f"<target>{START}</target>", "has no <ContentArea>"),
        (f"<target>{START}{PAIR}<ContentArea>b</ContentArea></target>", "has no <ContentType>"),
        (f"<target>{START}{START}{PAIR}</target>", "a second <StartPage>"),
        (f"<target>{START}<InputType>Box</InputType>{PAIR}</target>", "InputBox, OptionList"),
        (f"<target>{START}{PAIR.replace('>text', '>texts')}</target>", "write text"),
        (f"<target>{START.replace('Page', 'page')}{PAIR}</target>", "write StartPage"),
        (f"<target>{START}<Query>SELECT 1</Query></target>", "takes no <StartPage>"),
        (f"<target width='13'>{START}{PAIR}</target>", "from 1 to 12"),
        (f"<target nmae='a'>{START}{PAIR}</target>", "no attribute 'nmae'"),
        (f"<target>stray{START}{PAIR}</target>", "loose text 'stray'"),
        ("<target><Query>SELECT <b/></Query></target>", "write < as &lt;"),
        (query("a", "SELECT 1") * 2, "two targets are named 'a'"),
    ],
)
def test_a_fault_is_told_with_its_line_and_the_schema_agrees(line_two, message):
    text = f"<wacdl>\n{line_two}\n</wacdl>"
    with pytest.raises(UsageError, match=r"a\.wacdl, line 2: ") as raised:
        parse(text)
    assert message in str(raised.value)
    assert not SCHEMA.validate(etree.fromstring(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<wacdl>\n<target><StartPage>/?a&b</StartPage></target></wacdl>", "line 2: an &"),
        ('<wacdl version="3"/>', "is of version 3"),
        ('<wacdl><target left="1"><Query>x</Query></target></wacdl>', "only one of left and top"),
        ('<wacdl><target live-box="1 2"><Query>x</Query></target></wacdl>', "four numbers"),
        ("<html/>", "use wacdl"),
        ("", "no root element"),
    ],
)
def test_what_is_no_wacdl(text, message):
    with pytest.raises(UsageError, match=message):
        parse(text)


def test_a_long_file_is_refused():
    with pytest.raises(LimitError, match="--max-query"):
        read_description(STORED, Settings(max_query=100))


@pytest.mark.parametrize(
    ("line_two", "message"),
    [
        (target("a", "https://a.example/", "p[", "text"), "p["),
        (target("a", "https://a.example/", "p", "text", style="no.xslt"), "no.xslt"),
        (target("a", "a.example/x", "p", "text"), "https://a.example/x"),
        (query("a", "SELEKT 1"), "SELEKT"),
    ],
)
def test_the_command_checks_what_the_file_names(tmp_path, capsys, line_two, message):
    assert run(["mashup", str(write(tmp_path, line_two)), "--check"]) == 2
    said = capsys.readouterr().err
    assert "test.wacdl, line 2: " in said
    assert message in said


_TEXT = st.text("ab <>&'\"]\né海", min_size=1).map(str.strip).filter(bool)
_AREAS = st.builds(Area, _TEXT, st.none() | _TEXT)
_CONTENTS = st.builds(Content, _AREAS, st.sampled_from(["text", "object"]), st.booleans())


@given(_TEXT, _TEXT, _AREAS, st.lists(_CONTENTS, min_size=1, max_size=3))
def test_what_is_written_reads_back_and_is_valid(name, start, area, contents):
    only = MashupTarget(
        name=name,
        start_page=start,
        input_type="LinkList",
        input_area=area,
        contents=tuple(contents),
    )
    text = to_wacdl(description := Description(title=start, targets=(only,)))
    assert parse(text) == description
    SCHEMA.assertValid(etree.fromstring(text.encode()))


def test_what_would_not_read_back_leaves_the_file_alone(tmp_path):
    path, description = tmp_path / "a.wacdl", read_description(STORED)
    write_description(description, path)
    with pytest.raises(UsageError, match="no <StartPage>"):
        write_description(replace(description, targets=(MashupTarget(name="a"),)), path)
    assert read_description(path) == description
    assert list(tmp_path.iterdir()) == [path]
