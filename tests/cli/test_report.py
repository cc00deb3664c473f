import re
from datetime import datetime
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from featledger.git.commits import read_commits
from featledger.git.diffs import diff_each
from featledger.model.jobs import Job, Setup
from featledger.model.timeline import Point
from featledger.report.chart import burn_up
from featledger.report.markdown import escape
from featledger.report.times import read_time
from featledger.store.jobs import save_job
from featledger_cli.render.report import print_report
from support import LEDGER, feature

MARKUP = "<script>alert(1)</script> <b>bold</b> a|b [x](http://example.com) **y** `z` &amp;"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def night(repo):
    """Six items passed by a commit that names one, and then one taken back."""
    ids = [f"F{number}" for number in range(1, 7)]
    rest = feature("F7", "blocked"), feature("F8", description=MARKUP)
    repo.write("BACKLOG.md", "- [ ] Should archived notes be searchable?\n")
    repo.begin(*map(feature, ids), *rest)
    repo.write_ledger(*(feature(id, "passing") for id in ids), *rest)
    passed = repo.commit("Build F1 <i>now</i>")
    repo.edit("F2", status="failing")
    return passed, repo.commit("Add roles")


def test_the_log_names_commits_newest_first(cli, night):
    passed, broke = night
    told = [(each["kind"], each["id"], each["commit"]) for each in cli("log", "f2", "--json").json]
    assert told == [("regression", "F2", broke), ("mass_pass", None, passed), ("passed", "F2", passed)]
    assert [each["kind"] for each in cli("log", "--since", passed, "--json").json] == ["regression"]
    assert f"{broke[:7]} Add roles" in cli("log").out
    newest = cli("log", "--json", "--commits").json[0]
    assert (newest["commit"], [each["kind"] for each in newest["events"]]) == (broke, ["regression"])
    assert cli("log", "F99").code == 4


def test_the_log_outlives_an_item_and_an_unreadable_ledger(cli, repo, night):
    repo.write_ledger(*repo.items()[1:])
    repo.commit()
    assert [each["kind"] for each in cli("log", "F1", "--json").json] == ["removed", "passed"]
    repo.write(LEDGER, "{")
    done = cli("log", "--json")
    assert done.code == 0 and done.json[0]["kind"] == "removed" and "not valid JSON" in done.err


def test_the_report_says_what_broke_and_where_to_look(cli, night):
    passed, broke = night
    report = cli("report", "--json").json
    sections = report["sections"]
    assert report["headline"] == "0 proven, 1 broken, 5 claimed, 1 blocked, 1 to do"
    assert [(row["id"], row["commit"]) for row in sections["broke"]] == [("F2", broke)]
    (doubt,) = sections["commits"]
    assert doubt["commit"] == passed and "names only F1. It also passed 5 others" in doubt["detail"]
    assert {"question", "blocked"} <= {row["kind"] for row in sections["needs_person"]}
    assert sorted(row["id"] for row in sections["finished"]) == ["F1", "F3", "F4", "F5", "F6"]
    later = cli("report", "--since", "HEAD~1", "--json").json["sections"]
    assert later["finished"] == later["commits"] == [] and later["broke"] == sections["broke"]


def test_only_a_proven_item_is_called_finished(cli, repo):
    repo.begin(feature("A", command="test -f a"), feature("B"))
    repo.write("a", "")
    repo.edit("B", status="passing")
    repo.commit()
    assert "finished" not in cli("report").out
    assert cli("verify", "A").code == 0
    head, _, rest = cli("report").out.partition("## What was finished")
    finished, _, claimed = rest.partition("## What is only claimed")
    assert "1 proven, 1 claimed" in head.splitlines()[0]
    assert "**A**" in finished and "**B**" not in finished and "**B**" in claimed


def test_a_claim_that_came_with_the_list_is_named(cli, repo):
    repo.write("app.py", "")
    repo.commit("Before the list")
    repo.begin(feature("A", "passing"), feature("B"))
    assert "**A**" in cli("report").out.partition("## What is only claimed")[2].partition("##")[0]


def test_every_commit_is_told_under_its_item(cli, repo):
    repo.write("progress.md", "# Progress\n")
    repo.begin(feature("F1"), feature("F2"))
    repo.write("one.py", "a\nb\n")
    first = repo.commit("Begin F1")
    repo.write("progress.md", "# Progress\n\n## Session 1\nWrote the parser.\n")
    repo.edit("F1", status="passing")
    second = repo.commit("Finish F1")
    for number in range(5):
        repo.write("other.py", str(number))
        repo.git("add", "-A")
        repo.git("commit", "-qm", f"fix: F9 part {number}", "--date=2037-01-01T00:00")
    report = cli("report", "--json").json
    told = [each["commit"] for work in report["work"] for each in work["commits"]]
    assert told == repo.git("rev-list", "HEAD").split()
    (work,) = (each for each in report["work"] if each["ids"] == ["F1"])
    assert work["standing"] == "claimed" and [each["commit"] for each in work["commits"]] == [second, first]
    assert report["left_behind"] == 5 and "5 fix. They name F9, which the list lacks." in report["lead"][1]
    for text in (report["markdown"], Page(cli("report", "--html").out).text):
        assert "1 file, +2 -0" in text and "F1 marked passing" in text and "Wrote the parser." in text
    assert len(cli("report", "--since", "HEAD~1", "--json").json["work"][0]["commits"]) == 1


def test_no_open_question_is_folded_away(cli, repo):
    repo.begin(feature("A"))
    repo.write("BACKLOG.md", "".join(f"- [ ] Is {n} enough?\n" for n in range(7)) + "- [x] Is it done?\n")
    repo.write("progress.md", "## Session 1\nIs it old?\n\n## Session 2\n- Which currency?\n- Is 3 enough?\n")
    out = cli("report").out
    assert [out.count(text) for text in ("enough?", "Which currency?", "done?", "old?")] == [7, 1, 0, 0]


def test_a_question_in_a_jobs_worktree_is_told(cli, repo, tmp_path):
    project, tree = repo.begin(feature("A")), tmp_path / "tree"
    repo.git("worktree", "add", "-q", str(tree))
    (tree / "BACKLOG.md").write_text("- [ ] A: which currency?\n")
    with project.store.writing() as db:
        save_job(db, Job(1, Setup(), str(project.root), str(tree), 0.0))
    (row,) = (
        row for row in cli("report", "--json").json["sections"]["needs_person"] if row["kind"] == "question"
    )
    assert row["text"] == "A: which currency?" and "job 1" in row["detail"]


def test_a_terminal_gets_the_report_rendered(cli, night, monkeypatch):
    assert "**F2**" in cli("report").out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = cli("report").out
    assert "What broke" in out and "<i>now</i>" in out and "**F2**" not in out and "## " not in out


def test_the_chart_shortens_a_pause():
    points = [Point(time, 3, count, 0, regressions=1) for count, time in enumerate((0, 3600, 9e6))]
    first, second, third = map(float, re.findall(r'cx="([\d.]+)"', burn_up(points, [])))
    assert third - second == pytest.approx(second - first, abs=0.2)


def test_markup_stays_text_in_both_formats(cli, repo, night, tmp_path):
    repo.edit("F8", status="passing")
    assert cli("report", "--output", str(tmp_path / "page.html")).out == ""
    page = Page((tmp_path / "page.html").read_text())
    for shown in (page, Page(MarkdownIt().render(cli("report").out))):
        assert MARKUP in shown.text and "<i>now</i>" in shown.text
        assert not shown.tags & {"script", "b", "i", "a"}
    assert {"svg", "circle"} <= page.tags
    assert "&#" not in cli("report", "--html").out.partition("<style>")[2].partition("</style>")[0]


@pytest.mark.parametrize("text", ["# a", "1. a", "- a", "> a", "_a_ b_c_d", "~~a~~", "![a](b)", "a\\", "---"])
def test_escaped_markdown_shows_as_written(text):
    shown = Page(MarkdownIt().enable("strikethrough").render(escape(text)))
    assert (shown.tags, shown.text.strip()) == ({"p"}, text)


def test_a_report_never_overwrites_what_it_is_made_from(cli, repo, night):
    repo.write("progress.md", "## Monday\nBegan.\n")
    repo.write(".featledger.toml", "timeout = 60\n")
    for name in (LEDGER, "BACKLOG.md", "progress.md", ".featledger.toml"):
        before = (repo.root / name).read_bytes()
        assert cli("report", "--output", name).code == 4
        assert (repo.root / name).read_bytes() == before


def test_a_shallow_clone_says_so(cli, repo, night, tmp_path, monkeypatch):
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    assert "shallow" in cli("report").out
    assert "shallow" in cli("log").err


def test_nonsense_for_since_is_bad_usage(cli, night):
    for when in ("banana", "", "2026-13-45", "3 parsecs ago", "01/02/2026", "--all"):
        assert cli("report", f"--since={when}").code == 4, when


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        ("2026-02-18 01:00", ["8h", "8 hours ago", "480m", "8.hours.ago", "1am", "today 01:00"]),
        ("2026-02-16 09:00", ["2 days ago", "2d", "2026-02-16T09:00", "Feb 16, 2026 9am"]),
        (
            "2026-02-17 00:00",
            ["Yesterday", "last tuesday", "2026/2/17", "17/02/2026", "17 February", "17.02.2026"],
        ),
        ("2026-02-17 22:00", ["22:00", "yesterday at 10pm"]),
    ],
)
def test_times_in_their_usual_spellings(meant, spellings):
    read = {when: read_time(when, datetime(2026, 2, 18, 9)) for when in spellings}
    assert read == dict.fromkeys(spellings, datetime.fromisoformat(meant).timestamp())


def test_a_file_that_the_clone_lacks_costs_only_its_commits_line_counts(repo):
    repo.begin(feature("A"))
    for name in ("large.bin", "cart.py"):
        repo.write(name, f"{name}\n")
        repo.commit(f"Add {name}")
    blob = repo.git("rev-parse", "HEAD:large.bin").strip()
    (repo.root / "large.bin").unlink()
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    changes = diff_each(repo.root, read_commits(repo.root, "HEAD"), renames=True, lines=True)
    added = {each.path: each.added for each in changes}
    assert (added["large.bin"], added["cart.py"]) == (None, 1)


@pytest.mark.parametrize(("term", "pages"), [("xterm", 1), ("dumb", 0), ("", 0)])
def test_only_a_capable_terminal_gets_a_pager(monkeypatch, term, pages):
    shown = []
    monkeypatch.setenv("TERM", term)
    monkeypatch.setenv("LESS", "")
    monkeypatch.setattr("featledger_cli.render.report.has_screen", lambda: True)
    monkeypatch.setattr("pydoc.pager", shown.append)
    print_report("# Shop")
    assert len(shown) == pages
