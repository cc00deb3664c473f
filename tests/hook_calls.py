"""Calling a hook in this process, as each agent would."""

import json

from featledger.agents.hooks.dispatch import Call
from featledger.store.activity import read_activity


def payload(cwd, event, tool=None, session="one", **given):
    named = {"hook_event_name": event, "session_id": session, "cwd": str(cwd)}
    return named | ({"tool_name": tool, "tool_input": given} if tool else {})


def answer(event, host="claude", **options):
    return Call(host, **options).answer(lambda: json.dumps(event))


def wrote(repo, name, content="x\n", **options):
    path = repo.write(name, content)
    return answer(payload(repo.root, "PostToolUse", "Write", file_path=str(path), content=content), **options)


def logged(repo, kind):
    return [each.text for each in read_activity(repo.open().activity_log) if each.kind == kind]
