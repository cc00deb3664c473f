"""The live page in real Chromium, on a phone's screen and a laptop's, light and dark."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from threading import Thread
from urllib.parse import urlsplit

import pytest
from PIL import Image

from browser import Tab, chromium
from featledger.gate import backlog
from featledger.gate.verification import verify
from featledger.store.page_links import link_to
from featledger.store.page_token import new_token
from scripted import Night, item
from support import feature
from webapp.notes_app import RUNNERS

pytestmark = pytest.mark.skipif(not RUNNERS, reason="make browser installs Playwright")
SCREENS = list(product((390, 1280), ("light", "dark")))
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><i>a</i> ' + "long" * 15
ASKS = """
if [ $TRY = 1 ]; then featledger backlog add "$ID: Which index?"; featledger block $ID --reason Asked
else build; fi
"""


@pytest.fixture(scope="module")
def browser():
    with chromium(RUNNERS) as process:
        yield process


@pytest.fixture
def new_tab(browser):
    tabs = []

    def new(url, width=390, scheme="light"):
        tabs.append(tab := Tab(browser, width, scheme))
        tab.open(url)
        return tab

    yield new
    assert [fault for tab in tabs for fault in tab.close()] == []


@contextmanager
def served(repo, port=0):
    """The URL of a real `featledger serve`, which is killed on leaving."""
    command = [sys.executable, "-m", "featledger_cli", "serve", "--port", str(port)]
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def dev_server():
    """The URL of a project's own app on another port, and the head of each request that it gets."""
    heads = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heads.append(f"{self.requestline}\n{self.headers}")
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<h1>The app</h1>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", heads
        finally:
            server.shutdown()


def test_another_port_gets_nothing_and_a_link_without_the_token_works_after_one_scan(repo, new_tab, browser):
    repo.begin(feature("A"))
    with served(repo) as url, dev_server() as (app, heads):
        token, link = url.partition("?token=")[2], link_to(repo.root)
        tab = new_tab(url)
        assert token not in link and tab.evaluate("location.href") == link
        tab.run("await page.evaluate((app) => { location.href = app }, app)", app=app)
        tab.shows("h1", "The app")
        assert heads and not any(token in head or "cookie" in head.lower() for head in heads)
        assert tab.evaluate("[document.cookie, document.referrer, localStorage.length]") == ["", "", 0]
        assert tab.run("return page.context().cookies()") == []

        for address in (link, f"{link}?token=wrong", link):
            tab.open(address)
            tab.shows("#summary", "0 of 1 proven")
        stranger = Tab(browser, 390, "light")
        stranger.run("await page.goto(link); await expect(page.locator('#locked')).toBeVisible()", link=link)
        assert "thing A" not in stranger.run("return page.content()") and stranger.close() == []

        renewed = url.replace(token, new_token())
        repo.edit("A", description="Reworded")
        tab.run("await expect(page.locator('#locked')).toBeVisible()")
        tab.run("await expect(page.locator('#summary')).toBeHidden()")
        tab.open(renewed)
        tab.shows("#items", "Reworded")


def test_a_change_arrives_without_disturbing_a_person_and_also_after_a_restart(repo, new_tab):
    repo.write("A.txt", "built")
    project = repo.begin(item("A"), *(feature(f"F{number}") for number in range(15)))
    asked = backlog.add(project, ["First?", "Second?"])
    second = "page.locator('.question', { hasText: 'Second?' }).getByLabel('Your answer')"
    with served(repo) as url:
        tabs = [new_tab(url, *screen) for screen in SCREENS]
        for tab in tabs:
            tab.shows("#summary", "0 of 16 proven")
            tab.run(f"await page.getByText('4 more').click(); await {second}.fill('Half a th')")
        verify(project, "A")
        backlog.done(project, asked[:1])
        for tab in tabs:
            tab.shows("#summary", "1 of 16 proven")
            tab.shows("#check .output", "built")
            tab.run("await expect(page.locator('.question')).toHaveCount(1)")
            assert tab.evaluate("document.activeElement.value") == "Half a th"
            assert tab.evaluate("document.querySelector('#more-items').open")
    for tab in tabs:
        tab.shows("#lost", "Connection lost")
        tab.press("Answer")
        tab.shows("#toast", "Your text is still here")
    repo.edit("F3", description="Reworded while it was down")
    with served(repo, port=urlsplit(url).port):
        for tab in tabs:
            tab.shows("#items", "Reworded while it was down")
            tab.run("await expect(page.locator('#lost')).toBeHidden()")
            assert tab.run(f"return {second}.inputValue()") == "Half a th"


def test_going_back_finds_the_place_in_the_list_and_a_stale_link_leads_to_the_front(repo, new_tab):
    repo.begin(*(feature(f"F{number}") for number in range(60)))
    row = "page.locator('#items a', { hasText: 'F55' })"
    with served(repo) as url:
        tab = new_tab(url)
        tab.run(f"await page.getByText('48 more').click(); await {row}.click()")
        tab.shows(".item h1", "F55")
        tab.run(f"await page.goBack(); await expect({row}).toBeInViewport()")
        tab.open(url.partition("?")[0] + "p/2")
        tab.shows("#summary", "0 of 60 proven")


@pytest.mark.parametrize(("width", "scheme"), SCREENS)
def test_a_parked_job_is_answered_and_goes_on(repo, new_tab, width, scheme):
    repo.begin(item("A"))
    night = Night(repo)
    with served(repo) as url, night.running(ASKS, worktree=None):
        tab = new_tab(url, width, scheme)
        tab.shows("#job-1 .heading", "parked")
        tab.shows(".question", "A: Which index?")
        tab.fill("A note for the agent", "Keep it small")
        tab.press("Send")
        tab.shows("#job-1", "For the next turn: Keep it small")
        tab.fill("Your answer", "A B-tree")
        tab.press("Answer")
        tab.shows("#job-1 .heading", "finished")
        tab.shows("#summary", "1 of 1 proven")
    assert "A B-tree" in night.prompts[-1] and "Keep it small" in night.prompts[-1]


def test_a_job_is_paused_resumed_and_stopped(repo, new_tab):
    repo.begin(item("A"))
    night = Night(repo)
    with served(repo) as url, night.running("hang", worktree=None):
        tab = new_tab(url)
        tab.shows("#job-1 .rows", "A user can do thing A")
        tab.press("Pause")
        tab.shows("#job-1 .heading", "pausing")
        tab.press("Stop")  # Playwright says no to the question
        tab.press("Resume")
        tab.shows("#job-1 .heading", "running")
        tab.run("page.on('dialog', (dialog) => dialog.accept())")
        tab.press("Stop")
        tab.shows("#job-1 .heading", "stopped")


def test_a_check_streams_while_it_runs(repo, new_tab, tmp_path):
    command = f"seq 200; until test -e {tmp_path}/go; do sleep 0.05; done; echo over"
    project = repo.begin(feature("A", command=command))
    with served(repo) as url, ThreadPoolExecutor(1) as thread:
        tab = new_tab(url)
        thread.submit(verify, project, "A")
        try:
            tab.shows("#check h2", "Verifying A")
            tab.shows("#check .output", "199\n200")
        finally:
            (tmp_path / "go").touch()
        tab.shows("#check .output", "200\nover")
        tab.shows("#check .pill", "pass")


def test_markup_stays_text_and_an_item_shows_its_screenshot(repo, new_tab):
    Image.new("RGB", (1500, 40), "blue").save(repo.root / "shot.png")
    project = repo.begin(feature("A", command='cp shot.png "$FEATLEDGER_ARTIFACTS/Look.png"', steps=["Look"]))
    verify(project, "A")
    with served(repo) as url:
        tabs = [new_tab(url, *screen) for screen in SCREENS]
        repo.edit("A", description=MARKUP, notes=MARKUP)
        for tab in tabs:
            tab.shows("#items", MARKUP)
            assert_whole(tab)
            tab.run("await page.locator('#items a').click()")
            tab.shows(".item h1", MARKUP)
            tab.run("await expect(page.getByAltText('Screenshot')).toHaveJSProperty('naturalWidth', 1500)")
            assert_whole(tab)
            red = tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
            assert (int(red) < 128) == (tab.scheme == "dark")


def assert_whole(tab):
    assert tab.evaluate("document.querySelectorAll('body script, i, [onerror]').length") == 0
    assert tab.evaluate("document.documentElement.scrollWidth") == tab.run("return page.viewportSize().width")
