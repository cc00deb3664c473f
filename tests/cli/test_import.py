import io
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from markdown_it import MarkdownIt

from featledger.gate import backlog as gate_backlog
from featledger.gate.undo.stack import undo
from featledger.model.wording import Wording
from featledger.notes.backlog.reader import read_backlog
from featledger.trackers.importer import import_issues
from featledger.trackers.issue import GITHUB, Issue
from support import feature

LINK = "https://github.com/acme/shop/issues/"
OWN = "# Backlog\n\n- [ ] app.py: slow, see #1\n"

# Like gh, it stops at 30 open issues unless told otherwise.
GH = """
import argparse, json, os, sys
parser = argparse.ArgumentParser()
parser.add_argument("words", nargs=2, choices=["issue", "list"])
parser.add_argument("--limit", type=int, default=30)
parser.add_argument("--state", default="open", choices=["open", "closed", "all"])
parser.add_argument("--repo", default="acme/shop")
parser.add_argument("--json", required=True)
args = parser.parse_args()
if code := int(os.environ.get("FAIL_WITH", 0)):
    print("no such \\x1b[31mrepository", file=sys.stderr)
    sys.exit(code)
issues = [
    {"number": n, "title": f"Thing {n}", "url": f"https://github.com/{args.repo}/issues/{n}",
     "state": "OPEN" if n > 10 else "CLOSED"}
    for n in range(250, 0, -1) if n > 10 or args.state == "all"
]
print(json.dumps([{name: each[name] for name in args.json.split(",")} for each in issues[: args.limit]]))
"""


def issue(number, title=None, **fields):
    return {"number": number, "title": title or f"Thing {number}", "url": f"{LINK}{number}"} | fields


@pytest.fixture
def backlog(repo):
    path = repo.write("BACKLOG.md", OWN)
    repo.begin(feature("F1"))
    return path


@pytest.fixture
def bring(cli, tmp_path, backlog):
    def run(issues, *flags):
        (tmp_path / "export").write_text(issues if isinstance(issues, str) else json.dumps(issues))
        return cli("import", str(tmp_path / "export"), *flags)

    return run


@pytest.fixture
def gh(tmp_path, monkeypatch, backlog):
    path = tmp_path / "bin" / "gh"
    path.parent.mkdir()
    path.write_text(f"#!{sys.executable} -S{GH}")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")
    return path


def test_it_says_what_it_added_and_skipped_and_one_undo_takes_it_back(bring, backlog, repo):
    done = bring([issue(12), issue(1), issue(1), issue(2, state="CLOSED"), issue(3, pull_request={})])

    assert done.out.splitlines() == [
        "+ #12 Thing 12",
        "+ #1 Thing 1",
        "Added 2 issues to the backlog. "
        "Skipped 1 already imported, 1 closed (--closed takes those too), 1 pull request.",
    ]
    assert backlog.read_text() == f"{OWN}- [ ] Thing 12 ({LINK}12)\n- [ ] Thing 1 ({LINK}1)\n"
    undo(repo.open())
    assert backlog.read_text() == OWN


def test_a_second_import_adds_nothing_whatever_became_of_the_entries(bring, backlog, repo):
    bring([issue(n) for n in range(1, 7)])
    project, entries = repo.open(), read_backlog(backlog).entries
    gate_backlog.done(project, [entries[1]])
    gate_backlog.drop(project, [entries[2]], "Not ours")
    gate_backlog.promote(project, [entries[3]], Wording(description="A user pays"), confirmed=True)
    gate_backlog.merge(project, entries[4:6])
    before = backlog.read_bytes()

    retitled = bring([issue(n, "Retitled") for n in range(1, 7)], "--json").json
    by_title = bring([{"title": f"Thing {n}"} for n in range(1, 7)], "--json").json

    assert retitled["added"] == by_title["added"] == []
    assert retitled["skipped"][0] == {"key": "#1", "title": "Retitled", "link": LINK + "1", "reason": "known"}
    assert backlog.read_bytes() == before


def test_a_title_reads_back_and_is_promoted_as_it_was(bring, cli):
    title = "Fix __init__.py for List<T> in ~/x *args"
    bring([issue(2, title)])
    entry = cli("backlog", "--json").json[1]
    assert (entry["text"], entry["path"]) == (f"{title} ({LINK}2)", "__init__.py")
    assert cli("backlog", "promote", "2", "--json").json["description"] == entry["text"]


def test_a_mark_in_the_ledger_counts(bring, repo):
    repo.edit("F1", description=f"A user pays ({LINK}5)")
    assert [each["key"] for each in bring([issue(5), issue(6)], "--json").json["added"]] == ["#6"]


def test_jira_from_stdin_starts_a_backlog(cli, backlog, monkeypatch):
    backlog.unlink()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Summary;Key;Status\nPay;SHOP-1;Done\n")))

    done = cli("import", "-", "--closed", "--jira-url", "https://example.com", "--json")

    link = "https://example.com/browse/SHOP-1"
    added = {"key": "SHOP-1", "title": "Pay", "link": link, "n": 1, "text": f"Pay (Jira SHOP-1, {link})"}
    assert done.json == {"added": [added], "skipped": []}


@pytest.mark.parametrize(
    "style",
    [
        OWN,
        "- app.py: slow\n",
        "## BL-1 Slow\nVery.\n",
        "| ID | Title | Status |\n|-|-|-|\n| B1 | Slow | open |\n",
    ],
    ids=["checkboxes", "bullets", "headings", "table"],
)
def test_each_title_is_one_open_entry_and_stays_text(bring, backlog, style):
    backlog.write_text(style)
    titles = ["[x] ticked", "a\n- [ ] b\n```", "\x1b[2J[bold]c", "<!-- d", "~~e~~", "# f", "\ud800"]
    titles += ["<img src=x> a | b", "Mark (done) — DONE", "✅ g", "`a|b` ![c](d)"]

    done = bring([issue(n, title) for n, title in enumerate(titles, 1)])

    assert "\x1b" not in done.out + backlog.read_text() and "[bold]c" in done.out
    assert [entry.done for entry in read_backlog(backlog).entries] == [False] * (1 + len(titles))
    html = MarkdownIt("commonmark").enable("table").render(backlog.read_text())
    assert "<img" not in html and "<!--" not in html
    assert bring([{"title": title} for title in titles], "--json").json["added"] == []


@pytest.mark.parametrize(
    ("export", "code", "cause"),
    [
        ("Summary,Issue key\nGood,A-1\nRagged\n", 4, "line 3"),
        ([issue(n, "long " * 60) for n in range(3_500)], 3, "1 MB"),
        ([{"number": n} for n in range(10_001)], 3, "20,000"),
    ],
    ids=["bad row", "bytes", "entries"],
)
@pytest.mark.slow
def test_a_refused_import_adds_nothing(bring, backlog, export, code, cause):
    done = bring(export, "--json")
    assert done.code == code and cause in done.json["error"]["message"]
    assert backlog.read_text() == OWN


@pytest.mark.parametrize(
    "args", [[], ["gone.csv"], ["."], ["x", "--github"], ["BACKLOG.md", "--jira-url", "x"]]
)
def test_bad_usage(cli, backlog, args):
    assert cli("import", *args, "--json").json["error"]["code"] == "usage"


def test_a_file_of_thirty_gets_a_hint(bring):
    assert "stops by default" in bring([issue(n) for n in range(30)]).err


def test_gh_gives_every_page(cli, gh):
    assert len(cli("import", "--github", "--json").json["added"]) == 240
    assert len(cli("import", "--github", "--closed", "--json").json["added"]) == 10
    other = cli("import", "--github", "acme/api", "--json").json["added"]
    assert len(other) == 240 and other[0]["link"] == "https://github.com/acme/api/issues/250"


@pytest.mark.parametrize(("code", "cause"), [("4", "gh auth login"), ("1", "exit 1: no such \ufffd[31mrepo")])
def test_gh_fails(cli, gh, monkeypatch, code, cause):
    monkeypatch.setenv("FAIL_WITH", code)
    done = cli("import", "--github")
    assert done.code == 4 and cause in done.err


def test_gh_is_missing(cli, gh, monkeypatch):
    gh.unlink()
    gh.with_name("git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(gh.parent))
    done = cli("import", "--github")
    assert done.code == 4 and "not on PATH" in done.err


def test_two_imports_at_once_add_each_issue_once(repo, backlog):
    issues = [Issue(GITHUB, "Thing", f"#{n}") for n in range(50)]
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(lambda project: import_issues(project, issues), [repo.open(), repo.open()])
    assert sorted(len(outcome.added) for outcome in outcomes) == [0, 50]
