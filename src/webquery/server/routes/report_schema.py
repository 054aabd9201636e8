"""The report on the last line of /sql, as OpenAPI describes it."""

from typing import Any

from pydantic import BaseModel, Field

from webquery.report.effect import ColumnEffect, RowsEffect
from webquery.report.entries import GapKind
from webquery.report.listings import Ending
from webquery.report.verdicts import Verdict


class ReportListing(BaseModel):
    """One list that a `Record` range read."""

    range: str
    start: str
    pages: int
    rows: int
    distinct: int
    stated: int | None = Field(description="The site's own total.")
    stated_by: str | None
    ended: Ending


class ReportGap(BaseModel):
    """Something that may have cost rows or values."""

    kind: GapKind
    code: str = Field(description="A stable name for the cause, for programs to test.")
    url: str | None
    detail: str
    setting: str = Field("", description="The setting that would close the gap, if any.")
    column: str = Field("", description="The one column that it concerns, if any.")


class ReportEffect(BaseModel):
    """What the gaps may have done to the result."""

    rows: RowsEffect
    columns: dict[str, ColumnEffect]


class SqlReport(BaseModel):
    """The verdict on a result, what it rests on, and what the result may lack."""

    version: int
    complete: bool = Field(description="Whether there is no gap.")
    verified: bool = Field(description="Whether the site's own totals bear out every listing too.")
    verdict: Verdict
    basis: str = Field(description="What the verdict rests on, in words.")
    rows: int
    requests: int
    documents: int
    listings: list[ReportListing]
    effect: ReportEffect
    gaps: list[ReportGap]
    broken: list[dict[str, Any]]
    excluded: list[dict[str, Any]]
    completeness: dict[str, dict[str, Any]]
    filled: dict[str, int]
    notes: list[str]


def describe_report(description: dict[str, Any]) -> None:
    """Add the schemas, which FastAPI cannot find in a response of JSON Lines."""
    schema = SqlReport.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas = description.setdefault("components", {}).setdefault("schemas", {})
    schemas.update(schema.pop("$defs"), SqlReport=schema)
