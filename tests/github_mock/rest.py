"""The REST routes. A route takes the model, the request and its path's parts, and gives a `Reply`."""

import re
from collections import namedtuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import tracker_model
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
    if seconds := tracker_model.receive(github.state, request.url, request.method != "GET"):
        return Reply(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": seconds})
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


ISSUES = "/repos/acme/shop/issues"


def _issue(github, issue):
    links = dict.fromkeys(("url", "comments_url", "events_url", "labels_url"), LINK)
    return links | {
        **dict.fromkeys(("assignee", "closed_at", "milestone")),
        **dict.fromkeys(("created_at", "updated_at"), TIME),
        **(
            {"pull_request": dict.fromkeys(("diff_url", "html_url", "patch_url", "url"))}
            if issue["pull"]
            else {}
        ),
        "id": 1000 + issue["number"],
        "node_id": "I",
        "number": issue["number"],
        "html_url": f"{github.state['repository']['url']}/issues/{issue['number']}",
        "repository_url": f"{LINK}repos/acme/shop",
        "parent_issue_url": issue["parent"] and LINK,
        "title": issue["title"],
        "body": issue["body"],
        "state": "closed" if issue["closed"] else "open",
        "labels": [{"name": name} for name in issue["labels"]],
        "comments": len(issue["comments"]),
        "locked": issue["locked"],
        "user": user(issue["author"]),
        "author_association": "NONE",
    }


def _comment(comment):
    fields = dict.fromkeys(("url", "html_url", "issue_url"), LINK) | {"created_at": TIME, "updated_at": TIME}
    return fields | {
        "id": comment["id"],
        "node_id": "C",
        "body": comment["body"],
        "user": user(comment["author"]),
    }


def issue_route(method, rest=""):
    """A route below one issue, which it is given."""

    def register(function):
        @route(method, rf"{ISSUES}/(\d+){rest}")
        def found(github, request, number):
            issue = tracker_model.find(github.state, number)
            return (
                function(github, request, issue)
                if issue
                else Reply(410, {"message": "This issue was deleted"})
            )

    return register


@route("GET", "/user")
def me(github, request):
    unset = dict.fromkeys(("bio", "blog", "company", "email", "hireable", "location", "name"))
    counts = dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0)
    dates = {"created_at": TIME, "updated_at": TIME, "user_view_type": "public"}
    return Reply(200, user(tracker_model.ME) | unset | counts | dates)


@route("GET", ISSUES)
def issues(github, request):
    query = query_of(request)
    found = [
        issue
        for issue in tracker_model.select(github.state, query.get("labels"), query.get("state") == "all")
        if query.get("creator") in (None, issue["author"])
        and query.get("assignee") in (None, issue["assignee"])
    ]
    return page(
        request, [_issue(github, each) for each in found[:: 1 if query.get("direction") == "asc" else -1]]
    )


@route("GET", "/search/issues")
def search(github, request):
    words = [word for word in query_of(request)["q"].split() if ":" not in word]
    found = [
        each for each in tracker_model.select(github.state) if all(word in each["title"] for word in words)
    ]
    reply = page(request, [_issue(github, each) | {"score": 1} for each in found])
    totals = {"total_count": len(found), "incomplete_results": False, "search_type": "lexical"}
    return reply._replace(body=totals | {"items": reply.body})


@route("POST", ISSUES)
def create_issue(github, request):
    fields = request.body
    parent = None if github.state["old_server"] else fields["parent_issue_id"] - 1000
    made = tracker_model.add(
        github.state, fields["title"], fields["body"], parent=parent, author=tracker_model.ME
    )
    return Reply(201, _issue(github, made))


@issue_route("GET")
def one_issue(github, request, issue):
    return Reply(200, _issue(github, issue))


@issue_route("PATCH")
def update_issue(github, request, issue):
    tracker_model.set_closed(issue, request.body["state"] == "closed")
    return Reply(200, _issue(github, issue))


@issue_route("GET", "/events")
def events(github, request, issue):
    usual = {"id": 1, "node_id": "E", "url": LINK, "actor": user("ada"), "created_at": TIME}
    usual |= dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app"))
    usual["label"] = {"name": "agent", "color": "ffffff"}
    kinds = ["labeled", *("closed" if closed else "reopened" for closed in issue["moves"])]
    return page(request, [usual | {"event": kind} for kind in kinds])


@issue_route("GET", "/sub_issues")
def sub_issues(github, request, issue):
    return page(request, [_issue(github, each) for each in tracker_model.parts(github.state, issue)])


@issue_route("POST", "/sub_issues")
def add_sub_issue(github, request, issue):
    tracker_model.find(github.state, request.body["sub_issue_id"] - 1000)["parent"] = issue["number"]
    return Reply(201, _issue(github, issue))


@issue_route("GET", "/comments")
def comments(github, request, issue):
    return page(request, list(map(_comment, issue["comments"])))


@issue_route("POST", "/comments")
def add_comment(github, request, issue):
    if issue["locked"]:
        return Reply(403, {"message": "Unable to create comment because issue is locked."})
    return Reply(201, _comment(tracker_model.comment(github.state, issue, request.body["body"])))


@route("PATCH", rf"{ISSUES}/comments/(\d+)")
def update_comment(github, request, id):
    return Reply(200, _comment(tracker_model.edit_comment(github.state, id, request.body["body"])))
