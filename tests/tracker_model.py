"""The issues that the mocks of GitHub and Jira hold, and the mishaps that they can stage."""

import os
import signal
import time
from pathlib import Path

ME = "me"


def empty():
    return {
        "issues": [],
        "writers": [],
        "comment_count": 0,
        "log": [],  # each request's address, whether it writes, and when it came
        "limited": [],  # for each of these texts, one request whose address holds it is told to wait
        "kill": None,  # {"after": so many writes, "pid_file": of the test's own child}
        "old_server": False,  # GitHub ignores `parent_issue_id`
        "is_admin": True,  # Jira tells us others' permissions
        "index": None,  # the issues as Jira's search still sees them, if it lags
        "hides_new": False,  # Jira hides the issues that we make from us
        "moved_to": None,  # Jira redirects every request
    }


def receive(state, address, writes):
    """Logs a request, and gives the seconds that it must wait. A kill loses the reply, not the write."""
    limit = next((text for text in state["limited"] if text in address), None)
    state["log"].append([address, writes and not limit, time.time()])
    if limit:
        state["limited"].remove(limit)
        return 1
    if writes and (kill := state["kill"]):
        kill["after"] -= 1
        if not kill["after"]:
            state["kill"] = None
            os.kill(int(Path(kill["pid_file"]).read_text()), signal.SIGKILL)
    return None


def add(state, title, body=None, **fields):
    issue = {"number": len(state["issues"]) + 1, "title": title, "body": body, "comments": [], "labels": []}
    issue["moves"] = []  # True for each closing, False for each reopening
    issue |= dict.fromkeys(("closed", "deleted", "locked", "pull", "epic"), False)
    state["issues"].append(issue | {"parent": None, "assignee": None, "author": "ada"} | fields)
    return state["issues"][-1]


def find(state, number):
    issue = state["issues"][int(number) - 1]
    return None if issue["deleted"] else issue


def set_closed(issue, closed):
    issue["moves"] += [closed] * (closed != issue["closed"])
    issue["closed"] = closed


def select(state, label=None, closed_too=False):
    found = (each for each in state["issues"] if not each["deleted"] and (closed_too or not each["closed"]))
    return [issue for issue in found if label in (None, *issue["labels"])]


def parts(state, issue):
    return [each for each in select(state, closed_too=True) if each["parent"] == issue["number"]]


def comment(state, issue, body, author=ME):
    state["comment_count"] += 1
    issue["comments"].append({"id": state["comment_count"], "body": body, "author": author})
    return issue["comments"][-1]


def edit_comment(state, id, body):
    (found,) = (each for issue in state["issues"] for each in issue["comments"] if each["id"] == int(id))
    assert found["author"] == ME
    found["body"] = body
    return found
