from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.form_cases import forms_in, summary

from webquery.errors import UsageError
from webquery.forms.parsing.features.predicates import PREDICATES
from webquery.forms.parsing.features.relations import RELATIONS

STORED = Path(__file__).parents[1] / "stored" / "form-grammar-1.grammar"
CARS = """<form><p>Fiyat: en az <input name=a> en çok <input name=b>
<p>Plate <input name=c><input name=d></form>"""
THREE = "<form>One <input name=a> Two <input name=b> Three <input name=c></form>"


@pytest.fixture
def understood(tmp_path):
    def run(rules, markup=THREE):
        path = tmp_path / "more.grammar"
        path.write_text(f"version 1\n{rules}", "utf-8")
        return forms_in(markup, grammar=str(path))

    return run


def test_a_stored_grammar_adds_words_and_productions():
    assert len(summary(forms_in(CARS))) == 4
    assert summary(forms_in(CARS, grammar=str(STORED))) == [
        "Fiyat | range | a b",
        "Plate | text | c d",
    ]
    assert len(summary(forms_in(CARS))) == 4


def test_a_grammar_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "windows.grammar"
    path.write_text(STORED.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert forms_in(CARS, grammar=str(path)) == forms_in(CARS, grammar=str(STORED))


def test_equal_readings_are_a_conflict_and_the_control_left_over_is_kept(understood):
    [form] = understood("Condition [5] -> a:Matched b:Matched if next(a, b)")
    assert [c.fields for c in form.conditions] == [["a", "b"], ["c"]]
    assert len(form.conflicts) == 1
    assert 'could go with text "Three"' in form.conflicts[0]


def test_a_late_preference_rolls_back_what_was_built_on_the_loser(understood):
    [form] = understood(
        "words second = two\nSeen -> item:Matched\n"
        "Banned -> box:textbox after:Seen if next(box, after), says(after, second)\n"
        "prefer Banned over Value"
    )
    assert [c.fields for c in form.conditions] == [["b"], ["c"]]
    assert 'textbox "a"' in form.missing


def test_a_grammar_with_too_many_readings_ends_and_says_so(understood):
    [form] = understood(
        "Heap -> box:textbox\nHeap -> a:Heap b:Heap if soon(a, b)",
        "<form>" + "<input name=x>" * 24,
    )
    assert form.conflicts == ["Heap has too many readings to try them all"]
    assert len(form.conditions) == 24


@pytest.mark.parametrize("name", [*RELATIONS, *PREDICATES])
def test_every_test_takes_any_kind_of_component(understood, name):
    _, count, takes_words = PREDICATES.get(name, (None, 2, False))
    arguments = ", ".join(["a", "b"][:count] + ["low"] * takes_words)
    anything = "text|number|mark|button|radio|select|Item"
    markup = "<form>* <b>A</b><br>1<input type=radio><select></select><button></button><input>B"
    rule = f"Probe -> a:{anything} b:{anything} if then(a, b), {name}({arguments})"
    assert understood(rule, markup) == forms_in(markup)


@pytest.mark.parametrize(
    ("rules", "cause", "remedy"),
    [
        ("hello", "line 2: 'hello' is no statement", "Head [weight] ->"),
        ("A -> x:Itme", "line 2: Itme is no known symbol", "did you mean Item?"),
        ("\nA -> x:Item if colour(x)", "line 3: colour is no known test", "did you mean colon?"),
        ("A -> x:Item if colon(y)", "y is no known component", "use x"),
        ("A -> x:Item if says(x)", "wrong arguments", "says(a, words)"),
        ("A -> x:Item if says(x, lwo)", "lwo is no known list of words", "low"),
        ("A -> x:Item y:Item", "nothing says where y stands", "left(x, y)"),
        ("A -> Item Item", "two components have one name", "a:Item b:Item"),
        ("A -> x:Item+ y:Item", "one with +", "of their own"),
        ("A -> x:Item if colon x", "is no test", "left(a, b)"),
        ("text -> x:Item", "text is a type of token", "otherwise"),
        ("Item -> x:Condition", "built from each other", "may hold itself"),
        ("weigh Item +1 if colon(captoin)", "no known component of Item", "caption"),
        ("prefer Item over Nothing", "Nothing is no known symbol", ""),
    ],
)
def test_a_wrong_rule_is_told_with_its_place_and_a_remedy(understood, rules, cause, remedy):
    with pytest.raises(UsageError) as raised:
        understood(rules)
    assert "more.grammar" in raised.value.cause
    assert cause in raised.value.cause
    assert remedy in raised.value.remedy


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"", "no version is stated"),
        (b"version 2", "version 2 is not known"),
        ("version 1".encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_file_that_is_no_grammar_is_refused(tmp_path, content, cause):
    path = tmp_path / "g"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        forms_in(THREE, grammar=str(path))


WORDS = "A Item text a:Item b:A|text m:Item+ -> [3] if , or not left(a,b) next(a,a) says(a,low) ("


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7))
@settings(max_examples=40)
def test_any_rule_is_accepted_or_refused_in_words(tmp_path_factory, words):
    path = tmp_path_factory.mktemp("grammar") / "g"
    path.write_text("version 1\nA -> " + " ".join(words))
    try:
        assert len(summary(forms_in(THREE, grammar=str(path)))) == 3
    except UsageError as error:
        assert error.remedy


def test_the_manual_names_every_test():
    manual = (Path(__file__).parents[2] / "docs/reference/form-grammar.md").read_text("utf-8")
    assert [name for name in (*RELATIONS, *PREDICATES) if f"`{name}(a" not in manual] == []
