"""The REST routes. A route takes the model, the request and its path's parts, and gives a `Reply`."""

import re
from collections import namedtuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from github_mock.model import NUMBER

Request = namedtuple("Request", "method url body", defaults=[None])
Reply = namedtuple("Reply", "status body headers", defaults=[{}])

ROUTES = []
NOT_FOUND = Reply(404, {"message": "Not Found"})
LINK = "https://github.invalid/"  # for the many addresses that an answer must have and nobody follows
TIME = "2026-01-01T00:00:00Z"


def route(method, pattern):
    def register(function):
        ROUTES.append((method, pattern, function))
        return function

    return register


def answer(github, request):
    for method, pattern, function in ROUTES:
        if method == request.method and (found := re.fullmatch(pattern, urlsplit(request.url).path)):
            return function(github, request, *found.groups())
    return NOT_FOUND


def query_of(request):
    return dict(parse_qsl(urlsplit(request.url).query))


def page(request, records):
    """The page that the request asks for, with a link to the next."""
    query = query_of(request)
    size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    following = urlsplit(request.url)._replace(query=urlencode(query | {"page": number + 1})).geturl()
    headers = {"Link": f'<{following}>; rel="next"'} if number * size < len(records) else {}
    return Reply(200, records[(number - 1) * size : number * size], headers)


def user(login):
    """None for a deleted account."""
    links = "avatar events followers following gists html organizations received_events repos starred"
    known = {"login": login, "id": 1, "node_id": login, "type": "User", "site_admin": False, "url": LINK}
    addresses = {f"{name}_url": LINK for name in [*links.split(), "subscriptions"]}
    return login and known | addresses | {"gravatar_id": ""}


@route("GET", f"/repos/acme/shop/pulls/{NUMBER}/comments")
def review_comments(github, request):
    usual = {
        **dict.fromkeys(("url", "html_url", "pull_request_url"), LINK),
        **dict.fromkeys(("diff_hunk", "commit_id", "original_commit_id"), ""),
        **dict.fromkeys(("created_at", "updated_at"), TIME),
        "pull_request_review_id": None,
        "author_association": "NONE",
        "_links": {name: {"href": LINK} for name in ("self", "html", "pull_request")},
    }
    comments = [
        usual | each | {"id": number, "node_id": f"I{number}", "user": user(each["user"])}
        for number, each in enumerate(github.state["inline"])
    ]
    return page(request, comments)


@route("GET", "/repos/acme/shop/collaborators/([^/]+)/permission")
def permission(github, request, login):
    role = "write" if login in github.state["writers"] else "read"
    return Reply(200, {"permission": role, "role_name": role, "user": None})


@route("GET", "/orgs/acme/teams/web/memberships/([^/]+)")
def membership(github, request, login):
    if login not in github.state["team"]:
        return Reply(404, None)
    return Reply(200, {"state": "active", "role": "member", "url": LINK})
