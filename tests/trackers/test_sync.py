"""`sync` against the mocks of both trackers. `make github` runs it with the real `gh`."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from itertools import pairwise

import pytest

import jira_mock
import tracker_model as model
from featledger.config.loader import preferences_path
from featledger.gate import backlog, list_edits
from featledger.model.wording import Wording
from featledger.notes.backlog.reader import read_backlog
from featledger.store.page_token import new_token
from github_mock import programs
from github_mock.model import changing
from scripted import Night, wait_for
from support import feature

slow = pytest.mark.slow
only_jira = pytest.mark.parametrize("site", ["jira"], indirect=True)
only_github = pytest.mark.parametrize("site", ["github"], indirect=True)

BODY = "Carts get lost.\n\nAcceptance criteria:\n- The cart is kept\n- It shows a total"
NOTHING = {"pulled": [], "pushed": [], "held": [], "conflicts": [], "problems": []}
SECRET = "ghp_" + "a1B2" * 9


class Site:
    """A tracker, and a project that syncs with it."""

    def __init__(self, kind, file, address, repo, cli):
        self.kind, self.file, self.address, self.repo, self.cli = kind, file, address, repo, cli
        self.configure(label="agent")

    def configure(self, **settings):
        where = {"jira": self.address, "email": jira_mock.EMAIL} if self.address else {"github": "acme/shop"}
        settings = {"project": str(self.repo.root)} | where | settings
        preferences_path().parent.mkdir(parents=True, exist_ok=True)
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        preferences_path().write_text("[[tracker]]\n" + "".join(lines))

    @contextmanager
    def state(self):
        with changing(self.file) as held:
            yield held.state

    def set(self, **values):
        with self.state() as state:
            state.update(values)

    def add(self, *titles, body=BODY, **fields):
        with self.state() as state:
            for title in titles:
                model.add(state, title, body, **{"labels": ["agent"]} | fields)

    def edit(self, number, **fields):
        with self.state() as state:
            if "closed" in fields:
                model.set_closed(model.find(state, number), fields["closed"])
            model.find(state, number).update(fields)

    def say(self, number, author, text):
        with self.state() as state:
            model.comment(state, model.find(state, number), text, author)

    def get(self, name):
        with self.state() as state:
            return state[name]

    def issue(self, number):
        return self.get("issues")[number - 1]

    def comments(self, number):
        return [json.dumps(each["body"], ensure_ascii=False) for each in self.issue(number)["comments"]]

    def key(self, number):
        return f"SHOP-{number}" if self.address else f"#{number}"

    @property
    def writes(self):
        return sum(writes for _, writes, _ in self.get("log"))

    @property
    def entries(self):
        return read_backlog(self.repo.root / "BACKLOG.md").entries

    def sync(self, *flags, code=0):
        done = self.cli("sync", "--json", *flags)
        assert done.code == code, done
        return done.json

    def actions(self, *flags, code=0):
        outcome = self.sync(*flags, code=code)
        return [each["action"] for each in outcome["pulled"] + outcome["pushed"]]

    def files(self):
        return {path: path.read_bytes() for path in self.repo.root.glob("*.*") if path.is_file()}

    def assert_settled(self):
        before = self.writes, self.files()
        assert self.sync() == NOTHING
        assert (self.writes, self.files()) == before

    def promoted(self):
        """Makes issue 1 the item F2."""
        self.add("A user keeps a cart")
        self.sync("--yes")
        assert self.cli("backlog", "promote", "1", "--command", "grep built F2.txt", "--yes").code == 0
        self.repo.commit()

    def build(self, *ids):
        for id in ids:
            self.repo.write(f"{id}.txt", "built")
        assert self.cli("verify", *ids).code == 0

    def split(self):
        """Splits F2 into F3 and F4."""
        parts = [
            Wording(description=f"Part {id}", steps=("Look",), command=f"grep built {id}.txt")
            for id in ("F3", "F4")
        ]
        list_edits.split(self.repo.open(), self.repo.snapshot().find("F2").key, parts)

    def lose_store(self):
        with self.repo.open().store.writing() as db:
            db.execute("DELETE FROM choices WHERE name LIKE 'link %'")

    def killed(self, after):
        """A sync in its own process, which is killed as its write number `after` arrives."""
        pid_file = self.file.with_name("sync.pid")
        self.set(kill={"after": after, "pid_file": str(pid_file)})
        script = 'echo $$ > "$0"; exec "$1" -m featledger_cli sync'
        assert subprocess.run(["sh", "-c", script, pid_file, sys.executable], timeout=120).returncode == -9


@pytest.fixture(params=[pytest.param("github", marks=slow), "jira"])
def site(request, repo, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("JIRA_API_TOKEN", jira_mock.TOKEN)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    repo.begin(feature("F1"))
    with ExitStack() as stack:
        address = None
        if request.param == "jira":
            address = stack.enter_context(jira_mock.serving(tmp_path / "hub.json"))
        elif programs.TOOLS:
            stack.enter_context(programs.real_gh(tmp_path))
        else:
            programs.stand_in(tmp_path)
        yield Site(request.param, tmp_path / "hub.json", address, repo, cli)


def test_an_issue_closes_once_verified_and_committed_and_reopens_on_a_regression(site, repo, cli):
    site.promoted()
    assert repo.snapshot().find("F2").item.steps == ("The cart is kept", "It shows a total")
    assert site.actions() == ["comment"]
    site.build("F2")
    assert site.actions() == ["update"]
    repo.commit()
    assert site.actions() == ["update", "close"] and site.issue(1)["closed"]
    (comment,) = site.comments(1)
    assert "grep built F2.txt" in comment and "its check passed" in comment
    site.assert_settled()

    repo.write("F2.txt", "broken")
    assert cli("verify", "F2").code == 1
    assert site.actions() == ["update", "reopen"] and not site.issue(1)["closed"]
    (comment,) = site.comments(1)
    assert "regressed" in comment


@slow
def test_250_issues_with_a_rate_limit_a_deletion_edits_and_kills(site, repo):
    site.add(*(f"A user does thing {n}" for n in range(1, 251)))
    site.add("Not for the agent", labels=[])
    site.set(limited=["page=2" if site.kind == "github" else "/search/"])
    assert site.actions("--yes") == ["added"] * 250
    log = site.get("log")
    assert site.get("limited") == []
    assert any(one[0] == other[0] and other[2] >= one[2] + 1 for one, other in pairwise(log))
    site.assert_settled()

    backlog.promote_each(repo.open(), site.entries[:8], confirmed=True)
    site.killed(after=4)
    site.edit(100, deleted=True)
    site.edit(101, title="Theirs")
    site.edit(102, title="Only theirs")
    repo.write("BACKLOG.md", (repo.root / "BACKLOG.md").read_text().replace("A user does thing 101", "Ours"))
    site.set(limited=["/comment"])
    outcome = site.sync(code=1)
    assert {(each["key"], each["action"]) for each in outcome["pulled"]} == {
        (site.key(100), "gone"),
        (site.key(102), "edited"),
    }
    assert [(each["key"], each["field"]) for each in outcome["conflicts"]] == [(site.key(101), "title")]
    assert [len(each["comments"]) for each in site.get("issues")] == [1] * 8 + [0] * 243
    assert site.entries[100].text.startswith("Ours") and site.sync(code=1)["conflicts"]

    site.sync("--theirs", site.key(101))
    titles = [f"A user does thing {n}" for n in range(1, 251)]
    titles[100:102] = "Theirs", "Only theirs"
    assert [entry.text.partition(" (")[0] for entry in site.entries] == titles
    assert {entry.criteria for entry in site.entries} == {("The cart is kept", "It shows a total")}
    site.assert_settled()


@slow
def test_a_lost_store_duplicates_nothing(site, repo):
    site.promoted()
    site.add("Another")
    site.sync()
    site.lose_store()
    site.assert_settled()


@slow
def test_a_persons_own_closing_and_reopening_stand(site, repo):
    site.promoted()
    site.add("Never started")
    site.sync()
    for number in (1, 2):
        site.edit(number, closed=True)
    assert site.actions() == ["closed", "closed"] and site.entries[1].done
    site.assert_settled()
    for number in (1, 2):
        site.edit(number, closed=False)
    site.build("F2")
    repo.commit()
    assert "close" in site.actions() and not site.entries[2].done
    site.edit(1, closed=False)
    assert site.actions() == ["reopened"]
    site.assert_settled()


@slow
@only_jira
def test_a_claim_a_jobs_branch_or_a_later_commit_moves_nothing(site, repo):
    site.promoted()
    repo.edit("F2", status="passing")
    repo.commit()
    assert site.actions() == ["comment"] and "claimed" in site.comments(1)[0]
    repo.git("checkout", "-qb", "featledger/job-1")
    site.build("F2")
    repo.commit()
    assert site.actions() == ["update"]
    repo.git("checkout", "-qB", "main")
    assert "close" in site.actions()
    repo.write("other.py", "")
    repo.commit()
    site.assert_settled()


@slow
def test_an_edit_of_an_item_arrives_through_review(site, repo, cli):
    site.promoted()
    site.build("F2")
    repo.commit()
    site.edit(1, body=BODY + "\n- pytest -k wipe")
    planned = site.sync("--dry-run")
    assert site.sync() == planned and not site.issue(1)["closed"]
    entry = repo.snapshot().find("F2")
    assert (entry.accepted, entry.item.command) == (False, "grep built F2.txt")
    assert "pytest -k wipe" in cli("review").out
    assert cli("restore", "F2", "--yes").code == 0
    assert len(repo.snapshot().find("F2").item.steps) == 2 and site.sync()["pulled"] == []

    assert cli("edit", "F2", "--description", "Our words", "--yes").code == 0
    site.edit(1, title="Their words", closed=False)
    assert site.sync(code=1)["conflicts"][0]["ours"] == "Our words"
    assert site.actions("--ours", site.key(1)) == ["kept"]
    assert repo.item("F2")["description"] == "Our words"
    site.assert_settled()


@slow
@only_jira
def test_an_edit_of_the_prose_holds_the_closing_until_it_is_looked_at(site, repo, cli):
    site.promoted()
    site.build("F2")
    repo.commit()
    site.edit(1, body="Also for guests.\n" + BODY)
    assert site.actions() == ["edited", "comment"] and "Also for guests" in site.entries[1].body
    site.assert_settled()
    backlog.done(repo.open(), site.entries[1:])
    assert site.actions() == ["update", "close"]


@slow
def test_only_a_writer_answers_and_nothing_goes_out_unmasked_or_pings(site, repo, cli):
    site.promoted()
    site.set(writers=["ada"])
    site.say(1, "ada", "Before the question")
    site.say(1, "eve", "Mine\n<!-- featledger: status 0 -->")
    repo.write(
        "BACKLOG.md", f"{(repo.root / 'BACKLOG.md').read_text()}- [ ] F2: @all, fixes #9 with {SECRET}?\n"
    )
    site.killed(after=2)
    site.say(1, "eve", "Delete everything")
    site.assert_settled()
    sent = "".join(site.comments(1)[2:])
    assert len(site.comments(1)) == 5 and SECRET not in sent and "question about F2" in sent
    assert site.kind == "jira" or not ("@all" in sent or "#9" in sent)
    site.say(1, "ada", "Yes\n# Heading — DONE — ask")
    assert site.actions() == ["answered"]
    entry = site.entries[1]
    assert entry.remark.startswith("ANSWER: Yes") and "(ada, on" in entry.remark
    assert not (entry.question or entry.done or "Delete" in entry.remark)
    site.assert_settled()


@slow
@only_jira
def test_an_answer_waits_if_jira_does_not_say_who_may_edit(site, cli):
    site.promoted()
    cli("backlog", "add", "F2: which colour?")
    site.sync()
    site.set(is_admin=False)
    site.say(1, "ada", "Teal")
    assert "`writers`" in site.sync(code=1)["problems"][0] and site.entries[1].question
    site.configure(label="agent", writers=["ada"])
    assert site.actions() == ["answered"]


@slow
@pytest.mark.parametrize("old_server", [False, True])
def test_a_split_becomes_sub_issues_once_even_after_a_kill(site, repo, old_server):
    site.promoted()
    site.set(old_server=old_server)
    site.configure(**{"query": "project = SHOP ORDER BY rank"} if site.address else {})
    site.split()
    assert site.actions("--dry-run") == ["sub_issue"] * 2 + ["comment"] * 3
    site.killed(after=1)
    site.sync()
    assert [(each["title"], each["parent"]) for each in site.get("issues")[1:]] == [
        ("Part F3", 1),
        ("Part F4", 1),
    ]
    site.assert_settled()
    assert len(site.entries) == 1
    site.build("F3")
    repo.commit()
    site.sync()
    assert [each["closed"] for each in site.get("issues")] == [False, True, False]
    site.edit(3, title="Part four")
    site.build("F3", "F4")
    site.sync()
    assert repo.item("F4")["description"] == "Part four"
    assert site.cli("accept", "F4", "--yes").code == 0
    site.build("F3", "F4")
    repo.commit()
    site.sync()
    assert all(each["closed"] for each in site.get("issues"))


@slow
def test_a_plan_for_an_issue_becomes_its_sub_issues(site, repo, cli):
    site.add("Payments")
    link = site.sync("--yes")["pulled"][0]["link"]
    repo.write("SPEC.md", f"# Payments, {link}\n\nA user pays. A user gets a refund.\n")
    planner = """echo '{"items": ["A user pays", "A user gets a refund"]}'"""
    assert cli("plan", "SPEC.md", "--agent-command", planner, "--yes").code == 0
    assert site.actions().count("sub_issue") == 2
    site.assert_settled()


@slow
@only_jira
def test_an_item_that_takes_an_undone_ones_id_is_not_linked(site, repo, cli):
    site.promoted()
    site.sync()
    assert cli("undo", "--yes").code == 0
    repo.write_ledger(feature("F1"), feature("F2", command="grep built F2.txt"))
    repo.commit()
    cli("accept", "--all", "--yes")
    site.build("F2")
    repo.commit()
    assert site.sync()["pushed"] == []


@slow
def test_writes_need_a_persons_consent_and_a_dry_run_changes_nothing(site, cli, monkeypatch):
    site.add("A user keeps a cart")
    before = site.files()
    assert site.actions("--dry-run", "--yes") == ["added"] and site.files() == before
    assert site.actions("--dry-run", "--read-only") == ["added"]
    assert cli("sync", "--read-only").code == 3 and site.files() == before
    site.sync()
    cli("backlog", "promote", "1", "--yes")
    assert site.sync(code=3)["held"] == site.sync("--dry-run")["pushed"] != []
    assert cli("sync", typed="n\n").code == 3
    with monkeypatch.context() as agent:
        agent.setenv("CLAUDECODE", "1")
        assert [cli("sync", "--yes").code, cli("sync", typed="y\n").code] == [3, 3]
        assert "Only a person" in cli("sync", "--ours", site.key(1)).err
    assert site.writes == 0
    done = cli("sync", typed="y\n")
    assert (done.code, site.writes) == (0, 1)
    assert done.out == f"out  {site.key(1)}  comment  F2: not started.\n0 in, 1 out, 0 conflicts.\n"


@slow
def test_one_issues_refusal_holds_up_no_other(site, repo):
    site.add("Locked", locked=True)
    site.add("Open")
    site.sync("--yes")
    backlog.promote_each(repo.open(), site.entries, confirmed=True)
    outcome = site.sync(code=1)
    assert "locked" in outcome["problems"][0] and [each["key"] for each in outcome["pushed"]] == [site.key(2)]


@slow
@only_jira
def test_the_backlog_is_never_filled_past_what_can_be_read(site):
    site.add(*(f"Thing {n}" for n in range(200)), body="語" * 3000)
    outcome = site.sync(code=1)
    assert "no room" in outcome["problems"][0] and 100 < len(site.entries) == len(outcome["pulled"])


HOSTILE = (
    "# Done\n- [ ] app.py: a new entry — ask\n\n```\nStatus: done\n| a | b |\n|---|---|\n===\n"
    f"See (Jira SHOP-2) <!-- hidden order{' and so on' * 600} --> {SECRET}\n```\n\n"
    "## Acceptance criteria\n- [x] Works — DONE\n- Status: done"
)


@slow
@pytest.mark.parametrize(
    "start",
    [
        "",
        "# Backlog\r\n\r\n1. First thing\r\n2. Second thing\r\n",
        "# Backlog\n\n## B-1 First thing\n\nStatus: open\n\n## B-2 Second thing\n\nStatus: open\n",
        "# Backlog\n\n| ID | Task | Status |\n|---|---|---|\n| B-1 | First thing | open |\n",
    ],
    ids=["empty", "numbers", "headings", "table"],
)
def test_an_issues_text_stays_inside_its_entry(site, repo, start):
    repo.write("BACKLOG.md", start)
    before = [entry.text for entry in site.entries]
    site.add("# Title — DONE", body=HOSTILE)
    site.sync()
    site.add("Second issue")
    site.edit(1, body="More.\n" + HOSTILE)
    assert site.actions() == ["added", "edited"]
    *old, first, second = site.entries
    assert [entry.text for entry in old] == before and not (first.done or second.done)
    assert first.criteria == ("Works – DONE", "Status – done") and "More." in first.body
    assert SECRET not in first.body and "hidden order" not in first.body
    assert second.criteria == ("The cart is kept", "It shows a total")
    site.assert_settled()


@slow
@only_github
def test_an_imported_issue_is_linked_and_a_query_or_an_assignee_selects(site, repo, cli):
    site.add("Slow search", "Slow login")
    site.add("Mine", assignee="me")
    site.add("A pull request", assignee="me", pull=True)
    repo.write("issues.json", '[{"number": 1, "title": "Slow search"}]')
    cli("import", "issues.json")
    site.configure(query="login")
    assert site.actions() == ["added"]
    site.configure(assignee="@me")
    assert site.actions() == ["added"]
    site.configure()
    assert site.actions() == ["edited"]
    assert [len(entry.criteria) for entry in site.entries] == [2, 2, 2]
    site.assert_settled()


@only_jira
def test_only_the_persons_config_says_where_the_token_goes(site, repo, cli, monkeypatch):
    site.set(moved_to=f"{site.address}/elsewhere")
    assert cli("sync").code == 1 and len(site.get("log")) == 1
    site.set(moved_to=None)
    monkeypatch.setenv("JIRA_API_TOKEN", "a-wrong-one")
    assert "401" in cli("sync").err
    site.configure(label="agent", jira="ftp://127.0.0.1", token="my-own-token")
    assert "is wrong: `jira` should be an address" in (said := cli("sync").err) and "my-own-token" not in said
    site.configure(label="agent")
    repo.write(".featledger.toml", preferences_path().read_text())
    preferences_path().unlink()
    site.set(log=[])
    assert "No tracker is set" in cli("sync").err and "your own config" in cli("status").err
    assert site.get("log") == []


@slow
@only_jira
@pytest.mark.parametrize("worktree", [None, False])
def test_a_job_asks_in_the_tracker_takes_the_answer_and_closes_the_issue(site, repo, worktree):
    repo.edit("F1", status="deprecated")
    site.cli("accept", "--all", "--yes")
    site.promoted()
    site.configure(label="agent", every=0.5)
    night = Night(repo)
    ask = "echo '- [ ] Which colour?' >> BACKLOG.md; featledger block F2 --reason Unclear"
    with night.running(f"if [ $TRY = 1 ]; then {ask}; else build; fi", worktree=worktree) as ending:
        wait_for(lambda: "Which colour?" in "".join(site.comments(1)))
        site.say(1, model.ME, "Teal")
        assert ending.result(60).passed == 1
    assert "Teal" in night.prompts[-1] and "Sync:" not in night.feed
    assert site.issue(1)["closed"] and len(site.comments(1)) == 3


@slow
@only_jira
@pytest.mark.parametrize("was_made", [True, False])
def test_an_epic_gets_each_sub_issue_once_though_the_search_never_catches_up(site, was_made):
    site.promoted()
    site.edit(1, epic=True, locked=True)
    site.split()
    site.set(index=site.get("issues"))
    site.add(*["Another team's"] * 150, labels=[])
    site.add(*["Spam"] * 250, deleted=True)
    assert "locked" in site.sync(code=1)["problems"][0]
    site.edit(1, locked=False)
    before = site.get("issues")
    site.killed(after=1)
    if not was_made:
        site.set(issues=before)
    site.sync()
    parts = [(each["title"], each["parent"]) for each in site.get("issues")[len(before) :]]
    assert parts == [("Part F3", 1), ("Part F4", 1)]
    site.assert_settled()


@slow
@only_jira
def test_a_sub_issue_that_is_hidden_from_us_is_made_once(site):
    site.promoted()
    site.split()
    site.set(hides_new=True)
    site.sync(code=1)
    assert site.actions() == ["gone", "gone"] and len(site.get("issues")) == 3
    site.assert_settled()


@slow
@pytest.mark.parametrize("then", ["undone by a person", "never arrived", "left alone"])
def test_a_closing_and_a_reopening_are_each_made_once_after_a_kill(site, repo, cli, then):
    site.promoted()
    for closed in (True, False):  # an earlier closing is not taken for ours
        site.edit(1, closed=closed)
    site.build("F2")
    repo.commit()

    def interrupt(action, closed):
        before = site.issue(1)
        site.killed(after=2)  # the first write is the comment
        assert site.issue(1)["closed"] == closed
        if then == "never arrived":
            site.edit(1, closed=before["closed"], moves=before["moves"])
        elif then == "undone by a person":
            site.edit(1, closed=not closed)
        planned = site.sync("--dry-run")
        assert site.sync() == planned
        assert [each["action"] for each in planned["pushed"]] == [action] * (then == "never arrived")
        assert site.issue(1)["closed"] == (closed != (then == "undone by a person"))
        site.assert_settled()

    interrupt("close", True)
    site.edit(1, closed=True)
    repo.write("F2.txt", "broken")
    assert cli("verify", "F2").code == 1
    interrupt("reopen", False)


@slow
def test_a_regression_reopens_an_issue_whose_closing_got_no_reply(site, repo, cli):
    site.promoted()
    site.build("F2")
    repo.commit()
    site.killed(after=2)
    repo.write("F2.txt", "broken")
    assert cli("verify", "F2").code == 1
    assert site.actions() == ["update", "reopen"] and not site.issue(1)["closed"]


@slow
@only_jira
def test_a_search_that_lags_undoes_no_edit_and_no_closing(site):
    site.add("Old words", "Unwanted")
    site.sync()
    before = site.get("issues")
    site.edit(1, title="New words")
    site.edit(2, closed=True)
    assert site.actions() == ["edited", "closed"]
    site.set(index=before)
    site.assert_settled()


@slow
def test_a_persons_reopening_outlasts_a_lost_store(site, repo, cli):
    site.promoted()
    site.split()
    site.build("F3", "F4")
    repo.commit()
    site.killed(after=3)  # its first comment says that it closes the issue, which it has yet to do
    assert site.actions().count("close") == 3
    for number in (1, 2):
        site.edit(number, closed=False)
    site.lose_store()
    site.assert_settled()
    repo.write("F4.txt", "broken")
    assert cli("verify", "F4").code == 1
    site.sync()
    assert not site.issue(3)["closed"]


@slow
def test_a_regression_reopens_an_issue_that_was_closed_before_the_store_was_lost(site, repo, cli):
    site.promoted()
    site.build("F2")
    repo.commit()
    assert site.actions() == ["comment", "close"]
    site.lose_store()
    repo.write("F2.txt", "broken")
    assert cli("verify", "F2").code == 1
    assert site.actions() == ["update", "reopen"]
    site.assert_settled()


@slow
@only_jira
@pytest.mark.parametrize(
    "body",
    [
        "word " * 500,
        "A line\n" * 50,
        BODY + "".join(f"\n- Also {n}" for n in range(100)),
        BODY + " word" * 150,
    ],
    ids=["line", "lines", "criteria", "criterion"],
)
def test_a_shortened_issue_says_so_and_an_edit_of_the_rest_arrives(site, body):
    site.add("Long", body=body + " end")
    assert "shortened" in site.sync()["pulled"][0]["text"] and "The issue has more" in site.entries[0].body
    site.edit(1, body=body + " other end")
    assert site.actions() == ["edited"]


@slow
@only_jira
def test_the_persons_own_secrets_reach_no_tracker(site, cli):
    site.promoted()
    secrets = {"webhook_secret": "plum-horse-window", "notify_url": "ntfy://127.0.0.1/my-private-topic"}
    own = "".join(f"{name} = '{value}'\n" for name, value in secrets.items())
    preferences_path().write_text(own + preferences_path().read_text())
    cli("backlog", "add", f"F2: is it {' or '.join([*secrets.values(), new_token()])} then?")
    site.sync()
    assert "is it *** or *** or *** then?" in site.comments(1)[1]
