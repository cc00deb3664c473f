"""A fake Jira Cloud on loopback, with the project SHOP.

Its paths and fields follow jira.js 6.2.0, a client that mirrors Atlassian's description of the API.
A request that it does not know, or that has a field which the API lacks, fails the test.
"""

import json
import re
import traceback
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import tracker_model as model
from github_mock.model import changing

EMAIL, TOKEN = "me@example.com", "made-up-jira-token"

_BASIC = "Basic " + b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
_PAGE = 70  # a page may be shorter than asked for
_TASK = {"id": "1", "name": "Task", "subtask": False, "hierarchyLevel": 0}
_EPIC = {"id": "3", "name": "Epic", "subtask": False, "hierarchyLevel": 1}
_SUBTASK = {"id": "2", "name": "Subtask", "subtask": True, "hierarchyLevel": -1}
_STEPS = {"11": ("Won't Do", "done"), "21": ("Done", "done"), "31": ("To Do", "new")}
_INSIDE = {"doc": "paragraph bulletList codeBlock", "bulletList": "listItem", "listItem": "paragraph"}


@contextmanager
def serving(file):
    """Serves the issues in this file, and gives the site's address."""
    file.write_text(json.dumps(model.empty()))
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.file, faults = file, []
        server.handle_error = lambda *_: faults.append(traceback.format_exc())
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    assert not [fault for fault in faults if "BrokenPipe" not in fault and "ConnectionReset" not in fault]


def _document(body):
    """What a test wrote as text becomes paragraphs and lists."""
    if not isinstance(body, str):
        return body
    blocks = []
    for line in filter(None, body.splitlines()):
        block = {"type": "paragraph", "content": [{"type": "text", "text": line.removeprefix("- ")}]}
        if not line.startswith("- "):
            blocks.append(block)
            continue
        if not blocks or blocks[-1]["type"] != "bulletList":
            blocks.append({"type": "bulletList", "content": []})
        blocks[-1]["content"].append({"type": "listItem", "content": [block]})
    return {"type": "doc", "version": 1, "content": blocks}


def _checked(node):
    """A valid document with nothing in it that could notify anyone."""
    assert node["content"] and (node["type"] != "doc" or node["version"] == 1)
    for inner in node["content"]:
        assert inner["type"] in _INSIDE.get(node["type"], "text").split()
        assert (inner["text"] and "marks" not in inner) if inner["type"] == "text" else _checked(inner)
    return node


def _status(name, category):
    return {"name": name, "statusCategory": {"key": category}}


def _kind(state, issue):
    if issue["parent"]:
        return _TASK if model.find(state, issue["parent"])["epic"] else _SUBTASK
    return _EPIC if issue["epic"] else _TASK


def _issue(state, issue, names):
    """Only the id comes back unless fields are asked for."""
    named = {"id": str(10_000 + issue["number"]), "key": f"SHOP-{issue['number']}"}
    fields = {
        "summary": issue["title"],
        "description": _document(issue["body"]),
        "status": _status(*_STEPS["21" if issue["closed"] else "31"]),
        "issuetype": _kind(state, issue),
        "project": {"id": "7", "key": "SHOP"},
    }
    if "subtasks" in names:
        fields["subtasks"] = [
            _issue(state, each, ()) for each in model.parts(state, issue) if not issue["epic"]
        ]
    return named | {"fields": {name: fields[name] for name in names}} if names else {"id": named["id"]}


def _comment(comment):
    author = {"accountId": comment["author"], "displayName": comment["author"], "accountType": "atlassian"}
    return {"id": str(comment["id"]), "author": author, "body": _document(comment["body"])}


def _search(state, jql, fields=(), maxResults=50, nextPageToken="at-0"):
    state = state | {"issues": state["index"] or state["issues"]}
    if parent := re.fullmatch(r"parent = (\d+)", jql):
        found = model.parts(state, model.find(state, int(parent[1]) - 10_000))
    elif jql == 'project = "SHOP" ORDER BY key DESC':
        found = model.select(state, closed_too=True)[::-1]
    else:
        label = re.search(r'labels = "(\w+)"', jql)
        assert "statusCategory != Done" in jql and jql.count("ORDER BY") == 1
        found = model.select(state, label and label[1])
    start = int(nextPageToken.removeprefix("at-"))
    end = start + min(maxResults, _PAGE)
    page = {"issues": [_issue(state, each, fields) for each in found[start:end]], "isLast": end >= len(found)}
    return page if page["isLast"] else page | {"nextPageToken": f"at-{end}"}


def _bulk_fetch(state, issueIdsOrKeys, fields):
    assert len(issueIdsOrKeys) <= 100
    found = [
        each for each in model.select(state, closed_too=True) if f"SHOP-{each['number']}" in issueIdsOrKeys
    ]
    return {"issues": [_issue(state, each, fields) for each in found], "issueErrors": []}


def _create(state, project, parent, issuetype, summary, description):
    made = model.add(
        state, summary, _checked(description), parent=int(parent["id"]) - 10_000, author=model.ME
    )
    made["deleted"] = state["hides_new"]
    assert (project, issuetype) == ({"id": "7"}, {"id": _kind(state, made)["id"]}) and len(summary) <= 255
    return {"id": str(10_000 + made["number"]), "key": f"SHOP-{made['number']}", "self": ""}


def _answer(state, method, path, query, body):
    match method, path.removeprefix("/rest/api/3/").split("/"):
        case "GET", ["myself"]:
            return 200, {"accountId": model.ME}
        case "POST", ["search", "jql"]:
            return 200, _search(state, **body)
        case "POST", ["issue", "bulkfetch"]:
            return 200, _bulk_fetch(state, **body)
        case "GET", ["status", id]:
            return (200, _status(*_STEPS[id])) if id in _STEPS else (404, None)
        case "GET", ["user", "permission", "search"]:
            assert query["permissions"] == "EDIT_ISSUES" and query["issueKey"].startswith("SHOP-")
            users = [{"accountId": each} for each in state["writers"] if each == query["accountId"]]
            return (200, users) if state["is_admin"] else (403, {})
        case "GET", ["issue", "createmeta", "7", "issuetypes"]:
            return 200, {"issueTypes": [_EPIC, _TASK, _SUBTASK], "startAt": 0, "total": 3}
        case "POST", ["issue"] if model.find(state, int(body["fields"]["parent"]["id"]) - 10_000)["locked"]:
            return 400, {"errorMessages": [], "errors": {"parent": "This issue is locked."}}
        case "POST", ["issue"]:
            return 201, _create(state, **body["fields"])
        case _, ["issue", id, *rest]:
            if issue := model.find(state, int(id) - 10_000 if id.isdecimal() else id.removeprefix("SHOP-")):
                return _about(state, issue, method, rest, query, body)
            return 404, {"errorMessages": ["No such issue, or no permission to see it."], "errors": {}}
    raise AssertionError(f"{method} {path} is not in the API.")


def _about(state, issue, method, rest, query, body):
    match method, rest:
        case "GET", []:
            return 200, _issue(state, issue, query["fields"].split(","))
        case "GET", ["comment"]:
            start, comments = int(query["startAt"]), list(map(_comment, issue["comments"]))
            return 200, {
                "comments": comments[start : start + _PAGE],
                "startAt": start,
                "total": len(comments),
            }
        case "POST", ["comment"] if issue["locked"]:
            return 400, {"errorMessages": ["This issue is locked."], "errors": {}}
        case "POST", ["comment"]:
            return 201, _comment(model.comment(state, issue, _checked(body["body"])))
        case "PUT", ["comment", id]:
            return 200, _comment(model.edit_comment(state, id, _checked(body["body"])))
        case "GET", ["changelog"]:
            statuses = ["41", *("21" if closed else "31" for closed in issue["moves"])]  # 41 is no more
            logs = [{"items": [{"field": "Link"}, {"fieldId": "status", "to": id}]} for id in statuses]
            return 200, {"values": logs[int(query["startAt"]) :][:_PAGE], "total": len(logs)}
        case "GET", ["transitions"]:
            ways = [{"id": id, "name": to[0], "to": _status(*to)} for id, to in _STEPS.items()]
            return 200, {"transitions": ways}
        case "POST", ["transitions"]:
            model.set_closed(issue, {"21": True, "31": False}[body["transition"]["id"]])
            return 204, None
    raise AssertionError(f"{method} {rest} is not in the API.")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        address, headers = urlsplit(self.path), {}
        with changing(self.server.file) as held:
            state, writes = (
                held.state,
                self.command != "GET" and not re.search("/search/|/bulkfetch", self.path),
            )
            if seconds := model.receive(state, self.path, writes):
                status, body, headers = 429, None, {"Retry-After": seconds}
            elif state["moved_to"]:
                status, body, headers = 302, None, {"Location": state["moved_to"]}
            elif self.headers["Authorization"] != _BASIC:
                status, body = (
                    (200, {"issues": [], "isLast": True}) if "/search/" in self.path else (401, None)
                )
            else:
                status, body = _answer(
                    state, self.command, address.path, dict(parse_qsl(address.query)), sent
                )
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (
            headers | {"Content-Type": "application/json", "Content-Length": len(data)}
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PUT = do_GET

    def log_message(self, *arguments):
        pass
