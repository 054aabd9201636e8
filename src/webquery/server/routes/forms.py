"""GET /forms."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from webquery.server.routes.responses import openapi_responses, pool_of, response_of
from webquery.service.selecting import run_forms

router = APIRouter()


@router.head("/forms", include_in_schema=False)
@router.get(
    "/forms",
    operation_id="forms",
    summary="Tell what each form of a page can be asked",
    response_class=Response,
    responses=openapi_responses("What `webquery form --format json` prints.", "application/json"),
)
async def forms(
    request: Request, url: Annotated[str, Query(description="The page's URL.")]
) -> Response:
    return response_of(await pool_of(request).run(run_forms, url), "application/json")
