"""Mocks of the ways in which well-known APIs are paged, each after its service's manual.

Each serves the records 1 to `count`, lowers a limit to ten without a word, and ignores the
parameters that it does not know, unless the service refuses them.
"""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from support.site import Reply

SIZE = 10
SHAPES = {}


@dataclass
class Call:
    """One request to a mock."""

    given: dict
    count: int
    url: str

    def number(self, name, default=0):
        return int(self.given.get(name) or default)

    def after(self, name):
        return int(b64decode(self.given[name])[2:]) if self.given.get(name) else 0

    def rows(self, skipped):
        numbers = range(skipped + 1, min(skipped + SIZE, self.count) + 1)
        return [{"n": n, "title": f"Book {n}"} for n in numbers]

    def has_more(self, skipped):
        return skipped + SIZE < self.count

    def cursor(self, skipped, last=None):
        return (
            b64encode(f"?>{skipped + SIZE}".encode()).decode() if self.has_more(skipped) else last
        )

    def link(self, skipped, query):
        return f"{self.url}?{query}" if self.has_more(skipped) else None

    @property
    def pages(self):
        return -(-self.count // SIZE)


def as_json(value, status=200, **headers):
    given = {name.replace("_", "-"): text for name, text in headers.items() if text is not None}
    return Reply(json.dumps(value), status, {"Content-Type": "application/json", **given})


def given_to(seen):
    given = dict(parse_qsl(urlsplit(seen.target).query, keep_blank_values=True))
    if seen.body.startswith(b"{"):
        return json.loads(seen.body)
    return given | dict(parse_qsl(seen.body.decode()))


def serve_api(site, answer, count=25, path="/api"):
    def route(seen):
        reply = answer(Call(given_to(seen), count, site.url(path)))
        return reply if isinstance(reply, Reply) else as_json(reply)

    return site.route(path, route)


def shape(*starts):
    """Register a mock with the starts that are to read all of it. `$api` is its URL."""

    def register(answer):
        SHAPES[answer.__name__] = answer, starts or ("$api",)
        return answer

    return register


def with_query(*queries):
    return [f"($api || '?{query}')" for query in queries]


def posting(*bodies):
    return [f"request($api, json := {body})" for body in bodies]


@shape("$api", *with_query("per_page=100"))
def github(call):
    page = call.number("page", 1)
    skipped = (page - 1) * SIZE
    links = [f'<{call.url}?page={page - 1}>; rel="prev"'] * (page > 1)
    links += [f'<{call.url}?page={page + 1}>; rel="next"'] * call.has_more(skipped)
    return as_json(call.rows(skipped), Link=", ".join(links) or None)


@shape("$api", *with_query("limit=10"))
def stripe(call):
    if unknown := call.given.keys() - {"limit", "starting_after"}:
        return as_json({"error": {"message": f"Received unknown parameter: {unknown}"}}, 400)
    skipped = int(call.given.get("starting_after", "cus_0")[4:])
    rows = [{"id": f"cus_{row['n']}", **row} for row in call.rows(skipped)]
    return {"object": "list", "url": "/v1/c", "has_more": call.has_more(skipped), "data": rows}


@shape()
def stripe_search(call):
    skipped = call.after("page")
    more = {"has_more": call.has_more(skipped), "next_page": call.cursor(skipped)}
    return {"object": "search_result", "data": call.rows(skipped), **more}


@shape("$api", "request($api, form := {'limit': 200})")
def slack(call):
    """Its pages may be empty before the end."""
    cursor = call.given.get("cursor", "")
    if cursor.startswith("."):
        return {"ok": True, "members": [], "response_metadata": {"next_cursor": cursor[1:]}}
    skipped = call.after("cursor")
    onward = f"...{call.cursor(skipped)}" if call.has_more(skipped) else ""
    return {"ok": True, "members": call.rows(skipped), "response_metadata": {"next_cursor": onward}}


@shape(*with_query("query=sea"))
def slack_search(call):
    page = call.number("page", 1)
    paging = {"count": SIZE, "total": call.count, "page": page, "pages": call.pages}
    found = {"total": call.count, "matches": call.rows((page - 1) * SIZE), "paging": paging}
    return {"ok": True, "query": "sea", "messages": found}


@shape(*with_query("action=query&list=allpages&aplimit=500"))
def mediawiki(call):
    skipped = call.number("apcontinue") if call.given.get("continue") == "-||" else 0
    more = {"continue": {"apcontinue": str(skipped + SIZE), "continue": "-||"}}
    envelope = {"batchcomplete": "", **(more if call.has_more(skipped) else {})}
    warnings = {"allpages": {"*": "aplimit may not be over 10"}}
    return envelope | {"warnings": warnings, "query": {"allpages": call.rows(skipped)}}


@shape(*with_query("action=query&generator=allpages"))
def mediawiki_generator(call):
    skipped = call.number("gapcontinue")
    more = {"continue": {"gapcontinue": str(skipped + SIZE), "continue": "gapcontinue||"}}
    pages = {str(row["n"]): {"pageid": row["n"], **row} for row in call.rows(skipped)}
    envelope = {"batchcomplete": "", **(more if call.has_more(skipped) else {})}
    return envelope | ({"query": {"pages": pages}} if pages else {})


@shape("$api", *with_query("page=1", "per_page=100"))
def wordpress(call):
    page = call.number("page", 1)
    if page > max(call.pages, 1):
        return as_json({"code": "rest_post_invalid_page_number"}, 400)
    rows = call.rows((page - 1) * SIZE)
    return as_json(rows, X_WP_Total=call.count, X_WP_TotalPages=call.pages)


@shape()
def json_api(call):
    skipped = call.number("page[offset]")
    rows = [{"type": "b", "id": str(row["n"]), "attributes": row} for row in call.rows(skipped)]
    href = call.link(skipped, f"page%5Boffset%5D={skipped + SIZE}")
    included = [{"type": "a", "id": "1"}, {"type": "a", "id": "2"}]
    return {"data": rows, "included": included, "links": {"next": href and {"href": href}}}


@shape("$api", *with_query("$count=true"))
def odata(call):
    skipped = call.number("$skiptoken")
    more = {"@odata.nextLink": call.link(skipped, f"$skiptoken={skipped + SIZE}")}
    envelope = {"@odata.context": "x", "@odata.count": call.count, "value": call.rows(skipped)}
    return envelope | (more if call.has_more(skipped) else {})


@shape()
def odata_4_01(call):
    return {name.replace("@odata.", "@"): value for name, value in odata(call).items()}


@shape()
def odata_2(call):
    skipped = call.number("$skiptoken")
    more = {"__next": call.link(skipped, f"$skiptoken={skipped + SIZE}")}
    envelope = {"__count": str(call.count), "results": call.rows(skipped)}
    return {"d": envelope | (more if call.has_more(skipped) else {})}


@shape(
    "$api",
    *posting(
        "{'query': {'range': {'n': {'from': 1}}}, 'size': 10}",
        "{'from': 0, 'size': 50}",
        "{'sort': [{'n': 'asc'}, '_doc'], 'search_after': [0, 0]}",
    ),
)
def elasticsearch(call):
    if call.given.keys() - {"query", "from", "size", "sort", "search_after"}:
        return as_json({"error": {"type": "parsing_exception"}, "status": 400}, 400)
    skipped = call.given.get("search_after", [call.number("from")])[0]
    hits = [
        {"_id": str(row["n"]), "_score": 1.0, "_source": row}
        | ({"sort": [row["n"], 0]} if "sort" in call.given else {})
        for row in call.rows(skipped)
    ]
    found = {"total": {"value": call.count, "relation": "eq"}, "max_score": 1.0, "hits": hits}
    return {"took": 3, "timed_out": False, "_shards": {"total": 5, "failed": 0}, "hits": found}


@shape("$api", *with_query("rows=1000"), *posting("{'q': 'sea'}"))
def ckan_search(call):
    rows = call.rows(call.number("start"))
    result = {"count": call.count, "facets": {}, "results": rows, "sort": "score desc"}
    return {"help": "x", "success": True, "result": result | {"search_facets": {}}}


@shape("$api", *posting("{'resource_id': 'r'}"))
def ckan_datastore(call):
    skipped = call.number("offset")
    path = urlsplit(call.url).path
    links = {"start": path, "next": f"{path}?offset={skipped + SIZE}"}
    fields = [{"id": "n", "type": "int"}, {"id": "title", "type": "text"}]
    result = {"fields": fields, "records": call.rows(skipped), "_links": links}
    return {"help": "x", "success": True, "result": result | {"total": call.count}}


@shape()
def ckan_estimate(call):
    response = ckan_datastore(call)
    response["result"] |= {"total": round(call.count * 1.1), "total_was_estimated": True}
    return response


@shape("$api", *with_query("$limit=10", "$limit=10&$offset=0&$order=:id"))
def socrata(call):
    if any(not name.startswith("$") for name in call.given):
        return as_json({"error": True, "message": "Unrecognized arguments"}, 400)
    return as_json(call.rows(call.number("$offset")), X_SODA2_Fields='["n","title"]')


@shape(*posting("{'query': 'SELECT *', 'page': {'pageNumber': 1, 'pageSize': 10}}"))
def socrata_3(call):
    return call.rows((call.given["page"]["pageNumber"] - 1) * SIZE)


@shape(*with_query("where=1%3D1&f=json"))
def arcgis(call):
    skipped = call.number("resultOffset")
    features = [{"attributes": row, "geometry": {"x": 1, "y": 2}} for row in call.rows(skipped)]
    fields = [{"name": "n"}, {"name": "title"}]
    more = {"exceededTransferLimit": True} if call.has_more(skipped) else {}
    return {"objectIdFieldName": "n", "fields": fields, "features": features, **more}


@shape(*with_query("verb=ListRecords&metadataPrefix=oai_dc"))
def oai_pmh(call):
    skipped = call.after("resumptionToken")
    records = "".join(
        f"<record><n>{row['n']}</n><title>{row['title']}</title></record>"
        for row in call.rows(skipped)
    )
    about = f'completeListSize="{call.count}" cursor="{skipped}"'
    token = f"<resumptionToken {about}>{call.cursor(skipped, '')}</resumptionToken>"
    content = f"<ListRecords>{records}{token}</ListRecords>"
    if len(call.given) != 2:
        content = '<error code="badArgument">resumptionToken is exclusive</error>'
    head = '<responseDate>2026-01-01</responseDate><request verb="ListRecords">x</request>'
    root = f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{head}{content}</OAI-PMH>'
    return Reply(root, 200, {"Content-Type": "text/xml"})


@shape("$api", *posting("{'query': 'sea'}", "{'params': 'query=sea&hitsPerPage=10'}"))
def algolia(call):
    page = int((dict(parse_qsl(call.given.get("params", ""))) or call.given).get("page", 0))
    counts = {"nbHits": call.count, "page": page, "nbPages": call.pages, "hitsPerPage": SIZE}
    return {"hits": call.rows(page * SIZE), **counts, "exhaustiveNbHits": True, "params": "x"}


@shape(*posting("{'requests': [{'indexName': 'books', 'params': 'query=sea'}]}"))
def algolia_batch(call):
    return {"results": [algolia(Call(call.given["requests"][0], call.count, call.url))]}


@shape()
def google(call):
    """It leaves an empty list out, and gives a token with every full page."""
    skipped = call.after("pageToken")
    rows = call.rows(skipped)
    token = {"nextPageToken": Call({}, 999, "").cursor(skipped)} if len(rows) == SIZE else {}
    return {"kind": "drive#fileList", **token, **({"files": rows} if rows else {})}


@shape()
def google_cloud(call):
    """Any page may be empty, the first too, and then holds only its token."""
    token = call.given.get("pageToken", ".")
    skipped = int(token.strip(".") or 0)
    if token.startswith("."):
        return {"nextPageToken": f"{skipped}."}
    more = {"nextPageToken": f".{skipped + SIZE}"} if call.has_more(skipped) else {}
    return {"instances": call.rows(skipped), **more}


@shape("$api", *with_query("q=*:*&cursorMark=*&sort=id+asc"))
def solr(call):
    mark = call.given.get("cursorMark")
    skipped = int(mark[3:] or 0) if mark else call.number("start")
    rows = call.rows(skipped)
    found = {"numFound": call.count, "start": 0 if mark else skipped, "docs": rows}
    more = {"nextCursorMark": f"AoE{skipped + len(rows)}"} if mark else {}
    header = {"status": 0, "QTime": 1, "params": call.given}
    return {"responseHeader": header, "response": found, **more}


@shape("$api", *posting("{}"))
def notion(call):
    if call.given.keys() - {"start_cursor"}:
        return as_json({"object": "error", "status": 400, "code": "validation_error"}, 400)
    skipped = call.after("start_cursor")
    more = {"next_cursor": call.cursor(skipped), "has_more": call.has_more(skipped)}
    return {"object": "list", "results": call.rows(skipped), **more, "type": "page", "page": {}}


@shape()
def airtable(call):
    skipped = int(call.given.get("offset", "itr/rec0")[7:])
    more = {"offset": f"itr/rec{skipped + SIZE}"} if call.has_more(skipped) else {}
    return {"records": call.rows(skipped), **more}


@shape(*with_query("offset=0", "offset=0&limit=500", "limit=10"))
def bare_offset(call):
    return call.rows(call.number("offset"))


@shape(*with_query("page=1", "per_page=10"))
def bare_page(call):
    rows = call.rows((call.number("page", 1) - 1) * SIZE)
    return rows or as_json({"detail": "Invalid page."}, 404)


@shape(*with_query("page=0", "size=10"))
def bare_page_from_zero(call):
    return call.rows(call.number("page") * SIZE)


@shape(*with_query("page=1"))
def last_page_for_ever(call):
    return call.rows((min(call.number("page", 1), call.pages) - 1) * SIZE)


@shape()
def start_from_one(call):
    return {"total": call.count, "items": call.rows(call.number("start", 1) - 1)}


@shape()
def cursor_in_header(call):
    skipped = call.after("cursor")
    return as_json(call.rows(skipped), X_Next_Cursor=call.cursor(skipped))


@shape(*posting("{'TableName': 'books'}"))
def dynamodb(call):
    skipped = int(call.given.get("ExclusiveStartKey", {"n": {"N": 0}})["n"]["N"])
    more = {"LastEvaluatedKey": {"n": {"N": str(skipped + SIZE)}}}
    rows = call.rows(skipped)
    return {"Count": len(rows), "Items": rows, **(more if call.has_more(skipped) else {})}


@shape(*with_query("offset=0"))
def csv_offset(call):
    lines = [f"{row['n']},{row['title']}" for row in call.rows(call.number("offset"))]
    return Reply("\n".join(["n,title", *lines]) + "\n", 200, {"Content-Type": "text/csv"})
