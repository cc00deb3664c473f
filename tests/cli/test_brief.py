import json
import os

import pytest

from featledger.gate.transitions import start
from support import feature

LABELS = ["Steps:", "Command:", "Regressed:", "Answered", "Journal ends:", "Deprecated", "Lessons:"]


def test_the_brief_tells_the_item_what_to_run_and_the_background(repo, cli):
    repo.write("BACKLOG.md", "- [ ] Keep both? — ANSWER: only the new\n- [x] Old? — ANSWER: gone\n")
    repo.write("progress.md", "## 2026-01-01\nFirst day\n\n## 2026-01-02\nIndex added\n")
    work = feature("F1", command="pytest -k tag", steps=["Open it", "Search"], scope=["api/"])
    project = repo.begin(work, feature("F2", "deprecated"))
    assert "Run `featledger start F1`" in cli("brief").out
    start(project, "F1")
    assert cli("brief", "--json").json["text"].splitlines()[1:] == [
        "Active: F1 A user can do thing F1",
        "Steps: Open it; Search",
        "Command: pytest -k tag",
        "Scope: api/",
        "Build it, then `featledger verify F1`. If stuck: `featledger block F1 --reason TEXT`.",
        "Answered in the backlog: #1 only the new (Q: Keep both?)",
        "Journal ends: 2026-01-02 Index added",
        "Deprecated, do not rebuild: F2 A user can do thing F2",
    ]


@pytest.mark.parametrize("word", ["用户归档笔记", "🧪", "$(%^&"])
def test_costly_text_fits_and_crowds_nothing_out(repo, cli, word):
    text = word * 300
    repo.write("BACKLOG.md", f"- [ ] Keep {word}? — ANSWER: {text}\n" * 20)
    repo.write("progress.md", f"## 2026-01-02\n{text}\n")
    repo.write("LESSONS.md", "".join(f"- {text}{n}\n" for n in range(20)))
    steps, scope = [text] * 20, [f"api/part_{n}.py" for n in range(30)]
    first = feature("F0", "active", f"pytest -k '{text}'", description=text, steps=steps, scope=scope)
    rest = [feature(f"F{n}", ("passing", "deprecated")[n % 2], description=f"{n}{text}") for n in range(1, 9)]
    repo.begin(first, *rest)
    repo.edit("F2", status="failing")
    said = cli("brief").out
    for label in LABELS:
        assert word[0] in next(line for line in said.splitlines() if line.startswith(label))
    assert "Scope: api/part_0.py" in said and "more)" in said and "`featledger verify F0`" in said
    # At worst a byte is a token; our own words and marks take under 170.
    assert sum(len(letter.encode()) for letter in said if letter in word) < 330


@pytest.mark.parametrize("ids", [["a; rm x", "b"], ["F1", "F1"], ["--all", "b"]])
def test_an_id_that_cannot_be_typed_gives_way_to_the_position(repo, cli, ids):
    repo.begin(*map(feature, ids))
    assert "a test of it, `featledger bind @1 --command CMD`, then `featledger verify @1`" in cli("brief").out
    assert cli("status", "--line").out.endswith("next @1\n")


@pytest.mark.parametrize(
    ("states", "words"), [(["passing"], "Nothing is left"), (["blocked"], "1 blocked"), ([], "no items")]
)
def test_with_nothing_to_start_it_says_why(repo, cli, states, words):
    repo.begin(*(feature("F1", state) for state in states))
    assert words in cli("brief").out


def test_the_status_line(repo, cli):
    assert cli("status", "--line") == (0, "", "")
    repo.begin(feature("F1", "passing"), feature("F2", "active"))
    assert cli("status", "--line").out == "1/2 passing · VCR 0/2 · 1 claimed · active F2\n"
    repo.write("feature_list.json", "{")
    assert cli("status", "--line") == (0, "featledger: unreadable ledger\n", "")


def test_the_status_line_finds_the_project_from_elsewhere_and_never_waits(repo, cli, tmp_path, monkeypatch):
    repo.begin(feature("F1"))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "w") as host:
        monkeypatch.setattr("sys.stdin", stdin)
        assert cli("status", "--line").out == ""
        print(json.dumps({"workspace": {"project_dir": str(repo.root)}}), file=host, flush=True)
        assert "next F1" in cli("status", "--line").out
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
        assert "next F1" in cli("status", "--line").out
