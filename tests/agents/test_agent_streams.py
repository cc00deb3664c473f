"""Reading agents' output: the real clients' recorded streams, and what a mock cannot provoke."""

import json
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path

import pytest

from clients import endings
from clients.recordings import PROJECT
from featledger.agents.clients.failures import reset_time
from featledger.agents.clients.stream import LINE_BYTES, Stream
from featledger.model.jobs import Ending

RESULT = {"type": "result", "subtype": "success", "is_error": False, "result": "Done.", "total_cost_usd": 0.5}
NOW = datetime(2026, 12, 26, 22, 0, tzinfo=UTC).timestamp()


def read(*lines, exit_code=0, chunk=65536):
    feed = []
    stream = Stream(lambda *event: feed.append(event), Path(PROJECT))
    data = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines).encode()
    for start in range(0, len(data), chunk):
        stream.feed(data[start : start + chunk])
    return stream.close(exit_code), feed


def assistant(*blocks):
    return {"type": "assistant", "message": {"content": list(blocks)}}


def limit_event(status, **more):
    return {"type": "rate_limit_event", "rate_limit_info": {"status": status, "resetsAt": 1800000000, **more}}


@pytest.mark.parametrize("story", endings.STORIES, ids=endings.stories)
def test_a_recorded_stream_is_read_rightly(story):
    story.check(*read("a wrapper's banner", story.path.read_text(), exit_code=story.exit_code, chunk=37))


@pytest.mark.parametrize("junk", [None, [7], float("nan")])
def test_a_field_of_another_type_breaks_nothing(junk):
    def variants(value):
        for key, inner in value.items() if isinstance(value, dict) else ():
            yield from (value | {key: other} for other in (junk, *variants(inner)))
        if isinstance(value, list) and value:
            yield from ([other] for other in (junk, *variants(value[0])))

    for name in ("claude-work", "claude-refused", "pi-work", "codex-work"):
        events = list(map(json.loads, endings.stories[name].path.read_text().splitlines()))
        reply, _ = read(*events, *(other for event in events for other in variants(event)))
        assert reply.cost is None or reply.cost >= 0


def test_the_feed_says_what_and_why():
    calls = [
        ("Bash", {"command": "pytest\n  -q", "description": "Run the tests"}),
        ("Read", {"file_path": f"{PROJECT}/a.py"}),
        ("Grep", {"pattern": "def greet"}),
        ("mcp__featledger__verify", {"id": "F1"}),
        ("WebSearch", {"query": "tz\x1b[2J"}),
    ]
    blocks = ({"type": "tool_use", "name": name, "input": fields} for name, fields in calls)
    assert read(assistant({"type": "thinking", "thinking": "Tests\nfirst."}, *blocks), RESULT)[1] == [
        ("thought", "Tests first."),
        ("ran", "pytest -q # Run the tests"),
        ("read", "a.py"),
        ("read", "def greet in ."),
        ("called", "verify F1"),
        ("used", "WebSearch tz\ufffd[2J"),
    ]


def test_a_rejected_window_gives_its_reset():
    failure = RESULT | {"is_error": True, "result": "Some new wording"}
    reply, _ = read(limit_event("rejected"), failure, exit_code=1)
    assert (reply.ending, reply.resets_at, reply.cost) == (Ending.LIMITED, 1800000000, 0.5)


@pytest.mark.parametrize(
    "event", [limit_event("allowed_warning"), limit_event("rejected", isUsingOverage=True)]
)
def test_a_window_that_lets_it_work_is_no_limit(event):
    assert read(event, RESULT | {"is_error": True}, exit_code=1)[0].ending is Ending.FAILED


def test_a_limit_that_it_got_over_is_none():
    assert read(limit_event("rejected"), RESULT)[0].ending is Ending.EXITED
    pi = [endings.stories[name].path.read_text() for name in ("pi-429", "pi-work")]
    assert read(*pi)[0].ending is Ending.EXITED


def test_a_stream_that_breaks_off_has_failed():
    assert read(assistant({"type": "text", "text": endings.TALK}))[0].ending is Ending.FAILED


@pytest.mark.parametrize(
    ("message", "moment"),
    [
        ("Claude AI usage limit reached|1798329600", "2026-12-27 00:00"),
        ("You've hit your limit · resets 3am (Europe/Berlin)", "2026-12-27 02:00"),
        ("You\u2019ve hit your session limit · resets 1:30am (Asia/Dhaka)", "2026-12-27 19:30"),
        ("5-hour limit reached ∙ resets 12am (UTC)", "2026-12-27 00:00"),
        ("5-hour limit reached ∙ resets 9:58pm (UTC)", "2026-12-26 21:58"),
        ("Weekly limit reached · resets Jan 2, 10am (Asia/Seoul) · /upgrade", "2027-01-02 01:00"),
        ("Claude usage limit reached. Your limit will reset at 1pm (Etc/GMT+5).", "2026-12-27 18:00"),
        ("■ You've hit your usage limit. Try again in 2 days 17 hours 14 minutes.", "2026-12-29 15:14"),
        ("You have hit your ChatGPT usage limit (plus plan). Try again in ~90 min.", "2026-12-26 23:30"),
        ("You've hit your limit · resets 3am (Mars/Olympus)", None),
        ("You've hit your usage limit. Try again at 10 de jul. de 2026, 11:52.", None),
    ],
)
def test_the_clients_plain_messages(message, moment):
    assert read("Working", message, exit_code=1)[0].ending is Ending.LIMITED
    assert reset_time(message, NOW) == (moment and datetime.fromisoformat(f"{moment}Z").timestamp())


def test_a_time_with_no_zone_is_local():
    assert reset_time("try again at Jan 3rd, 2027 4:05 PM.", NOW) == datetime(2027, 1, 3, 16, 5).timestamp()


@pytest.mark.parametrize(
    ("lines", "exit_code", "ending"),
    [
        (["Claude AI usage limit reached|1798329600"], 0, Ending.LIMITED),
        ([RESULT | {"result": "Claude AI usage limit reached|1798329600"}], 0, Ending.LIMITED),
        (["The page now says:", endings.TALK], 0, Ending.EXITED),
        (["Usage limit reached is now shown to the user."], 0, Ending.EXITED),
        (["FAILED test_rate_limit - assert 429 == 200: usage limit reached"], 1, Ending.FAILED),
        ([endings.TALK, "Traceback", "  File x", "KeyError"], 1, Ending.FAILED),
        ([{"type": "error", "message": "rate limit"}], 0, Ending.EXITED),
        (["Not logged in · Please run /login"], 1, Ending.CANNOT_RUN),
        ([{"type": "turn.failed", "error": {"message": "429 insufficient_quota"}}], 1, Ending.CANNOT_RUN),
        ([RESULT], 139, Ending.FAILED),
    ],
)
def test_talk_of_a_limit_is_told_from_one(lines, exit_code, ending):
    assert read(*lines, exit_code=exit_code)[0].ending is ending


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("Your workspace is out of credits. Add credits to continue.", Ending.CANNOT_RUN),
        ("You hit your spend cap set by the owner of your workspace.", Ending.CANNOT_RUN),
        ("You're out of usage credits. /model to switch models.", Ending.CANNOT_RUN),
        ("Your organization is out of usage credits. Contact your admin to add more.", Ending.CANNOT_RUN),
        ("The organization you're using is out of usage credits for Claude Code", Ending.CANNOT_RUN),
        ("You've hit your org's monthly spend limit · ask your admin for a higher limit", Ending.CANNOT_RUN),
        ("You\u2019re out of usage credits · resets 3am (UTC)", Ending.LIMITED),
    ],
)
def test_an_account_with_no_credits_is_no_fault_of_the_item(message, ending):
    codex = {"type": "turn.failed", "error": {"message": message}}
    claude = RESULT | {"is_error": True, "result": message, "api_error_status": 429}
    for told in (codex, claude, f"ERROR: {message}"):
        assert read(told, exit_code=1)[0].ending is ending
    assert read(RESULT | {"result": message})[0].ending is Ending.EXITED


@pytest.mark.parametrize("shift", range(11))
def test_a_huge_result_keeps_its_figures(shift):
    reply, _ = read(RESULT | {"result": "x" * shift + 'é"\\y' * (LINE_BYTES // 10) + "x" * shift + "End."})
    assert (reply.ending, reply.cost) == (Ending.EXITED, 0.5)
    assert reply.message.endswith("End.")


@pytest.mark.parametrize("noise", [b"x" * 65536, (b"y" * 255 + b"\n") * 256], ids=["one line", "many"])
def test_a_flood_is_bounded_and_the_result_survives(noise):
    feed = []
    stream = Stream(lambda *event: feed.append(event), Path(PROJECT))
    tracemalloc.start()
    try:
        for _ in range(300):
            stream.feed(noise)
        stream.feed(json.dumps(RESULT).encode())
        reply = stream.close(0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 6 * LINE_BYTES
    assert len(feed) < 500
    assert (reply.cost, reply.message) == (0.5, "Done.")
