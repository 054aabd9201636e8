"""Parse the parameters of /select from a query string, a form, JSON or a posted document."""

import json
from contextlib import suppress
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import parse_qsl

from fastapi import Request
from pydantic import BaseModel, Field, InstanceOf, TypeAdapter, field_validator
from pydantic.json_schema import SkipJsonSchema
from starlette.datastructures import UploadFile

from webquery.documents.formats.registry import all_formats
from webquery.documents.headers import parse_content_type
from webquery.documents.option_checks import PART_OPTIONS, checked_option
from webquery.documents.options import ReadOptions
from webquery.errors import UsageError
from webquery.service.selecting import Output, SelectRequest, Upload

Switch = Literal["yes", "no"]
if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[
        tuple(name for name, each in all_formats().items() if each.model or each.members)
    ]

FORM, MULTIPART, JSON = (
    "application/x-www-form-urlencoded",
    "multipart/form-data",
    "application/json",
)
_MOST_FIELDS = 200
_SWITCHES = {"true": "yes", "false": "no"}
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class SelectCall(BaseModel):
    """The parameters of a selection. Each `ns-PREFIX` beside these declares a namespace."""

    data: str | SkipJsonSchema[InstanceOf[Upload]] = Field(
        description="The source: an HTTP or HTTPS URL, or else the document itself.",
        examples=['{"name": "Arco", "routes": [6, 7]}'],
    )
    query: str = Field("/", description="UQL (CSS), XPath 3.1 or XQuery 3.1.", examples=["name"])
    format: FormatName | None = Field(None, description="The source's format.")
    header: Literal["present", "absent"] | None = Field(
        None, description="Whether the first row of CSV names the columns."
    )
    separator: str | None = Field(None, pattern=r"^[^\r\n]$", description="What parts CSV fields.")
    quote: str | None = Field(None, pattern=r"^[^\r\n]$", description="What encloses CSV fields.")
    sheet: str | int | None = Field(None, description="A sheet's name or number, or a pattern.")
    member: str | None = Field(None, description="A ZIP member's name, or a pattern.")
    pages: str | int | None = Field(None, description="The pages of a PDF, such as `2-5`.")
    table: int | None = Field(None, description="Which table of a sheet, from 1.")
    inside: str | None = Field(None, description="JSON within a page: a selector or a variable.")
    rt: Switch = Field("yes", description="Keep the attributes that lead back to JSON or CSV.")
    wrap: Switch = Field("yes", description="Put the items of an XML response in `<response>`.")
    language: Literal["uql", "xpath", "xquery"] | None = Field(
        None, description="The query's language; by default, the first in which it is valid."
    )
    output: Output | None = Field(
        None, description="The response's format; by default XML, or what `Accept` asks for."
    )

    @field_validator("format", "header", "rt", "wrap", "language", "output", mode="before")
    @classmethod
    def _in_any_case(cls, given: object) -> object:
        word = json.dumps(given) if isinstance(given, bool) else given
        return _SWITCHES.get(word.lower(), word.lower()) if isinstance(word, str) else given

    @field_validator("separator", mode="before")
    @classmethod
    def _tab_by_name(cls, given: object) -> object:
        return "\t" if given in ("tab", "\\t") else given


async def read_select_request(
    request: Request, defaults: dict[str, str], accepted: Output
) -> SelectRequest:
    fields = _fields([*_form_fields(request.scope["query_string"]), *await _posted(request)])
    call = SelectCall.model_validate(defaults | fields)
    header_rows = None if call.header is None else int(call.header == "present")
    parts = {name: getattr(call, name) for name in PART_OPTIONS}
    return SelectRequest(
        data=call.data,
        options=ReadOptions(
            format=call.format,
            header=header_rows,
            separator=call.separator,
            quote=call.quote,
            **{n: checked_option(n, value) for n, value in parts.items() if value is not None},
        ),
        query=call.query,
        language=call.language,
        namespaces={name[3:]: uri for name, uri in fields.items() if name.startswith("ns-")},
        round_trip=call.rt == "yes",
        wrap=call.wrap == "yes",
        output=call.output or accepted,
    )


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Drop empty and unknown fields, but refuse a name that looks like a misspelt one."""
    if len(pairs) > _MOST_FIELDS:
        raise _too_many()
    fields: dict[str, Any] = {}
    known = SelectCall.model_fields
    for name, value in pairs:
        if name not in known and not name.startswith("ns-"):
            for meant in get_close_matches(name[:20].lower(), known, n=1, cutoff=0.75):
                raise UsageError(f"There is no parameter {name!r:.40}", remedy=f"write {meant}")
        elif value not in ("", None) and fields.setdefault(name, value) != value:
            raise UsageError(f"The parameter {name!r:.40} is given twice", remedy="give it once")
    if "data" not in fields:
        raise UsageError(
            "The parameter data is missing",
            remedy="give the source's URL or text as data, or post it as text/plain",
        )
    return fields


async def _posted(request: Request) -> list[tuple[str, Any]]:
    if request.method != "POST" or not (body := await request.body()):
        return []
    media_type = parse_content_type(request.headers.get("content-type", ""))[0]
    if media_type == FORM:
        return _form_fields(body)
    if media_type == MULTIPART:
        async with request.form(max_fields=_MOST_FIELDS, max_part_size=len(body)) as form:
            return [
                (name, value if isinstance(value, str) else await _uploaded(value))
                for name, value in form.multi_items()
            ]
    if media_type == JSON:
        return list(_JSON_OBJECT.validate_json(body).items())
    return [("data", Upload(body, request.headers.get("content-type", "")))]


async def _uploaded(file: UploadFile) -> Upload | None:
    """A browser also sends a file field in which nothing was chosen."""
    body = await file.read()
    return Upload(body, file.content_type or "") if body else None


def _form_fields(encoded: bytes) -> list[tuple[str, Any]]:
    """A value that is not UTF-8 stays bytes, which for `data` are decoded as a file's would be."""
    try:
        pairs = parse_qsl(
            encoded.decode("latin-1"), encoding="latin-1", max_num_fields=_MOST_FIELDS
        )
    except ValueError:
        raise _too_many() from None
    fields = []
    for name, text in pairs:
        value: str | Upload = Upload(text.encode("latin-1"))
        with suppress(UnicodeDecodeError):
            value = text.encode("latin-1").decode()
        fields.append((name.encode("latin-1").decode(errors="replace"), value))
    return fields


def _too_many() -> UsageError:
    return UsageError(
        f"The request has more than {_MOST_FIELDS} parameters",
        remedy="percent-encode each & within a value",
    )
