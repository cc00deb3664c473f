"""How each client can end, and how that must be read. The real runs and their replay share it."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from clients.mock_model import Refusal
from clients.recordings import PROJECT, UUID
from featledger.model.jobs import Ending

FOLDER = Path(__file__).with_name("streams")
RESETS_AT = 4_102_488_000  # noon on the first day of 2100, UTC
TALK = "You've hit your usage limit. Try again in 5 minutes."
FAILING = "echo 'API Error: 429 rate limit'; exit 3"

RATE = Refusal(429, "rate_limit_error", "This request would exceed your account's rate limit.")
PLAN = Refusal(429, "usage_limit_reached", "The usage limit has been reached", {"resets_at": RESETS_AT})
CREDITS = PLAN._replace(headers={"x-codex-rate-limit-reached-type": "workspace_owner_credits_depleted"})
CAP = PLAN._replace(headers={"x-codex-rate-limit-reached-type": "workspace_member_usage_limit_reached"})
KEY = Refusal(401, "authentication_error", "invalid x-api-key")
BAD = Refusal(400, "invalid_request_error", "The request is malformed.")


class Story(NamedTuple):
    client: str
    name: str
    ending: Ending
    exit_code: int
    problem: str = ""
    refusal: Refusal | None = None  # with none, the model writes a file, runs FAILING and says TALK
    arguments: str = ""

    @property
    def path(self):
        return FOLDER / f"{self.client}-{self.name}.jsonl"

    def check(self, reply, feed):
        assert (reply.ending, reply.exit_code) == (self.ending, self.exit_code), (reply, feed)
        assert self.problem in reply.problem
        if self.refusal is PLAN:
            assert abs(reply.resets_at - RESETS_AT) < 86400  # Codex words it in local time
        if self.ending is Ending.EXITED:
            told = [event for event in feed if event[0] != "printed"]
            assert [kind for kind, _ in told] == ["wrote", "ran", "error", "said"], feed
            assert (told[0][1], told[1][1], reply.message) == ("greet.py", FAILING, TALK)
            assert "429" in told[2][1]
            assert reply.tokens == 330
            assert (reply.cost is not None) == (self.client == "claude")


STORIES = [
    Story("claude", "work", Ending.EXITED, 0),
    Story("claude", "429", Ending.LIMITED, 1, "429", RATE),
    Story("claude", "401", Ending.CANNOT_RUN, 1, "", KEY),
    Story("claude", "400", Ending.FAILED, 1, "malformed", BAD),
    Story("claude", "max_turns", Ending.FAILED, 1, "turns", arguments="--max-turns 1"),
    Story("claude", "max_budget", Ending.FAILED, 1, "budget", arguments="--max-budget-usd 0.00001"),
    Story(
        "claude", "refused", Ending.CANNOT_RUN, 0, "allowed to write", arguments="--permission-mode manual"
    ),
    Story("pi", "work", Ending.EXITED, 0),
    Story("pi", "429", Ending.LIMITED, 0, "rate limit", RATE),
    Story("pi", "401", Ending.CANNOT_RUN, 0, "x-api-key", KEY),
    Story("pi", "400", Ending.FAILED, 0, "malformed", BAD),
    Story("codex", "work", Ending.EXITED, 0),
    Story("codex", "429", Ending.LIMITED, 1, "429", RATE),
    Story("codex", "plan", Ending.LIMITED, 1, "usage limit", PLAN),
    Story("codex", "credits", Ending.CANNOT_RUN, 1, "out of credits", CREDITS),
    Story("codex", "cap", Ending.CANNOT_RUN, 1, "spend cap", CAP),
    Story("codex", "401", Ending.CANNOT_RUN, 1, "401", KEY),
    Story("codex", "400", Ending.FAILED, 1, "malformed", BAD),
]
stories = {f"{story.client}-{story.name}": story for story in STORIES}


def record(story, log, root):
    """The events alone, without the client's own prompts, its inventory and this machine's paths."""
    text = UUID.sub("<id>", log.read_text().replace(str(root), PROJECT).replace(str(root.parent), "<tmp>"))
    events = [
        json.loads(line)
        for line in re.sub(r"127\.0\.0\.1:\d+", "<mock>", text).split("\n")
        if line[:1] == "{"
    ]
    FOLDER.mkdir(exist_ok=True)
    story.path.write_text("".join(f"{json.dumps(_trimmed(each))}\n" for each in events if _is_kept(each)))


def _is_kept(event):
    if event["type"] == "message_end":
        return event["message"]["role"] == "assistant"
    return event["type"] not in ("message_start", "message_update", "tool_execution_update", "turn_end")


def _trimmed(event):
    if event.get("subtype") == "init":
        return {key: event[key] for key in ("type", "subtype", "cwd", "permissionMode")}
    return {key: value for key, value in event.items() if key != "messages"}
