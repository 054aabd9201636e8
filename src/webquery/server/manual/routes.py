"""The manual's pages and pictures, under the names that they have in docs/."""

from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

_HERE = Path(__file__).parent
# A wheel carries docs/ here. An editable install reads the checkout's.
_DOCS = _HERE / "docs" if (_HERE / "docs").is_dir() else _HERE.parents[3] / "docs"
# A request only picks a key of this table, so its path never reaches the file system.
_FILES = {file.relative_to(_DOCS).as_posix(): file for file in _DOCS.rglob("*.*")} | {
    "": _DOCS / "index.md",
    "style.css": _HERE / "style.css",
}
_MEDIA_TYPES = {".css": "text/css", ".png": "image/png", ".svg": "image/svg+xml"}
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}

router = APIRouter(include_in_schema=False)


@router.api_route("/manual", methods=["GET", "HEAD"])
async def front_page() -> Response:
    """The pages' links are relative, and need the slash."""
    return RedirectResponse("manual/")


@router.api_route("/manual/{name:path}", methods=["GET", "HEAD"])
def manual_file(name: str) -> Response:
    from webquery.server.manual.pages import as_html

    if (file := _FILES.get(name)) is None:
        raise HTTPException(404)
    if file.suffix == ".md":
        return HTMLResponse(as_html(file.read_text("utf-8"), name.count("/")), headers=_POLICY)
    return Response(file.read_bytes(), media_type=_MEDIA_TYPES.get(file.suffix))
