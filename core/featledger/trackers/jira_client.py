"""Jira Cloud, through version 3 of its REST API."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cached_property
from http.client import HTTPException
from itertools import islice
from threading import Event
from typing import Any
from urllib import request
from urllib.parse import urlencode

from featledger.model.config import TrackerSettings
from featledger.model.errors import ConfigError
from featledger.model.secrets import learn_variables
from featledger.trackers import adf
from featledger.trackers.issue import JIRA, MAX_ISSUES, Issue
from featledger.trackers.jira import GIVEN_UP
from featledger.trackers.tracker import (
    PAGE,
    Comment,
    Declined,
    Message,
    Reply,
    Unreachable,
    mark_of,
    patiently,
)

TOKEN_VARIABLE = "JIRA_API_TOKEN"

_SECONDS = 60
_LONGEST_GAP = 1000  # of keys in a row that are deleted or hidden from us
_FIELDS = ["summary", "description", "status", "issuetype"]
_NOT_BUILT = re.compile("|".join([*GIVEN_UP, r"won.?t", "cancel", "reject", "invalid", "obsolete"]), re.I)


class JiraCloud:
    def __init__(self, settings: TrackerSettings, cancel: Event) -> None:
        self._settings, self._cancel = settings, cancel
        self._done_statuses: dict[str, bool] = {}
        self.address = settings.jira.rstrip("/")
        if not (token := settings.token or os.environ.get(TOKEN_VARIABLE, "").strip()):
            raise ConfigError(
                f"Jira needs an API token. Set {TOKEN_VARIABLE}, or `token` in your own config."
            )
        self._basic = b64encode(f"{settings.email}:{token}".encode()).decode()
        learn_variables({TOKEN_VARIABLE: token, "JIRA_BASIC_TOKEN": self._basic})
        # With no handler for redirects, since one would take the token to another address.
        self._opener = request.OpenerDirector()
        proxies = [request.ProxyHandler()] if self.address.startswith("https:") else []
        for handler in (*proxies, request.HTTPHandler(), request.HTTPSHandler()):
            self._opener.add_handler(handler)

    def matching(self) -> list[Issue]:
        _ = self._account  # a search with a bad token is answered as a stranger's, with no issues
        settings = self._settings
        query = re.sub(r"(?i)\border\s+by\s[^\"']*$", "", settings.query).strip()
        terms = [f"({query})"] if query else []
        terms += [f"labels = {_quoted(label)}" for label in settings.label.split(",") if label]
        if who := settings.assignee:
            terms.append(f"assignee = {'currentUser()' if who == '@me' else _quoted(who)}")
        jql = " AND ".join([*terms, "statusCategory != Done"]) + " ORDER BY created ASC"
        issues = list(islice(self._search(jql), MAX_ISSUES + 1))
        if len(issues) > MAX_ISSUES:
            raise Unreachable(f"Over {MAX_ISSUES:,} issues match. Narrow the query.")
        return issues

    def _search(self, jql: str) -> Iterator[Issue]:
        asked = {"jql": jql, "fields": _FIELDS, "maxResults": PAGE}
        while True:
            page = self._ask("POST", "search/jql", asked)
            yield from map(self._issue, page.get("issues", ()))
            if page.get("isLast") or not page.get("nextPageToken"):
                return
            asked["nextPageToken"] = page["nextPageToken"]

    def issue(self, id: str) -> Issue | None:
        reply = self._send("GET", f"issue/{id}?fields={','.join(_FIELDS)}")
        return None if reply.status == 404 else self._issue(_body(reply))

    def _issue(self, record: dict[str, Any]) -> Issue:
        fields, key = record["fields"], record["key"]
        return Issue(
            JIRA,
            fields["summary"],
            key,
            self._link(key),
            closed=_category(fields["status"]) == "done",
            id=record["id"],
            body=adf.to_markdown(fields.get("description")),
            takes_parts=not fields["issuetype"].get("subtask"),
        )

    def comments(self, issue: Issue) -> list[Comment]:
        records = self._pages(f"issue/{issue.id}/comment", "comments", orderBy="created")
        return list(map(self._comment, records))

    def _comment(self, record: dict[str, Any]) -> Comment:
        author = record.get("author") or {}
        account, text = author.get("accountId", ""), adf.to_markdown(record.get("body"))
        person = "" if author.get("accountType") == "app" else account
        return Comment(record["id"], text, person, author.get("displayName", ""), account == self._account)

    def may_write(self, issue: Issue, account: str) -> bool:
        if account in (self._account, *self._settings.writers):
            return True
        query = urlencode({"permissions": "EDIT_ISSUES", "issueKey": issue.key, "accountId": account})
        reply = self._send("GET", f"user/permission/search?{query}")
        if reply.status in (401, 403):
            raise Declined(
                "Jira tells only a project's administrators who may edit. "
                f'If the account "{account}" may answer questions, add it to `writers` in your own config.'
            )
        return any(user.get("accountId") == account for user in _body(reply))

    def comment(self, issue: Issue, message: Message, replacing: Comment | None) -> None:
        path, fields = f"issue/{issue.id}/comment", {"body": adf.from_message(message)}
        self._ask(*(("PUT", f"{path}/{replacing.id}") if replacing else ("POST", path)), fields)

    def set_closed(self, issue: Issue, closed: bool) -> None:
        path = f"issue/{issue.id}/transitions"
        # "Won't do" is in the category Done too.
        ways = [
            way
            for category in (["done"] if closed else ["new", "indeterminate"])
            for way in self._ask("GET", path)["transitions"]
            if _category(way["to"]) == category
            and not _NOT_BUILT.search(f"{way['name']} {way['to']['name']}")
        ]
        if not ways:
            raise Declined(f"Its workflow has no step from here that {'closes' if closed else 'reopens'} it.")
        self._ask("POST", path, {"transition": {"id": ways[0]["id"]}})

    def closings(self, issue: Issue) -> int:
        changes = (
            each for log in self._pages(f"issue/{issue.id}/changelog", "values") for each in log["items"]
        )
        return sum(self._is_done(each["to"]) for each in changes if each.get("fieldId") == "status")

    def _is_done(self, status: str) -> bool:
        if status not in self._done_statuses:
            reply = self._send("GET", f"status/{status}")
            self._done_statuses[status] = reply.status != 404 and _category(_body(reply)) == "done"
        return self._done_statuses[status]

    def part(self, parent: Issue, mark: str) -> Issue | None:
        return _marked(self._parts(parent), mark)

    def _parts(self, parent: Issue) -> Iterator[Issue | None]:
        fields = self._ask("GET", f"issue/{parent.id}?fields=issuetype,subtasks")["fields"]
        if _level(fields["issuetype"]) > 0:  # an epic does not list its sub-issues
            return self._search(f"parent = {parent.id}")
        return (self.issue(each["id"]) for each in fields.get("subtasks", ()))

    def newest(self, parent: Issue) -> int:
        asked = {"jql": f"project = {_quoted(_project(parent))} ORDER BY key DESC", "fields": ["summary"]}
        found = self._ask("POST", "search/jql", asked | {"maxResults": 1}).get("issues", ())
        return max(int(key.rpartition("-")[2]) for key in (parent.key, *(each["key"] for each in found)))

    def _made_after(self, project: str, number: int) -> Iterator[Issue]:
        """Reads the issues by their keys, which count up. A search may lag behind for any length of time."""
        end = number + _LONGEST_GAP
        while number < end:
            keys = [f"{project}-{number + step}" for step in range(1, PAGE + 1)]
            page = self._ask("POST", "issue/bulkfetch", {"issueIdsOrKeys": keys, "fields": _FIELDS})
            if page.get("issueErrors"):
                raise Declined("Jira cannot say for now whether an interrupted sync made a sub-issue.")
            number += PAGE
            if records := page.get("issues"):
                end = number + _LONGEST_GAP
                yield from map(self._issue, records)

    def add_part(self, parent: Issue, title: str, message: Message, tried_at: int | None) -> Issue:
        since = () if tried_at is None else self._made_after(_project(parent), tried_at)
        return _marked(since, message.mark) or self._create_part(parent, title, message)

    def _create_part(self, parent: Issue, title: str, message: Message) -> Issue:
        above = self._ask("GET", f"issue/{parent.id}?fields=project,issuetype")["fields"]
        project = above["project"]["id"]
        kinds = self._pages(f"issue/createmeta/{project}/issuetypes", "issueTypes")
        below = [kind for kind in kinds if _level(kind) == _level(above["issuetype"]) - 1]
        if not below:
            raise Declined("Its project has no issue type for a sub-issue.")
        fields = {
            "project": {"id": project},
            "parent": {"id": parent.id},
            "issuetype": {"id": min(below, key=lambda kind: "task" not in kind["name"].lower())["id"]},
            "summary": title,
            "description": adf.from_message(message),
        }
        made = self._ask("POST", "issue", {"fields": fields})
        body = adf.to_markdown(adf.from_message(message))
        as_sent = Issue(JIRA, title, made["key"], self._link(made["key"]), id=made["id"], body=body)
        return self.issue(made["id"]) or as_sent  # a project may hide even our own issue from us

    def _link(self, key: str) -> str:
        return f"{self.address}/browse/{key}"

    @cached_property
    def _account(self) -> str:
        return str(self._ask("GET", "myself")["accountId"])

    def _pages(self, path: str, name: str, **values: str) -> Iterator[Any]:
        start = 0
        while True:
            page = self._ask("GET", f"{path}?{urlencode({**values, 'startAt': start, 'maxResults': PAGE})}")
            yield from (records := page.get(name, ()))
            start += len(records)
            if not records or start >= page.get("total", 0):
                return

    def _ask(self, method: str, path: str, fields: object = None) -> Any:
        return _body(self._send(method, path, fields))

    def _send(self, method: str, path: str, fields: object = None) -> Reply:
        return patiently(JIRA, lambda: self._call(method, path, fields), self._cancel)

    def _call(self, method: str, path: str, fields: object) -> Reply:
        headers = dict.fromkeys(("Accept", "Content-Type"), "application/json")
        headers["Authorization"] = f"Basic {self._basic}"
        data = json.dumps(fields).encode() if fields else None
        sent = request.Request(f"{self.address}/rest/api/3/{path}", data, headers, method=method)
        try:
            with self._opener.open(sent, timeout=_SECONDS) as answer:
                text = answer.read()
        except (OSError, HTTPException) as error:
            raise Unreachable(
                f"Could not reach {self.address}: {getattr(error, 'reason', error)}."
            ) from error
        try:
            body = json.loads(text or b"{}")
        except ValueError as error:
            if answer.status < 300:
                raise Unreachable(f"{self.address} does not answer as Jira Cloud does.") from error
            body = {}
        return Reply(answer.status, {name.lower(): value for name, value in answer.headers.items()}, body)


def _body(reply: Reply) -> Any:
    said = reply.body if isinstance(reply.body, dict) else {}
    reasons = [*said.get("errorMessages", ()), *said.get("errors", {}).values()]
    usual = "look at the address, `email` and the API token" if reply.status <= 401 else "it gave no reason"
    return reply.checked(JIRA, " ".join(reasons) or usual)


def _marked(issues: Iterable[Issue | None], mark: str) -> Issue | None:
    return next((each for each in issues if each and mark_of(each.body) == mark), None)


def _project(issue: Issue) -> str:
    return issue.key.rpartition("-")[0]


def _category(status: dict[str, Any]) -> str:
    return str(status["statusCategory"]["key"])


def _level(kind: dict[str, Any]) -> int:
    return -1 if kind.get("subtask") else int(kind.get("hierarchyLevel", 0))


def _quoted(value: str) -> str:
    return json.dumps(value.strip(), ensure_ascii=False)
