"""GitHub's published descriptions of its APIs, from the npm packages in package.json."""

import json
from functools import cache
from urllib.parse import urlsplit

from graphql import build_client_schema
from openapi_core import Config, OpenAPI
from openapi_core.exceptions import OpenAPIError
from openapi_core.testing import MockRequest, MockResponse

from github_mock.rest import query_of


@cache
def graphql_schema(packages):
    described = json.loads((packages / "@octokit/graphql-schema/schema.json").read_bytes())
    return build_client_schema(described.get("data", described), assume_valid=True)


@cache
def _openapi(packages):
    described = json.loads((packages / "@octokit/openapi/generated/api.github.com.json").read_bytes())
    return OpenAPI.from_dict(described, Config(spec_validator_cls=None))  # checking it whole takes minutes


def rest_faults(packages, request, reply):
    """How the request or its reply departs from the OpenAPI description."""
    path = urlsplit(request.url).path
    sent = MockRequest(
        "https://api.github.com", request.method, path, args=query_of(request), data=_encoded(request.body)
    )
    try:
        _openapi(packages).validate_request(sent)
        if "Retry-After" not in reply.headers:  # the description leaves rate limits out
            _openapi(packages).validate_response(sent, MockResponse(_encoded(reply.body), reply.status))
    except OpenAPIError as error:
        return [f"{request.method} {path}: {error} {error.__cause__ or ''}"]
    return []


def _encoded(body):
    return None if body is None else json.dumps(body).encode()
