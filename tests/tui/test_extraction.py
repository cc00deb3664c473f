import json
import threading
from contextlib import asynccontextmanager

import pytest

from featledger.config.loader import preferences_path
from featledger.extract.candidate import SourceLine
from featledger.extract.excerpt import excerpt
from featledger.extract.inventory import extract
from featledger.gate.edits import create_ledger
from featledger.gate.transitions import bind
from featledger.model.errors import Refused, WriteError
from featledger.project import new_project, open_project
from featledger_cli.main import main
from featledger_cli.verbs import workbench as verb
from featledger_tui.extraction.choices import Choices, Fate
from featledger_tui.extraction.welcome import Welcome

SCHEMA = "CREATE TABLE audits (id int); -- FIXME: index it\n"
APP = """from flask import Flask

app = Flask(__name__)
"""
ROUTE = """

@app.get("/{0}")
def list_{0}():
    return "[bold]{0}[/] \x1b[2J"
"""


def write_app(folder, *nouns):
    (folder / "app.py").write_text(APP + "".join(map(ROUTE.format, nouns)))


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    write_app(folder, "books", "carts", "orders", "reviews")
    (folder / "schema.sql").write_text(SCHEMA)
    return folder


@pytest.fixture
def welcome(shop, person_at):
    @asynccontextmanager
    async def opened():
        async with Welcome(new_project(shop), "Looked high and low.").run_test(notifications=True) as pilot:
            yield person_at(pilot)

    return opened


def items(folder):
    return json.loads((folder / "feature_list.json").read_text())["features"]


@pytest.mark.slow
async def test_the_first_ledger_is_written_only_on_saving(shop, welcome):
    async with welcome() as person:
        await person.sees("Looked high and low.")
        await person.type("I")
        await person.sees("10 to 15")
        await person.sees('"[bold]books[/] \ufffd[2J"')
        await person.type("2")
        await person.sees("Tables that nothing explains 1")
        await person.sees("FIXME index it")
        await person.type("1DUD  Mje")
        await person.sees("Rewrite a candidate")
        await person.type(" of a book")
        await person.press("ctrl+s")
        await person.sees("2 kept, 1 dropped")
        await person.press("ctrl+q")
        await person.sees("none of it is saved")
        await person.type("n")
        assert not (shop / "feature_list.json").exists()
        await person.press("ctrl+s")
    assert [entry.id for entry in person.app.return_value] == [item["id"] for item in items(shop)]
    assert [item["status"] for item in items(shop)] == ["not_started"] * 2
    assert items(shop)[1]["description"].endswith(" of a book")
    assert not extract(open_project(shop)).candidates


async def test_the_assistant_gives_a_draft_steps_from_its_source(shop, welcome, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "answer").write_text(
        '[{"description": "A user sees the books", "steps": ["Open the shelf"]}]'
    )
    preferences_path().parent.mkdir(parents=True)
    preferences_path().write_text(f'assistant = "cat > {tmp_path}/asked; cat {tmp_path}/answer"')
    async with welcome() as person:
        await person.type("I")
        await person.sees("10 to 15")
        await person.type("i")
        await person.sees("Open the shelf")
        await person.press("ctrl+s")
        await person.sees("1 kept")
        await person.press("ctrl+s")
    assert items(shop)[0]["steps"] == ["Open the shelf"]
    assert "def list_books" in (tmp_path / "asked").read_text()


async def test_a_scan_shows_its_progress_and_can_be_left(shop, welcome, monkeypatch):
    left = threading.Event()

    def slow(where, progress):
        progress(1, 2, "flask")
        left.wait(60)
        return extract(where, progress)

    monkeypatch.setattr("featledger_tui.extraction.scan.extract", slow)
    async with welcome() as person:
        await person.type("I")
        await person.sees("━───────────────   flask")
        await person.type("pDeq")
        await person.sees("has no ledger yet")
        left.set()
        await person.type("q")
    assert person.app.return_value is None
    assert sorted(path.name for path in shop.iterdir()) == ["app.py", "schema.sql"]


async def test_a_double_click_saves_once(shop, welcome):
    async with welcome() as person:
        await person.type("I")
        await person.sees("10 to 15")
        await person.type("p")
        await person.click("Ctrl+S save", times=2)
        await person.until(lambda: person.app.return_value)
    assert len(items(shop)) == 1


async def test_the_form_refuses_a_dependency_that_would_spoil_the_whole_save(shop, welcome):
    async with welcome() as person:
        await person.type("I")
        await person.sees("10 to 15")
        await person.type("e")
        await person.sees("Rewrite a candidate")
        await person.press("tab", "tab", "tab", "tab", "F", "9", "ctrl+s")
        await person.sees("has no item 'F9'")
        await person.press("escape")
        await person.type("pkpq")  # A choice that was taken back is nothing to ask about.
        await person.sees("has no ledger yet")
    assert not (shop / "feature_list.json").exists()


async def test_an_empty_ledger(shop, welcome):
    async with welcome() as person:
        await person.click("Start an empty ledger")
    assert person.app.return_value == items(shop) == []


@pytest.mark.slow
async def test_a_later_run_offers_what_is_new_and_one_key_verifies_it(shop, workbench):
    choices = Choices(extract(shop).candidates)
    choices.decide(choices.rows, Fate.KEPT)
    choices.save(new_project(shop))
    write_app(shop, "carts", "orders", "reviews", "parcels")
    async with workbench(open_project(shop), size=(80, 24)) as person:
        await person.type("I")
        await person.sees("Candidates (1)")
        await person.type("3")
        await person.sees("Its source has gone")
        await person.type("1p")
        await person.press("ctrl+s")
        await person.sees("1 new item, not passing yet.")
        await person.until(lambda: person.selected == "F05")
        bind(person.app.project, "F05", "grep -q parcels app.py", confirmed=True)
        await person.sees("V verifies the 1 with a command")
        await person.type("V")
        await person.sees("1 verified")


def test_drops_alone_or_an_agent_create_no_ledger(shop, monkeypatch):
    choices = Choices(extract(shop).candidates)
    choices.decide(choices.rows[:1], Fate.DROPPED)
    with pytest.raises(Refused, match="Keep at least one"):
        choices.save(new_project(shop))
    choices.decide(choices.rows[1:], Fate.KEPT)
    monkeypatch.setenv("AI_AGENT", "1")
    with pytest.raises(Refused, match="Only a person"):
        choices.save(new_project(shop))
    assert not (shop / "feature_list.json").exists()


def test_creating_a_ledger_overwrites_nothing(tmp_path):
    (tmp_path / "feature_list.json").write_text("[]")
    assert create_ledger(tmp_path).read_text() == "[]"
    with pytest.raises(WriteError, match="Could not create"):
        create_ledger(tmp_path / "missing")


@pytest.mark.parametrize(
    ("terminal", "flags"),
    [(False, []), (True, ["--read-only"]), (True, ["--json"]), (True, ["--ledger", "x"])],
)
def test_no_offer_is_made_where_it_could_not_be_taken(shop, monkeypatch, capsys, terminal, flags):
    monkeypatch.setattr(verb, "has_screen", lambda: terminal)
    assert main([str(shop), *flags]) == 4
    assert "No ledger" in "".join(capsys.readouterr())


def test_an_excerpt_runs_from_the_decorators_to_the_next_block(shop):
    assert [number for number, _ in excerpt(shop, SourceLine("app.py", 7), 12)] == [6, 7, 8]
    assert excerpt(shop, SourceLine("app.py", 999), 12) == excerpt(shop, SourceLine("gone.py", 1), 12) == []
