"""Before an edit tool. Every call goes through the pre-filter, as a hook's does."""

import json

import pytest

from featledger.agents.hooks.after_tool import note_what_is_there
from featledger.agents.hooks.before_edit import deny_edit
from featledger.agents.hooks.edit_result import GONE, left_by
from featledger.agents.hooks.event import Event
from featledger.agents.hooks.locate import describe
from featledger.agents.hooks.prefilter import may_deny
from featledger.gate.transitions import start
from featledger.gate.verification import verify
from featledger.ledger.writer import set_state
from featledger.model.errors import LedgerError
from featledger.model.items import State
from support import LEDGER, corpus, feature, sized

A, B, C = feature("A", command="test -d .git"), feature("B"), feature("C", "passing", "test -d .git")


def denial(project, name=LEDGER, **fields):
    event = Event("before", str(project.root), paths=(f"{project.root}/{name}",), **fields)
    note_what_is_there(project)
    return deny_edit(project, event) if may_deny(describe(project), event) else None


def written(project, *items, name=LEDGER):
    return denial(project, name, content=json.dumps({"features": items}))


def test_each_denial_names_the_item_and_what_to_run(repo):
    project = repo.begin(A, B, C)
    for items, advice in [
        ((A | {"status": "done"}, B, C), "`featledger verify A`"),
        ((A, B | {"status": "passing"}, C), "`featledger bind B --command"),
        ((A | {"status": "in_progress"}, B, C), "`featledger start A`"),
        ((A | {"status": "blocked"}, B, C), "`featledger block A --reason"),
        ((A | {"status": "deprecated"}, B, C), "`featledger block A --reason"),
        ((A, B, C | {"status": "failing"}), "`featledger verify C`"),
        ((A | {"passes": True}, B, C), "`featledger verify A`"),
        ((A | {"evidence": "3 passed"}, B, C), "A: evidence"),
        ((A | {"description": "A user does less"}, B, C), "A: only a person may change its description"),
        ((A, B | {"steps": ["Look at it"]}, C), "`featledger backlog add"),
        ((A | {"verification": "true"}, B, C), "`featledger bind A --command"),
        ((A, C), "B (A user can do thing B) would be removed"),
        (map(feature, "XYZ"), "replace the list"),
        ((A, B, C, feature("D", "passing")), "D would be born passing"),
    ]:
        assert advice in written(project, *items)
    assert "unreadable" in denial(project, content='{"features": [')


def test_harmless_edits_are_allowed(repo):
    project = repo.begin(A, B, C)
    assert written(project, C, A | {"notes": "Half done", "priority": 1}, B, feature("D")) is None
    assert denial(project, replacements=(("no such text", "x", False),)) is None
    repo.write(LEDGER, "{")
    assert denial(project, content="{ [") is None
    assert written(project, A, B, C) is None


@pytest.mark.parametrize(
    "damaged",
    [
        (
            A | {"status": "passing", "evidence": "Trust me"},
            B | {"description": "Less"},
            C | {"status": "failing"},
        ),
        (A | {"status": "active"}, B | {"status": "deprecated"}),
        tuple(map(feature, "XYZ")),
    ],
)
def test_an_outside_edit_may_be_put_back(repo, damaged):
    project = repo.begin(A, B, C)
    repo.snapshot()
    repo.write_ledger(*damaged)
    assert written(project, A, B, C) is None


def test_what_the_gate_wrote_is_not_the_agents_to_put_back(repo):
    project = repo.begin(A, B, C)
    start(project, "B")
    verify(project, "A")
    reason = written(project, A, B, C)
    assert "A: a status" in reason
    assert "B: a status" in reason


def test_a_flip_in_a_crlf_file_is_seen_through_links_and_dots_and_a_broken_config(repo):
    text = json.dumps([feature("A", False), feature("B", False)], indent=1)
    repo.write(LEDGER, "\ufeff" + text.replace("\n", "\r\n"))
    repo.write(".featledger.toml", "check = ")
    (repo.write("docs/readme", "").parent / "link.json").symlink_to(f"../{LEDGER}")
    for name in ("docs/link.json", f"docs/../{LEDGER}"):
        reason = denial(repo.open(), name, replacements=(("false\n }", "true\n }", True),))
        assert "A: a status" in reason
        assert "B: a status" in reason


def patch(body):
    return {"patch": f"*** Begin Patch\n{body}\n*** End Patch\n"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"replacements": (("a", "b", False), ("b", "c", False))}, b"c\nb \na\n"),
        ({"replacements": (("a", "b", False), ("b", "c", False)), "host": "pi"}, b"b\nc \na\n"),
        ({"replacements": (("b\na", "x", False),), "host": "pi"}, b"a\nx\n"),
        (patch("*** Update File: ours\n@@ b\n-a\n+z"), b"a\nb \nz\n"),
        (patch("*** Update File: ours\n@@\n-a\n+z\n*** End of File"), b"a\nb \nz\n"),
        (patch("*** Update File: ours\n-a\n+y\n@@\n-a\n+z\n\n*** Add File: other\n+x"), b"y\nb \nz\n"),
        (patch("*** Update File: ours\n@@\n-q\n+z"), None),
        (patch("*** Delete File: ours"), GONE),
        (patch("*** Update File: ours\n*** Move to: other\n@@\n a"), GONE),
        (patch("*** Delete File: ours\n*** Add File: ours\n+new"), b"new\n"),
    ],
)
def test_the_text_that_each_tool_would_leave(fields, expected):
    assert left_by(Event("before", "/shop", **fields), "/shop/ours".__eq__, b"a\nb \na\n") == expected


def test_a_patch_may_not_delete_the_ledger_or_move_another_over_it(repo):
    project = repo.begin(A)
    repo.write("draft.json", json.dumps([A | {"status": "passing"}]))
    assert "deleted or moved" in denial(project, **patch(f"*** Delete File: {LEDGER}"))
    assert "verify A" in denial(project, **patch(f"*** Update File: draft.json\n*** Move to: {LEDGER}"))


def test_protected_paths_are_the_accepted_ones_the_current_ones_and_our_own(repo):
    repo.write(".featledger.toml", 'protect = ["tests/", "!tests/new_*"]')
    project = repo.begin(A)
    repo.write(".featledger.toml", 'protect = ["*.lock", "!tests/"]')
    (repo.root / "alias").symlink_to("tests")
    for name in ("tests/a.py", "alias/a.py", "src/../uv.lock", ".featledger.toml", ".claude/settings.json"):
        assert "is protected" in denial(project, name, content="")
    for name in (".git/featledger/store.db", ".git/hooks/pre-commit", ".pi/extensions/featledger.ts"):
        assert "is protected" in denial(project, name, content="")
    for name in ("src/a.py", "tests/new_a.py", "../other/uv.lock"):
        assert denial(project, name, content="") is None
    assert not may_deny(describe(project), Event("before", "/", paths=(f"{repo.root}/src/a.py",)))


@pytest.mark.sized
@pytest.mark.slow
def test_real_ledgers_may_be_reformatted_but_not_flipped(repo):
    for number, path in enumerate(sorted(corpus().glob("ledgers/*/**/*.json"))[:: sized(8, 1)]):
        name = f"{number}/{LEDGER}"
        project = repo.open(ledger=repo.write(name, path.read_bytes()))
        try:
            ledger = project.read_ledger()
        except LedgerError:
            continue
        assert denial(project, name, content=json.dumps(ledger.document.value)) is None, path
        for item in ledger.items[:1] + ledger.items[-1:]:
            flipped = set_state(ledger, item, State.FAILING if item.state is State.PASSING else State.PASSING)
            assert f"{item.id}: a status" in denial(project, name, content=flipped.data.decode()), path
