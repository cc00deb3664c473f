"""A stand-in for `gh`, which answers from the model with no server."""

import json
import os
import sys
from pathlib import Path

from github_mock import model, rest

SWITCHES = ("--include", "--paginate", "--merge", "--rebase", "--squash")
PASSED = {"SUCCESS": "pass", "SKIPPED": "skipping", "NEUTRAL": "skipping"}
FAILED = ("ERROR", "FAILURE", "TIMED_OUT", "ACTION_REQUIRED")


class Printed(str):
    """An answer that is not to be turned into JSON."""


def parse(words):
    words, operands, flags = iter(words), [], {}
    for word in words:
        name, joined, value = word.partition("=")
        if not word.startswith("-"):
            operands.append(word)
        else:
            value = "" if word in SWITCHES else value if joined else next(words)
            flags[name] = f"{flags[name]},{value}" if name in flags else value
    return operands, flags


def pick(record, flags):
    return {field: record[field] for field in flags["--json"].split(",")}


def repo_view(github, flags, address=None):
    return pick(github.state["repository"], flags)


def pr_list(github, flags):
    states = {"open": ["OPEN"], "all": ["OPEN", "CLOSED", "MERGED"]}[flags.get("--state", "open")]
    return [pick(pull, flags) for pull in github.pulls(flags["--head"], states)]


def pr_create(github, flags):
    print(github.open(flags["--head"], flags["--base"], flags["--title"], sys.stdin.read())["url"])
    github.request_reviews(filter(None, flags.get("--reviewer", "").split(",")))


def pr_view(github, flags, address):
    pull = github.pull()
    assert address == pull["url"]
    return pick(pull, flags)


def pr_checks(github, flags, address):
    checks = sorted(github.state["checks"], key=lambda check: check.get("startedAt") or "")
    if not checks:
        sys.exit(f"no checks reported on the '{github.pull()['headRefName']}' branch")
    if not all(map(github.may_read, checks)):
        raise model.Refusal(model.FORBIDDEN)
    latest = {
        (check.get("name") or check["context"], check.get("event")): check.get("state") or check["conclusion"]
        for check in checks
    }
    for (name, _), state in latest.items():
        verdict = "fail" if state in (*FAILED, "CANCELLED") else PASSED.get(state, "pending")
        print(name, verdict, "0", "", "", sep="\t")
    states = set(latest.values())
    sys.exit(1 if states & {*FAILED} else 8 if states - {*PASSED, "CANCELLED"} else 0)


def pr_merge(github, flags, address):
    (method,) = (method for method in model.METHODS if f"--{method.lower()}" in flags)
    github.merge("me", method, flags.get("--match-head-commit"))


def api(github, flags, path):
    body = json.load(sys.stdin) if "--input" in flags else None
    reply = rest.answer(github, rest.Request(flags.get("--method", "GET"), f"/{path}", body))
    if "--include" in flags:
        head = [
            f"HTTP/2.0 {reply.status} Status",
            *(f"{name}: {value}" for name, value in reply.headers.items()),
        ]
        return Printed("\r\n".join([*head, "", json.dumps(reply.body)]))
    if reply.status >= 400:
        sys.exit(f"gh: HTTP {reply.status}")
    if "--paginate" in flags and (link := reply.headers.get("Link")):
        return reply.body + api(github, flags, link[2 : link.index(">")])
    return reply.body


def main(file, *words):
    if words == ("--version",):
        print("gh version 2.32.0 (2023-07-11)")
        return
    if not os.environ["GH_TOKEN"]:
        print("To get started with GitHub CLI, please run:  gh auth login", file=sys.stderr)
        sys.exit(4)
    operands, flags = parse(words)
    length = 1 if operands[0] == "api" else 2
    with model.changing(Path(file)) as github:
        if trouble := github.state["trouble"]:
            sys.exit("HTTP {}: {}".format(*trouble))
        try:
            answer = globals()["_".join(operands[:length])](github, flags, *operands[length:])
        except model.Refusal as refusal:
            sys.exit(f"GraphQL: {refusal}")
    if answer is not None:
        print(answer if isinstance(answer, Printed) else json.dumps(answer))
