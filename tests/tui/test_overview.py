import json
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace

import pytest

from featledger.gate.auto_check import set_auto_check
from featledger.gate.verification import verify
from featledger.jobs import control
from featledger.model.alarms import Alarm
from featledger.store.job_locks import holding
from featledger.views.project_row import ProjectRow, open_folders
from featledger_tui.overview.app import Overview
from support import LEDGER, Repo, feature


@pytest.fixture
def pair(tmp_path):
    shop, blog = Repo(tmp_path / "shop"), Repo(tmp_path / "blog")
    shop.begin(feature("S1", "passing"), feature("S2"), feature("S3"))
    blog.begin(feature("B1", "passing"), feature("B2"), feature("B3"))
    return shop, blog


@pytest.fixture
def overview(person_at):
    @asynccontextmanager
    async def opened(*folders, read_only=False):
        app = Overview(open_folders(folders, read_only))
        app.rung = []
        app.bell = lambda: app.rung.append(True)
        async with app.run_test(size=(100, 24), notifications=True) as pilot:
            person = person_at(pilot)
            person.row = lambda name: next((text for text in person.lines() if f"{name}  " in text[:30]), "")
            await person.until(lambda: "Projects" in person.text() and "Reading" not in person.text())
            yield person

    return opened


def test_a_project_named_twice_is_one_row_and_like_names_differ(tmp_path):
    for name in ("work/api", "play/api", "site"):
        Repo(tmp_path / name, init=False).write_ledger(feature("A"))
    mono = Repo(tmp_path / "mono")
    for name in ("web", "cli"):
        mono.write(f"{name}/{LEDGER}", json.dumps([feature("A")]))
    (tmp_path / "mono/web/src").mkdir()
    (tmp_path / "link").symlink_to("site")
    named = ("work/api", "site", "link", "play/api", "mono/web", "mono/cli", "mono/web/src")
    sites = open_folders([tmp_path / name for name in named])
    assert [site.name for site in sites] == ["work/api", "site", "play/api", "web", "cli"]


def test_a_stall_holds_until_the_next_activity(repo):
    repo.begin(feature("A"))
    snapshot, stall = repo.snapshot(), Alarm("stall", "Quiet")
    stalled = ProjectRow(open_folders([repo.root])[0]).with_snapshot(snapshot).with_alarm(stall)
    assert stalled.with_snapshot(snapshot).alarms == (stall,)
    assert stalled.with_snapshot(replace(snapshot, last_activity=1.0)).alarms == ()


@pytest.mark.parametrize(
    ("words", "said"),
    [((".", ".", "--ledger", LEDGER), "cannot go with several"), ((".", "typo"), "no folder typo")],
)
def test_bad_usage_is_named(repo, cli, words, said):
    repo.write_ledger(feature("A"))
    done = cli(*words)
    assert (done.code, said in done.err) == (4, True)


async def test_a_missing_or_broken_ledger_is_a_row_until_it_is_mended(tmp_path, overview):
    empty, broken = Repo(tmp_path / "empty"), Repo(tmp_path / "[b]roken")
    broken.write(LEDGER, '{"features": [')
    async with overview(empty.root, broken.root) as person:
        assert "No ledger" in person.row("empty")
        assert LEDGER in person.row("[b]roken")
        await person.press("enter", "+")
        assert person.app.screen is person.app.projects
        for repo in (empty, broken):
            repo.write_ledger(feature("A1", "active"))
        await person.until(lambda: all("active A1" in person.row(name) for name in ("empty", "[b]roken")))


@pytest.mark.slow
async def test_going_in_and_out_keeps_both_places(pair, overview):
    shop, blog = pair
    async with overview(shop.root, blog.root) as person:
        await person.press("j", "enter")
        await person.sees("thing B3")
        await person.press("j", "s")
        await person.sees("B2 is active")
        await person.press("slash", "0", "escape")
        assert person.app.screen is not person.app.projects
        await person.press("0")
        await person.until(lambda: "active B2" in person.row("▌blog"))
        blog.edit("B3", description="Reworded meanwhile")
        await person.press("enter")
        await person.sees("Reworded meanwhile")
        assert person.app.screen.deck.tab.entry().id == "B2"


@pytest.mark.slow
async def test_each_alarm_rings_once_wherever_the_person_is(pair, overview):
    shop, blog = pair
    async with overview(shop.root, blog.root) as person:
        shop.edit("S1", status="failing")
        await person.until(lambda: any(text.startswith("shop: S1") for text in person.toasts))
        assert "! 1" in person.row("shop")
        await person.press("enter")
        await person.until(lambda: (seen := person.app.screen.snapshot) and seen.notes_read)
        blog.write("BACKLOG.md", "- [ ] Question: which colour?\n")
        await person.until(lambda: any(text.startswith("blog: A question") for text in person.toasts))
        await person.sees("findings in blog")
        shop.write("BACKLOG.md", "- [ ] Question: which size?\n")
        await person.until(lambda: any("which size" in text for text in person.toasts))
        await person.press("0", "n")
        await person.until(lambda: "! 2" in person.row("shop") and person.row("▌blog"))
        assert len(person.app.rung) == 3


@pytest.mark.slow
async def test_an_edit_to_the_code_shows_and_auto_check_goes_on(repo, overview):
    repo.write("src/app.py", "1")
    project = repo.begin(feature("A", command="test -d src"))
    verify(project, "A")
    async with overview(repo.root, repo.root) as person:
        await person.sees("1 verified")
        repo.write("src/app.py", "2")
        await person.sees("1 stale")
        repo.commit()
        set_auto_check(project, True)
        await person.sees("1 verified")


@pytest.mark.slow
async def test_a_job_starts_in_the_selected_project_and_shows_in_its_row(pair, overview, monkeypatch):
    shop, blog = pair
    project = blog.open()
    async with overview(shop.root, blog.root) as person:
        with ExitStack() as driver:
            # The lock is all that the overview sees of a driver.
            monkeypatch.setattr(control, "launch", lambda at, n: driver.enter_context(holding(at.store, n)))
            await person.press("j", "+")
            await person.sees("New job in blog")
            await person.press("tab", "p", "i", "ctrl+s")
            await person.sees("it has no sandbox")
            await person.press("y")
            await person.until(lambda: "▶ Smoke" in person.row("blog"))
            assert (control.jobs_of(project)[0].setup.agent, control.jobs_of(shop.open())) == ("pi", ())
            # The job works in a worktree, which leaves room for another.
            await person.press("+")
            await person.sees("New job in blog")
            await person.press("escape")
            await person.stops_seeing("New job in blog")
            assert person.app.parting().startswith("blog: job 1 is still running.\n")
        await person.until(lambda: "interrupted" in person.row("blog"))
        assert not person.app.parting()


async def test_read_only_holds_outside_and_inside(pair, overview):
    shop, blog = pair
    async with overview(shop.root, blog.root, read_only=True) as person:
        assert "new job" not in person.text()
        await person.press("+")
        await person.until(lambda: any("read-only" in text for text in person.toasts))
        assert person.app.screen is person.app.projects
        await person.press("enter")
        await person.sees("thing S2")
        await person.press("j", "s")
        await person.until(lambda: any("read-only" in text for text in person.toasts))
    assert shop.git("status", "--porcelain") == ""
