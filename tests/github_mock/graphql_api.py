"""The GraphQL API. GitHub's own schema decides which queries are valid, and the shape of each answer."""

from graphql import get_named_type, graphql_sync, is_enum_type, is_non_null_type

from github_mock import model
from github_mock.rest import TIME

BLANKS = {"Boolean": False, "Int": 0, "DateTime": TIME}


def answer(schema, github, body):
    """Gives the response, and the errors in it that are not GitHub's refusals."""
    result = graphql_sync(
        schema, body["query"], _root(github), variable_values=body.get("variables"), field_resolver=_resolve
    )
    faults = [str(each) for each in result.errors or () if not isinstance(each.original_error, model.Refusal)]
    return result.formatted, faults


def _resolve(source, info, **arguments):
    """Looks a field up. A list is paged as a connection, and a required field is blank if absent."""
    value, kind = source.get(info.field_name), get_named_type(info.return_type)
    if callable(value):
        value = value(**arguments)
    if kind.name.endswith("Connection"):
        start, records = int(arguments.get("after") or 0), value or []
        end = start + (arguments.get("first") or len(records))
        more = {"hasNextPage": end < len(records), "endCursor": str(end)}
        return {"nodes": records[start:end], "totalCount": len(records), "pageInfo": more}
    if info.field_name not in source and is_non_null_type(info.return_type):
        return list(kind.values)[-1] if is_enum_type(kind) else BLANKS.get(kind.name, "")
    return value


def _root(github):
    def create(input):
        said = input["headRefName"], input["baseRefName"], input["title"], input["body"]
        return {"pullRequest": _pull(github, github.open(*said))}

    def request_reviews(input):
        github.request_reviews(input.get("userLogins") or input["userIds"])

    def merge(input):
        github.merge("me", input["mergeMethod"], input.get("expectedHeadOid"))

    return {
        "viewer": {"login": "me"},
        "repository": lambda **_: _repository(github),
        "user": lambda login: _user({"login": login}),
        "node": lambda id: _pull(github, github.pull()),
        "createPullRequest": create,
        "requestReviews": request_reviews,
        "requestReviewsByLogin": request_reviews,
        "mergePullRequest": merge,
    }


def _repository(github):
    def pulls(headRefName, states, **_):
        return [_pull(github, pull) for pull in github.pulls(headRefName, states)]

    return github.state["repository"] | {
        "id": "R",
        "name": "shop",
        "owner": {"__typename": "Organization", "login": "acme"},
        "viewerPermission": "WRITE",
        "pullRequest": lambda number: _pull(github, github.pull()),
        "pullRequests": pulls,
    }


def _pull(github, pull):
    checks = [_check(github, check) for check in github.state["checks"]]
    commit = {"oid": pull["headRefOid"], "statusCheckRollup": {"contexts": checks} if checks else None}
    remarks = {
        kind: [each | {"author": _user(each["author"])} for each in pull.get(kind, ())]
        for kind in ("reviews", "comments")
    }
    merger = _user(pull.get("mergedBy"))
    return pull | remarks | {"__typename": "PullRequest", "commits": [{"commit": commit}], "mergedBy": merger}


def _user(user):
    return user and user | {"__typename": "User", "id": user["login"]}


def _check(github, check):
    if not github.may_read(check):
        return model.Refusal(model.FORBIDDEN)
    if "context" in check:
        return check | {"__typename": "StatusContext"}
    return check | {
        "__typename": "CheckRun",
        "status": "COMPLETED" if check["conclusion"] else "QUEUED",
        "checkSuite": {"workflowRun": {"event": check["event"], "workflow": {"name": "CI"}}},
    }
