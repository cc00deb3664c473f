import subprocess
import sys
from contextlib import nullcontext

import pytest
from textual import events

from featledger.gate.backlog import add as add_entries
from featledger.model.errors import WriteError
from featledger.notes.backlog.reader import read_backlog
from featledger.project import backlog_project
from featledger.snapshot.build import take_snapshot
from featledger_tui.keymap import ACTIONS, Where
from support import LEDGER, feature

NAMES = {" ": "space", "\r": "enter", "\x13": "ctrl+s"}
# It appends as an agent's `>>` does, until its input closes.
APPENDER = """
import itertools, select, sys
for n in itertools.count():
    with open(sys.argv[1], "a") as backlog:
        backlog.write(f"- [ ] Appended {n}\\n")
    print(n, flush=True)
    if select.select([sys.stdin], [], [], 0.1)[0]:
        break
"""


@pytest.fixture
def backlog(repo):
    def write(*texts, **options):
        repo.begin(feature("F1"))
        repo.write("BACKLOG.md", "".join(f"- [ ] {text}\n" for text in texts))
        return repo.open(**options)

    return write


def text_of(repo):
    return (repo.root / "BACKLOG.md").read_text()


def waiting(repo):
    return [entry.text for entry in read_backlog(repo.root / "BACKLOG.md").entries if not entry.done]


def line_of(repo, words):
    return next(line for line in text_of(repo).splitlines() if words in line)


async def show_backlog(person):
    await person.sees("3 Backlog (")
    await person.type("3")


@pytest.mark.slow
async def test_twenty_entries_typed_ahead_while_a_script_appends(repo, backlog, workbench):
    keys = ["m"] * 20
    keys[3], keys[11] = "Dnot worth it\r", "Dgone already\r"
    keys[6], keys[15] = "ayes, keep it\r", "ano\r"
    keys[8] = "p\x13"
    texts = [f"Entry {n:02}{'?' if key[0] == 'a' else ''}" for n, key in enumerate(keys)]
    async with workbench(backlog(*texts), size=(80, 24)) as person:
        await show_backlog(person)
        command = [sys.executable, "-c", APPENDER, repo.root / "BACKLOG.md"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as script:
            await person.stops_seeing("3 Backlog (20)")
            for key in "".join(keys):
                person.app.post_message(events.Key(NAMES.get(key, key), key))
            # One wait for each write: on a busy machine, all twenty outlast a single wait's patience.
            for text in texts:
                await person.until(lambda text=text: "?" in text or text not in waiting(repo))
            appended = [f"Appended {n}" for n in range(int(script.communicate()[0].split()[-1]) + 1)]
        await person.sees(f"3 Backlog ({len(appended) + 2})")
    # An answered question stays open, for the agent.
    assert waiting(repo) == [texts[6], texts[15], *appended]
    assert "not worth it" in line_of(repo, "Entry 03")
    assert "gone already" in line_of(repo, "Entry 11")
    assert "yes, keep it" in line_of(repo, "Entry 06")
    assert "F2" in line_of(repo, "Entry 08")
    assert "Entry 08" in repo.open().ledger.read_text()
    assert all(text in text_of(repo) for text in texts)


@pytest.mark.slow
async def test_several_at_once_then_undo_and_the_finished(repo, backlog, workbench):
    async with workbench(backlog("Apples", "Pears", "Plums")) as person:
        await show_backlog(person)
        await person.type(" j ")
        assert "2 marked" in person.text("backlog")
        await person.type("m")
        await person.until(lambda: waiting(repo) == ["Pears"])
        assert "Apples" not in person.text("backlog")
        await person.type("h")
        assert "✓ Apples" in person.text("backlog")
        await person.type("U")
        await person.sees("○ Apples", "backlog")
        # The watcher may never see the file between these two.
        await person.type("mU")
        await person.press("+")
        await person.type("Figs\r")
        await person.sees("3 Backlog (4)")
        assert waiting(repo) == ["Apples", "Pears", "Plums", "Figs"]


@pytest.mark.slow
async def test_filter_group_and_merge(repo, backlog, workbench):
    texts = ("web/b.py: retry the failed upload", "api/a.py: slow", "web/b.py: retry failed uploads", "Tidy")
    async with workbench(backlog(*texts)) as person:
        await show_backlog(person)
        await person.type("O")
        assert "web/b.py 2" in person.text("backlog")
        await person.type("/retry\r")
        assert "2 of 4" in person.text("backlog")
        assert "≈ Like" in person.text("detail")
        await person.type("M")
        await person.until(lambda: len(waiting(repo)) == 3)
        await person.press("escape")
        await person.sees("api/a.py: slow", "backlog")


@pytest.mark.slow
async def test_a_typed_reason_survives_a_refusal(repo, backlog, workbench, monkeypatch):
    def refuse(*_):
        raise WriteError("The disk is full.")

    async with workbench(backlog("Apples", "Pears")) as person:
        await show_backlog(person)
        with monkeypatch.context() as broken:
            broken.setattr("featledger.gate.backlog.drop", refuse)
            await person.type("Dout of season\r")
            await person.sees("! Apples", "backlog")
        await person.type("k")
        assert "The disk is full." in person.text("detail")
        await person.type("D")
        await person.sees("out of season")
        # The agent rewords it while the dialog is up.
        repo.write("BACKLOG.md", "- [ ] Quinces\n- [ ] Pears\n")
        await person.type("\r")
        await person.sees("Quinces", "backlog")
        assert "Not saved" in person.text("backlog")
        await person.press("g", "D", "up", "enter")
        await person.until(lambda: waiting(repo) == ["Pears"])
        assert "out of season" in line_of(repo, "Quinces")


async def test_the_named_file_opens_at_its_line_or_the_reason_is_given(
    repo, backlog, workbench, monkeypatch, tmp_path_factory
):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "secret.py").touch()
    project = backlog("api/gone.py: a", "api/link.py: b", "api/errors.py:12: c")
    repo.write("api/errors.py", "")
    (repo.root / "api/link.py").symlink_to(outside / "secret.py")
    monkeypatch.setenv("VISUAL", f"""sh -c 'echo "$@" >> {outside}/opened' editor""")
    async with workbench(project) as person:
        monkeypatch.setattr(person.app, "suspend", nullcontext)  # the pilot has no terminal to lend
        await show_backlog(person)
        await person.type("e")
        await person.sees("api/gone.py does not exist")
        await person.type("je")
        await person.sees("outside the project")
        await person.type("je")
        await person.until((outside / "opened").exists)
    assert (outside / "opened").read_text() == f"+12 {repo.root.resolve() / 'api/errors.py'}\n"


async def test_a_note_goes_to_the_journal_from_any_tab(repo, workbench):
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.type("NLeave the schema alone\r")
        await person.sees("Leave the schema alone", "journal")


async def test_read_only_offers_no_triage_and_changes_nothing(repo, backlog, workbench):
    async with workbench(backlog("a.py: keep it?", read_only=True)) as person:
        await show_backlog(person)
        assert person.text("footer").split()[:2] == ["/", "filter"]
        for action in ACTIONS.values():
            if action.where is Where.BACKLOG and action.withheld:
                await person.press(action.keys[0])
                assert person.app.screen is person.app.main
        await person.sees("The workbench is read-only")
    assert text_of(repo) == "- [ ] a.py: keep it?\n"


HEADINGS = "# Backlog\n\nKeep [b]this[/b] file short.\n\n" + "".join(
    f"## Export kind {n}\n\n**Priority:** P{n % 4}\n\nAsked for by [red]team{n}.\n\n"
    f"### Acceptance criteria\n\n- [ ] Choose kind {n}\n- [ ] A file is saved\n\n"
    for n in range(10)
)


async def test_ten_entries_become_ten_items_in_twelve_keys_and_one_undo(repo, workbench):
    repo.begin(feature("F1", priority="critical"), feature("F2", priority="low"))
    repo.write("BACKLOG.md", HEADINGS)
    ledger = (repo.root / LEDGER).read_bytes()
    async with workbench(repo.open(), size=(80, 24)) as person:
        await person.sees("3 Backlog (10)")
        await person.type("3" + " " * 10 + "p")
        await person.until(lambda: len(repo.items()) == 12 and not waiting(repo))
        items = repo.open().read_ledger().items[2:]
        assert [(item.description, item.steps, item.priority) for item in items] == [
            (f"Export kind {n}", (f"Choose kind {n}", "A file is saved"), priority)
            for n, priority in enumerate((["critical", "high", "medium", "low"] * 3)[:10])
        ]
        assert all(item.id in line_of(repo, item.description) for item in items)
        await person.type("U")
        await person.sees("3 Backlog (10)")
        await person.until(lambda: (repo.root / LEDGER).read_bytes() == ledger)
    assert text_of(repo) == HEADINGS


async def test_a_backlog_is_read_searched_and_promoted_without_a_ledger(repo, workbench):
    repo.write("BACKLOG.md", HEADINGS)
    async with workbench(backlog_project(repo.root)) as person:
        await person.sees("Asked for by [red]team0.", "detail")
        await person.press(".")
        await person.sees("3  Keep [b]this[/b] file short.")
        await person.press("escape")
        await person.type("/team7\r")
        await person.sees("○ Choose kind 7", "detail")
        assert not (repo.root / LEDGER).exists()
        await person.press("p", "ctrl+s")
        await person.sees("Promoted to F01")
        await person.type("1/backlog.md\r")
        await person.sees("1 of 1", "features")
    assert repo.open().read_ledger().items[0].priority == "P3"


@pytest.mark.parametrize("acts", [False, True])
def test_a_ledger_written_after_triage_without_one_needs_no_review(repo, acts):
    repo.write("BACKLOG.md", HEADINGS)
    project = backlog_project(repo.root)
    take_snapshot(project)
    assert not project.store.path.exists()
    if acts:
        add_entries(project, ["Export as PDF"])
    repo.write(project.name, '[{"description": "A", "passes": false, "verify": "make a"}]')
    snapshot = take_snapshot(repo.open())
    assert len(snapshot.entries) == 1 and not snapshot.reviews


@pytest.mark.parametrize(("priority", "first"), [("P3", "F1"), ("P0", "F2")])
def test_only_an_urgent_item_overtakes_those_without_a_priority(repo, priority, first):
    repo.begin(feature("F1"), feature("F2", priority=priority))
    assert take_snapshot(repo.open()).next.id == first
