import pytest
import schemathesis
from hypothesis import assume, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture(scope="module")
def description(api):
    return schemathesis.openapi.from_dict(api.get("/openapi.json").json())


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.parametrize(
    "operation", ["GET /select", "POST /select", "GET /processor.xq", "POST /sql", "GET /forms"]
)
def test_no_generated_request_gets_a_server_error(api, description, operation, mode):
    method, path = operation.split()

    @given(description[path][method].as_strategy(generation_mode=mode))
    @settings(max_examples=12)
    def check(case):
        # A generated address would lead off this machine.
        assume("http" not in repr((case.query, case.body)).lower())
        case.call_and_validate(base_url=str(api.base_url), checks=CHECKS)

    check()
