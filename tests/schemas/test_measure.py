"""Counts against each kind of schema, and against none."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webquery.documents.page import Page
from webquery.errors import UsageError
from webquery.schemas.annotation import annotated, stated_counts
from webquery.schemas.schema import measure, read_schema

HERE = Path(__file__).parent
CARS, CARS_DTD = (HERE / "cars.xml").read_text(), (HERE / "cars.dtd").read_text()


def xsd(body):
    return f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{body}</xs:schema>'


def holder(name, *children, occurs="", model="sequence"):
    content = f"<xs:complexType><xs:{model}>{''.join(children)}</xs:{model}></xs:complexType>"
    return f'<xs:element name="{name}" {occurs}>{content}</xs:element>'


def leaf(name, more=""):
    return f'<xs:element name="{name}" type="xs:string" {more}/>'


def record(*required, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


ANY = 'minOccurs="0" maxOccurs="unbounded"'
CAR = holder("car", leaf("model"), leaf("price"), occurs=ANY)
CARS_XSD = xsd(
    holder("carDealerInformation", holder("dealer", leaf("id"), leaf("name"), CAR, occurs=ANY))
)
CARS_JSON_SCHEMA = json.dumps(
    {
        "$defs": {"car": record("model", "price", price={"type": ["number", "null"]})},
        **record(dealer={"items": record("id", "name", car={"items": {"$ref": "#/$defs/car"}})}),
    }
)


def page(text, kind="xml"):
    return Page(f"file:///source.{kind}", text.encode())


def counted(text, schema, kind="xml"):
    return measure(page(text, kind), schema and read_schema(schema))


def totals(counts):
    return counts.elements, counts.missing_elements, counts.values, counts.missing_values


def absent(counts):
    return {name: c.missing_elements for name, c in counts.fields.items() if c.missing_elements}


@pytest.mark.parametrize("schema", [CARS_DTD, CARS_XSD, None], ids=["dtd", "xsd", "none"])
def test_source_row_of_table_6_1(schema):
    counts = counted(CARS, schema)
    assert totals(counts) == (21, 1, 14, 2)
    assert absent(counts) == {"price": 1}
    assert counts.fields["price"].missing_values == 2


GONE = object()
LEAF = st.sampled_from([GONE, "", " ", "x", "0"])
CAR_LIST = st.lists(st.fixed_dictionaries({"model": LEAF, "price": LEAF}), max_size=3)
DEALERS = st.lists(st.fixed_dictionaries({"id": LEAF, "name": LEAF, "car": CAR_LIST}), max_size=3)


def as_xml(name, value):
    if isinstance(value, list):
        return "".join(as_xml(name, item) for item in value)
    if isinstance(value, dict):
        value = "".join(as_xml(*member) for member in value.items())
    return "" if value is GONE else f"<{name}>{value}</{name}>"


def as_json(value):
    if isinstance(value, dict):
        return {key: as_json(member) for key, member in value.items() if member is not GONE}
    return list(map(as_json, value)) if isinstance(value, list) else value or None


def recount(dealers, *, only_seen=False):
    records = [*dealers, *(car for dealer in dealers for car in dealer["car"])]
    leaves = [pair for each in records for pair in each.items() if pair[0] != "car"]
    seen = {name for name, value in leaves if value is not GONE}
    values = [value for name, value in leaves if name in seen or not only_seen]
    gone = values.count(GONE)
    return (
        len(records) + len(values),
        gone,
        len(values),
        gone + values.count("") + values.count(" "),
    )


@given(DEALERS)
def test_counts_equal_a_naive_recount(dealers):
    xml = as_xml("carDealerInformation", {"dealer": dealers})
    text = json.dumps(as_json({"dealer": dealers}))
    assert totals(counted(xml, CARS_DTD)) == recount(dealers)
    assert totals(counted(xml, CARS_XSD)) == recount(dealers)
    assert totals(counted(text, CARS_JSON_SCHEMA, "json")) == recount(dealers)
    assert totals(counted(text, None, "json")) == recount(dealers, only_seen=True)


@pytest.mark.parametrize(
    ("model", "children", "expected"),
    [
        ("(a?, b*, c+)", "", {"c": 1}),
        ("(a | b)", "", {"a|b": 1}),
        ("(a | b)", "b", {}),
        ("(a | b?)", "", {}),
        ("(a, b)?", "", {}),
        ("(a, b)?", "b", {"a": 1}),
        ("(a, b)*", "abaa", {"b": 2}),
        ("(a, b+)*", "abbb", {}),
        ("((a | b), c)+", "accc", {"a|b": 2}),
        ("((a, b) | (a, c))", "ac", {}),
        ("((a, b) | c)", "a", {"b": 1}),
        ("((a, b)?, a)", "a", {}),
        ("(a, b, a)", "ba", {"a": 1}),
        ("(box)", "", {"box": 1, "box/@id": 1, "a": 1}),
        ("(loop)", "", {"loop": 2}),
    ],
)
def test_content_models(model, children, expected):
    dtd = f"""<!ENTITY % text "(#PCDATA)"> <!ELEMENT r {model}>
        <!ELEMENT a %text;> <!ELEMENT b %text;> <![INCLUDE[<!ELEMENT c %text;>]]>
        <!ELEMENT box (a, b?)> <!ATTLIST box id CDATA #REQUIRED kind CDATA #IMPLIED>
        <!ELEMENT loop (loop)>"""
    xml = "".join(f"<{name}>x</{name}>" for name in children)
    assert absent(counted(f"<r>{xml}</r>", dtd)) == expected


def test_xml_schema_occurrences_defaults_substitutes_and_derived_types():
    schema = xsd(
        f"""{leaf("note")} {leaf("remark", 'substitutionGroup="note"')}
        <xs:complexType name="Thing"><xs:attribute name="id" use="required"/></xs:complexType>
        <xs:complexType name="Book"><xs:complexContent><xs:extension base="Thing">
          <xs:sequence>{leaf("isbn")}</xs:sequence></xs:extension></xs:complexContent>
        </xs:complexType>"""
        + holder(
            "r",
            leaf("tag", 'minOccurs="3" maxOccurs="9"'),
            leaf("unit", 'default="kg"'),
            '<xs:element ref="note"/><xs:element name="thing" type="Thing"/>',
            '<xs:any minOccurs="0"/>',
        )
    )
    counts = counted(
        '<p:r xmlns:p="u" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
        '<tag>a</tag><unit/><remark>b</remark><thing xsi:type="Book"/></p:r>',
        schema,
    )
    assert absent(counts) == {"tag": 2, "isbn": 1, "thing/@id": 1}
    assert counts.missing_values == 4


KINDS = [record("pages", kind={"const": "book"}), record("minutes", kind={"const": "film"})]


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        (record("a", a=record("b", "c")), {}, {"a": 1, "b": 1, "c": 1}),
        (record(a=record("b")), {}, {}),
        (record("a", a={"items": {}}), {"a": []}, {}),
        (record(a={"items": {}, "minItems": 2}), {"a": []}, {"a": 2}),
        (record("unit price"), [{}, {"unit price": 1}], {"unit price": 1}),
        ({"allOf": [record("a"), record("b")]}, {"a": 1}, {"b": 1}),
        ({"items": {"oneOf": KINDS}}, [{"kind": "film"}, {"pages": 1}], {"minutes": 1}),
        (
            {"if": record(k={"const": 1}), "then": record("a"), "else": record("b")},
            {"k": 2},
            {"b": 1},
        ),
        ({"dependentRequired": {"a": ["b"]}}, {"a": 1}, {"b": 1}),
        ({"additionalProperties": record("a")}, {"x": {}, "y": {"a": 1}}, {"a": 1}),
        (record("a", kids={"items": {"$ref": "#"}}), {"a": 1, "kids": [{}]}, {"a": 1}),
        (
            {
                "$id": "https://a.example/s",
                "$ref": "t",
                "$defs": {"t": {"$id": "t", **record("a")}},
            },
            {},
            {"a": 1},
        ),
    ],
)
def test_json_schema_keywords(schema, value, expected):
    assert absent(counted(json.dumps(value), json.dumps(schema), "json")) == expected


def test_csv_tells_an_empty_field_from_a_short_row():
    table = "name,unit price\noak,1\nash,\nelm\nyew,4\n"
    schema = json.dumps(record("name", "unit price"))
    for counts in (counted(table, None, "csv"), counted(table, schema, "csv")):
        assert totals(counts) == (12, 1, 8, 2)
        assert absent(counts) == {"unit price": 1}


def test_a_spreadsheets_empty_rows_and_columns_are_not_missing_values():
    assert totals(counted("a,b,\nx,1,\ny,2,\n,,\n", None, "csv")) == (6, 0, 4, 0)


def test_with_no_schema_attributes_are_fields_and_markup_is_not():
    xml = '<r><i id="1"><t>a <b>b</b></t></i><i><t>c</t></i></r>'
    assert absent(counted(xml, None)) == {"i/@id": 1}


@pytest.mark.parametrize("schema", [CARS_DTD, CARS_XSD])
def test_record_fields_of_xml(schema):
    tree = page(CARS).tree
    assert read_schema(schema).record_fields(tree.find("car")) == {"model": True, "price": True}
    assert read_schema(schema).record_fields(None) == {"id": True, "name": True}


def test_record_fields_of_json():
    car = page('{"dealer": [{"car": [{}]}]}', "json").tree.find("car")
    assert read_schema(CARS_JSON_SCHEMA).record_fields(car) == {"model": True, "price": True}
    rows = read_schema(json.dumps({"items": record("a", a={}, b={})}))
    assert rows.record_fields(None) == {"a": True, "b": False}
    wrapped = record(total={}, cars={"items": record("model")})
    assert read_schema(json.dumps(wrapped)).record_fields(None) == {"model": True}
    dealer = record("name", cars={"items": record("model")})
    assert read_schema(json.dumps(dealer)).record_fields(None) == {"cars": False, "name": True}


def test_nothing_outside_a_schema_is_read(site, tmp_path):
    (tmp_path / "part.xsd").write_text(xsd(leaf("a")))
    for address in (site.serve("/part", body=xsd(leaf("a"))), (tmp_path / "part.xsd").as_uri()):
        for schema in (
            f'<!ENTITY % part SYSTEM "{address}"> %part; <!ELEMENT r (a)>',
            xsd(f'<xs:include schemaLocation="{address}"/>' + holder("r", '<xs:element ref="a"/>')),
            json.dumps(record(a={"$ref": address})),
        ):
            with pytest.raises(UsageError, match="nothing outside"):
                read_schema(schema)
    assert site.requests == []


PARAMETER_BOMB = '<!ENTITY % a0 "xxxxxxxxxx">' + "".join(
    f'<!ENTITY % a{n + 1} "{f"%a{n};" * 10}">' for n in range(7)
)


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("id,name", "no DTD, XML Schema or JSON Schema"),
        ("<!ELEMENT a (b)>\n<!ELEMENT b (c,|d)>", "line 2"),
        (f"<!ELEMENT a {'(' * 100_000}b{')' * 100_000}>", "nests"),
        (xsd('<xs:element name="a" type="nothing"/>'), "nothing"),
        (xsd("<xs:element>"), "line 1"),
        (PARAMETER_BOMB, "amplification"),
        ('{"name": "Oak"}', "no keyword"),
        ('{"required": "a"}', "required"),
        ('{"$ref": "#/nowhere"}', "nothing at"),
        ('{"a": 1,\n}', "line 2"),
        ("<!ELEMENT library (book*)>", "root element"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_schema_is_refused_with_its_cause(schema, message):
    with pytest.raises(UsageError, match=message):
        counted(CARS, schema)


def annotate(text, schema=CARS_DTD, kind="xml"):
    return annotated(page(text, kind), counted(text, schema, kind))


def test_annotating_twice_changes_nothing():
    source = f'<?xml version="1.0"?>\n<!DOCTYPE carDealerInformation>\n{CARS}<!-- end -->\n'
    once = annotate(source)
    assert annotate(once) == once
    assert once.startswith(source[:100])
    assert page(once).tree.select_one("missingValues numberTimes").text == "2"
    assert counted(once, CARS_DTD) == counted(once, None) == stated_counts(page(once).tree)


def test_an_annotation_is_void_once_the_document_changes():
    assert stated_counts(page(annotate(CARS).replace("<price>5000</price>", "")).tree) is None


def test_the_stored_annotation_is_still_read():
    tree = page((HERE.parent / "stored" / "annotation-1.xml").read_text()).tree
    assert stated_counts(tree) == counted(CARS, CARS_DTD)


def test_an_annotation_by_another_program_is_read():
    tree = page(
        """<r><dataQuality><completeness>
        <numberElements>21</numberElements><numberValues>14</numberValues>
        <missingElements><elem><name>price</name><numberTimes>1</numberTimes></elem></missingElements>
        <missingValues><elem><name>price</name><numberTimes>2</numberTimes></elem></missingValues>
        </completeness></dataQuality></r>"""
    ).tree
    assert totals(stated_counts(tree)) == (21, 1, 14, 2)


@pytest.mark.parametrize(("text", "kind"), [("<r/>", "xml"), ("[]", "json"), ("a,b\n1\n", "csv")])
def test_any_source_can_be_annotated(text, kind):
    once = annotate(text, None, kind)
    assert annotate(once, None) == once
