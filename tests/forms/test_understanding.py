import json
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.form_cases import forms_in, summary


def cases():
    text = Path(__file__).with_name("understanding_cases.txt").read_text("utf-8")
    for case in text.split("\n== ")[1:]:
        name, *lines = case.strip().splitlines()
        markup = "\n".join(line for line in lines if not line.startswith("=>"))
        yield pytest.param(markup, [line[3:] for line in lines if line.startswith("=>")], id=name)


def only_condition(markup):
    [form] = forms_in(f"<form>{markup}</form>")
    [condition] = form.conditions
    return condition


@pytest.mark.parametrize(("markup", "expected"), list(cases()))
def test_conditions(markup, expected):
    assert summary(forms_in(markup)) == expected


def test_real_forms_reach_an_f1_of_nine_tenths(shared_data):
    count_right = runpy.run_path(str(shared_data / "forms" / "score.py"))["count_right"]
    right = total = 0
    for path in sorted((shared_data / "forms").glob("*.html")):
        labels = json.loads(path.with_suffix(".json").read_text("utf-8"))["conditions"]
        found = [c.to_dict() for form in forms_in(path.read_text("utf-8")) for c in form.conditions]
        right += count_right(labels, found)
        total += len(labels) + len(found)
    assert 2 * right / total >= 0.90


def test_operators_and_domains_are_the_visible_texts():
    [form] = forms_in(
        "<form><p>Author <input name=a> <input type=radio name=m value=1>contains"
        " <input type=radio name=m value=2>exact name"
        "<p>Binding <select name=b><option value=''>Any<option value=p>Paper&nbsp;back</select>"
    )
    assert [(c.operators, c.domain) for c in form.conditions] == [
        (["contains", "exact name"], []),
        ([], ["Any", "Paper back"]),
    ]


def test_each_control_of_a_date_range_has_its_role_and_bound():
    date = "<select name=a{0}>{{1..31}}</select><select name=b{0}>{{months}}</select>"
    condition = only_condition(f"Filed from {date.format(1)} to {date.format(2)}")
    assert [(part.role, part.bound) for part in condition._parts] == [
        ("day", "low"),
        ("month", "low"),
        ("day", "high"),
        ("month", "high"),
    ]


def test_a_filter_row_has_a_column_an_operator_and_a_value():
    condition = only_condition(
        "<select name=c><option>size<option>hue</select>"
        "<select name=o><option>=<option>contains</select><input name=v>"
    )
    assert [part.role for part in condition._parts] == ["column", "operator", "value"]


def test_a_lone_bound_is_known_and_answers_to_its_quantity():
    condition = only_condition("Maximum price <input name=p>")
    assert (condition._parts[0].bound, condition._aliases) == ("high", ("price",))


def test_other_names_of_a_control_are_kept():
    condition = only_condition("<label>Town (or village) <input name=t placeholder=Where></label>")
    assert condition.attribute == "Town (or village)"
    assert set(condition._aliases) == {"Town", "Where"}


def test_an_even_choice_is_a_conflict_and_the_unused_text_is_missing():
    [form] = forms_in("<form><p>Town<p>Street<p>River<p>Lane<p><input name=x><p>Tail</form>")
    assert form.conditions[0].attribute == "Lane"
    assert form.missing == ['text "Town"', 'text "Street"', 'text "River"', 'text "Tail"']
    [form] = forms_in(
        "<form><input name=s1 value=1>-<input name=s2 value=2>-<input name=s3 value=3></form>"
    )
    assert form.conflicts == [
        'textbox "s2" is read with textbox "s1", but could go with textbox "s3"'
    ]


def test_every_form_is_listed_in_order_and_loose_fields_come_last():
    forms = forms_in(
        "Loose <input name=l><form><button>Log out</button></form><form><input name=q>"
    )
    assert [[c.fields for c in form.conditions] for form in forms] == [[], [["q"]], [["l"]]]


def test_measured_boxes_outrank_the_estimate():
    markup = (
        "<form><p data-webquery-box='0 0 50 20'>Town</p><p data-webquery-box='0 90 50 20'>Lane</p>"
        "<div><input name=a data-webquery-box='60 90 99 20'></div>"
        "<div><input name=b data-webquery-box='60 0 99 20'></div>"
        "<input name=c data-webquery-box=hidden></form>"
    )
    assert summary(forms_in(markup)) == ["Lane | text | a", "Town | text | b"]


def test_deep_nesting_is_read():
    assert summary(forms_in("<form>" + "<div>" * 490 + "Town <input name=t>")) == [
        "Town | text | t"
    ]


MARKUP = """<input#> <input#> <select#>{1..31}</select> <select#>{months}</select>
<select#><option>contains<option>is</select> <select#></select> <textarea#></textarea>
<input#type=checkbox> <input#type=radio> <label> </label> <label/for=x> <table> <tr> <td> </table>
<td/colspan=0/rowspan=99999999999> <div> </div> <br> <fieldset> <legend> <b> <a> </a> <small>
<img/alt=Go> <button>Go</button> Price: from to - 12 * Year 日 (optional)"""


@given(st.lists(st.sampled_from(MARKUP.split()), max_size=30))
@settings(max_examples=80)
def test_each_field_is_in_exactly_one_condition(pieces):
    named = [piece.replace("#", f" name=n{number} ") for number, piece in enumerate(pieces)]
    [form] = forms_in("<form>" + " ".join(named))
    fields = [field for condition in form.conditions for field in condition.fields]
    assert sorted(fields) == sorted(c.name for c in form._html.controls if c.name)
