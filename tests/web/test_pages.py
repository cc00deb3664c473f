"""What the live pages show, without a server or a browser."""

import time
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from PIL import Image

from featledger.gate import backlog
from featledger.gate.verification import verify
from featledger.jobs import control
from featledger.model.jobs import JobState, Lane, Phase
from featledger.model.secrets import learn_variables
from featledger.snapshot.evidence import galleries
from featledger.snapshot.full import take_full_snapshot
from featledger.views.project_row import ProjectRow, open_folders
from featledger_web import pages
from featledger_web.events import _event
from featledger_web.rendering import shares
from scripted import Night
from support import feature

MARKUP = '"><script>alert(1)</script><b onclick=x>{{ 7 * 7 }}'
SECRET = "ghp_" + "a1B2" * 9
TEXT = f"{MARKUP} {SECRET}"


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.html, self.words, self.attributes = pages.shell(page), [], []
        self.feed(self.html)
        self.text = " ".join(self.words)

    def handle_starttag(self, tag, attributes):
        self.attributes += [(tag, name, value) for name, value in attributes]

    def handle_data(self, data):
        self.words += data.split()

    def values(self, tag, name):
        return [each[2] for each in self.attributes if each[:2] == (tag, name)]


def serve(repo, read_only=False, **changes):
    (folder,) = open_folders([repo.root], read_only)
    snapshot = replace(take_full_snapshot(repo.open()), **changes)
    return pages.Served(1, ProjectRow(folder).with_snapshot(snapshot), [TEXT], may_start=True)


@pytest.fixture
def busy(repo):
    """A project with markup and a secret wherever there is text."""
    Image.new("RGB", (9, 9)).save(repo.root / "shot.png")
    check = 'cp shot.png "$FEATLEDGER_ARTIFACTS/Look.png"'
    words = {"description": TEXT, "steps": ["Look", TEXT], "notes": TEXT, "category": TEXT}
    project = repo.begin(feature("A", command=check) | words, feature("B"), feature("C", "passing") | words)
    verify(project, "A")
    backlog.add(project, [f"{MARKUP} or not?"])
    job = Night(repo).create(description=TEXT, workers=2, worktree=None)
    control.note(project, job.number, TEXT)
    lane = Lane(1, JobState.RUNNING, Phase.CODE, 5.0, "B", "B", TEXT, 2, 3)
    return serve(repo, jobs=(replace(control.jobs_of(project)[0], state=JobState.RUNNING, lanes=(lane,)),))


def item_page(served, id, address=lambda path: f"/picture/{path.name}"):
    entry = served.row.snapshot.find(id)
    return pages.item(served, entry.key, galleries(entry, [entry.last_run]), address)


def test_every_page_shows_text_as_text_and_no_secret(busy):
    for page in map(Parsed, (pages.overview([busy]), pages.project(busy), item_page(busy, "A"))):
        assert MARKUP in page.text and SECRET[:8] not in page.html
        assert page.html.count("<script") == 1 and "<style" not in page.html
        assert not {name for _, name, _ in page.attributes} & {"onclick", "style"}


def test_a_project_leads_with_the_proven_and_then_the_question(busy, monkeypatch):
    page = pages.project(busy)
    shown = Parsed(page)
    order = ["1 of 3 proven 2 marked passing", "The agent asks", "Worker 1 Code turn 2 of 3", "Worker 2 idle"]
    order += ["Last check: A", "The list"]
    assert (places := list(map(shown.text.index, order))) == sorted(places)
    actions = ["answer", "job/1/note", "job/1/pause", "job/1/stop", "start"]
    assert shown.values("form", "action") == [f"/p/1/{action}" for action in actions]
    later = time.time() + 100
    monkeypatch.setattr(time, "time", lambda: later)
    assert pages.project(busy) == page


def test_an_item_shows_only_the_pictures_that_are_served(busy):
    assert Parsed(item_page(busy, "A")).values("img", "src") == ["/picture/Look.png"]
    unserved = Parsed(item_page(busy, "A", lambda path: None))
    assert not unserved.values("img", "src") and "not served" in unserved.text
    assert "not in the ledger" in Parsed(pages.item(busy, "no such key", [], str)).text


def test_a_read_only_project_has_no_form_and_an_unread_one_says_why(repo):
    backlog.add(repo.begin(feature("A")), ["Which one?"])
    served = serve(repo, read_only=True)
    page = pages.project(served)
    assert "Which one?" in Parsed(page).text and not Parsed(page).values("form", "action")
    unread = pages.project(replace(served, row=ProjectRow(served.row.folder, problem="It is no JSON.")))
    assert "It is no JSON." in Parsed(unread).text


def test_one_claim_among_many_items_shows_in_the_bar(repo):
    repo.write_ledger(*(feature(f"F{number}") for number in range(300)), feature("C", "passing"))
    claim, rest = shares(repo.snapshot())
    assert (claim.label.word, claim.items, claim.start, rest.items) == ("claimed", 1, 0, 300)
    assert claim.width > 1.5 and rest.start + rest.width == pytest.approx(100, abs=0.02)


def test_a_change_in_a_long_list_renders_and_sends_only_its_row(repo, monkeypatch):
    repo.write_ledger(*(feature(f"F{number}") for number in range(300)))
    served, rendered, render = serve(repo), [], pages.render
    before = pages.project(served)
    repo.edit("F200", status="passing", description="Uses quince-7-marmalade")
    served = replace(serve(repo), item_rows=served.item_rows)
    monkeypatch.setattr(
        pages, "render", lambda name, /, **rest: rendered.append(name) or render(name, **rest)
    )
    after = pages.project(served)
    assert rendered.count("item_row.html") == 1 and after == pages.project(serve(repo))
    assert len(_event(after, before.regions)) < 3000 < len(after.regions["items"]) / 10
    assert "quince" in after.regions["items"]
    learn_variables({"SHOP_TOKEN": "quince-7-marmalade"})
    assert "quince" not in pages.project(served).regions["items"]


def test_a_job_that_stands_still_needs_the_person(repo):
    repo.begin(feature("A", command="test -e A"))
    assert "Nothing needs you" in pages.project(serve(repo)).regions["needs"]
    job = Night(repo).create()
    for state, words in ((JobState.PARKED, "is parked. Merge it"), (JobState.INTERRUPTED, "was interrupted")):
        served = serve(repo, jobs=(replace(job, state=state, reason="Merge it"),))
        assert words in pages.project(served).regions["needs"]
