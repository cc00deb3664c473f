"""GitHub Issues, through `gh api`."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice, takewhile
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from featledger.git.gh import is_logged_out, run_gh
from featledger.model.config import TrackerSettings
from featledger.model.secrets import mask
from featledger.model.text import shorten
from featledger.trackers.github import read_issue
from featledger.trackers.github_text import code_span, inert, unlinked
from featledger.trackers.issue import GITHUB, MAX_ISSUES, Issue
from featledger.trackers.tracker import (
    PAGE,
    Code,
    Comment,
    Message,
    Point,
    Reply,
    Unreachable,
    mark_of,
    patiently,
)

_SECONDS = 120
_MOST_FOUND = 1000  # GitHub's limit for a search
_NEXT = re.compile(r'<([^>]+)>; rel="next"')


class GitHubIssues:
    def __init__(self, settings: TrackerSettings, cancel: Event) -> None:
        self._settings, self._cancel = settings, cancel
        *host, owner, name = settings.github.split("/")
        self._host = [f"--hostname={each}" for each in host]
        self._name = f"{owner}/{name}"
        self._path = f"repos/{self._name}"
        self._writers: dict[str, bool] = {}
        self.address = settings.github.lower()

    def matching(self) -> list[Issue]:
        records = list(islice(self._search() if self._settings.query else self._list(), MAX_ISSUES + 1))
        if len(records) > MAX_ISSUES:
            raise Unreachable(f"Over {MAX_ISSUES:,} issues match. Select fewer, as with a label.")
        if records and not any(map(self._is_here, records)):
            raise Unreachable(f"{self._name} has been renamed or moved. Give its new name in your config.")
        issues = (_issue(record) for record in records if self._is_here(record))
        return [issue for issue in issues if not issue.pull_request]

    def _list(self) -> Iterator[Any]:
        label, assignee = self._settings.label, self._settings.assignee
        chosen = {"labels": label, "assignee": self._login if assignee == "@me" else assignee}
        chosen = {name: value for name, value in chosen.items() if value}
        return self._pages(f"{self._path}/issues", state="open", sort="created", direction="asc", **chosen)

    def _search(self) -> Iterator[Any]:
        settings = self._settings
        terms = [f"repo:{self._name} is:issue is:open", settings.query]
        terms += [f'label:"{label.strip()}"' for label in settings.label.split(",") if label]
        terms += [f"assignee:{settings.assignee}"] if settings.assignee else []
        return self._pages("search/issues", q=" ".join(terms), sort="created", order="asc")

    def issue(self, id: str) -> Issue | None:
        reply = self._send("GET", f"{self._path}/issues/{id}")
        # gh follows the redirect of an issue that was transferred.
        if reply.status in (404, 410) or not self._is_here(record := _body(reply)):
            return None
        return _issue(record)

    def comments(self, issue: Issue) -> list[Comment]:
        return list(map(self._comment, self._pages(f"{self._path}/issues/{issue.id}/comments")))

    def _comment(self, record: dict[str, Any]) -> Comment:
        user = record["user"] or {}
        login, is_bot = user.get("login", ""), user.get("type") == "Bot"
        is_ours = login == self._login if self._login else is_bot
        return Comment(str(record["id"]), record.get("body") or "", "" if is_bot else login, login, is_ours)

    def may_write(self, issue: Issue, account: str) -> bool:
        if account not in self._writers:
            reply = self._send("GET", f"{self._path}/collaborators/{quote(account)}/permission")
            self._writers[account] = reply.status != 404 and _body(reply)["permission"] in ("admin", "write")
        return self._writers[account]

    def comment(self, issue: Issue, message: Message, replacing: Comment | None) -> None:
        path = f"comments/{replacing.id}" if replacing else f"{issue.id}/comments"
        method = "PATCH" if replacing else "POST"
        _body(self._send(method, f"{self._path}/issues/{path}", {"body": _markdown(message)}))

    def set_closed(self, issue: Issue, closed: bool) -> None:
        state, reason = ("closed", "completed") if closed else ("open", "reopened")
        _body(
            self._send("PATCH", f"{self._path}/issues/{issue.id}", {"state": state, "state_reason": reason})
        )

    def closings(self, issue: Issue) -> int:
        return sum(
            each["event"] == "closed" for each in self._pages(f"{self._path}/issues/{issue.id}/events")
        )

    def part(self, parent: Issue, mark: str) -> Issue | None:
        record = self._marked(self._pages(f"{self._path}/issues/{parent.id}/sub_issues"), mark)
        return _issue(record) if record else None

    def newest(self, parent: Issue) -> int:
        return next((record["number"] for record in self._newest_first()), 0)

    def _newest_first(self) -> Iterator[Any]:
        own = {"creator": self._login} if self._login else {}
        return self._pages(f"{self._path}/issues", state="all", sort="created", direction="desc", **own)

    def add_part(self, parent: Issue, title: str, message: Message, tried_at: int | None) -> Issue:
        issues, path = f"{self._path}/issues", f"{self._path}/issues/{parent.id}"
        record = None
        if tried_at is not None:
            since = takewhile(lambda each: each["number"] > tried_at, self._newest_first())
            record = self._marked(since, message.mark)
        if not record:
            fields = {"title": unlinked(title), "body": _markdown(message)}
            fields["parent_issue_id"] = _body(self._send("GET", path))["id"]
            record = _body(self._send("POST", issues, fields))
        if not record.get("parent_issue_url"):  # an older server ignores `parent_issue_id`
            _body(self._send("POST", f"{path}/sub_issues", {"sub_issue_id": record["id"]}))
        return _issue(record)

    def _marked(self, records: Iterator[Any], mark: str) -> Any:
        own = filter(self._is_here, records)
        return next((record for record in own if mark_of(record.get("body") or "") == mark), None)

    @cached_property
    def _login(self) -> str:
        """Empty for an app's token, as in Actions, which may not ask."""
        reply = self._send("GET", "user")
        return "" if reply.status == 403 else str(_body(reply)["login"])

    def _is_here(self, record: dict[str, Any]) -> bool:
        return str(record["repository_url"]).lower().endswith(f"/{self._path}".lower())

    def _pages(self, path: str, **values: str) -> Iterator[Any]:
        query = urlencode({**values, "per_page": PAGE})
        while query:
            reply = self._send("GET", f"{path}?{query}")
            page = _body(reply)
            if isinstance(page, dict) and page["total_count"] > _MOST_FOUND:
                raise Unreachable(f"GitHub gives only {_MOST_FOUND:,} results of a query. Narrow it.")
            yield from page["items"] if isinstance(page, dict) else page
            # Only its query is used, so that no answer can name another host.
            following = _NEXT.search(reply.headers.get("link", ""))
            query = urlsplit(following[1]).query if following else ""

    def _send(self, method: str, path: str, fields: object = None) -> Reply:
        return patiently(GITHUB, lambda: self._call(method, path, fields), self._cancel)

    def _call(self, method: str, path: str, fields: object) -> Reply:
        words = ["api", path, "--include", f"--method={method}", *self._host, *["--input=-"] * bool(fields)]
        try:
            # Outside the project, so that its remotes have no say in the host.
            done = run_gh(Path("/"), words, _SECONDS, json.dumps(fields) if fields else "")
        except FileNotFoundError as error:
            raise Unreachable("`gh`, the GitHub CLI, is not on PATH. Install it.") from error
        except subprocess.TimeoutExpired as error:
            raise Unreachable(f"GitHub did not answer in {_SECONDS} seconds.") from error
        if is_logged_out(done):
            raise Unreachable("`gh` is not logged in. Run `gh auth login`.")
        head, _, text = done.stdout.partition("\n\n")
        headers = {name.lower(): value for name, value in re.findall(r"^([\w-]+): (.*)", head, re.MULTILINE)}
        try:
            return Reply(int(head.split()[1]), headers, json.loads(text or "{}"))
        except (IndexError, ValueError) as error:
            reason = shorten(mask(done.stderr), 300).rstrip(".")
            raise Unreachable(f"`gh` got no usable answer: {reason}.") from error


def _issue(record: dict[str, Any]) -> Issue:
    return replace(read_issue(record, GITHUB), id=str(record["number"]), body=record.get("body") or "")


def _body(reply: Reply) -> Any:
    return reply.checked(GITHUB, reply.body.get("message", "") if isinstance(reply.body, dict) else "")


def _markdown(message: Message) -> str:
    blocks = []
    for kind, lines in groupby(message.lines, type):
        if kind is Point:
            blocks.append("\n".join(f"- {inert(line)}" for line in lines))
        else:
            blocks += map(code_span if kind is Code else inert, lines)
    return "\n\n".join([*blocks, f"<!-- {message.signature} -->"])
