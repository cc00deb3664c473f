"""Code that lacks a feature may lack the whole app, and then even a test that only opens it fails."""

import sys

import pytest

from featledger.gate.verification import verify
from featledger.proving.prove import prove
from support import feature
from webapp.notes_app import HERE, RUNNERS, NotesApp

pytestmark = pytest.mark.controls
LOADING = "emptied, but only while loading, before any assertion"
SERVER = (HERE / "app/server.py").read_text()
RENDERS = SERVER.replace('Path("index.html").read_text()', "str(render_page())").replace(
    "def clear():", 'def render_page():\n    return Path("index.html").read_text()\n\n\ndef clear():'
)
NAMESAKE = SERVER.replace("class Handler", "class Notes").replace(" Handler)", " Notes)")


def judged(app, words, test):
    """The outcome of that test and its reason, for an item with these words."""
    (found,) = prove(app.begin(feature("F", True, app.command_of(test), description=words))).items
    return found.outcome, found.why


@pytest.mark.parametrize(
    ("words", "server", "test", "outcome", "why"),
    [
        pytest.param("A user can add a note", NAMESAKE, "opens", "guess", LOADING, id="no answer"),
        pytest.param("Add a note in `render_page`", RENDERS, "opens", "guess", LOADING, id="no page"),
        pytest.param("Add a note in `render_page`", RENDERS, "add", "proven", "is broken", id="honest"),
        pytest.param(
            "Add a note in `do_POST`", SERVER, "add", "proven", "emptied", id="opens", marks=pytest.mark.slow
        ),
    ],
)
def test_a_failure_counts_only_where_the_app_still_opens(repo, words, server, test, outcome, why):
    app = NotesApp(repo)
    repo.write("server.py", server)
    found = judged(app, words, test)
    assert found[0] == outcome and found[1].endswith(why), found


@pytest.mark.skipif(not RUNNERS, reason="make browser installs Playwright")
def test_a_page_that_a_script_draws_is_opened_in_a_browser(repo):
    app = NotesApp(repo, in_browser=True)
    repo.write("index.html", '<body><script src="/draw.js"></script>')
    repo.write("draw.js", 'function drawPage() {\n  document.write("<h1>Notes</h1>");\n}\ndrawPage();\n')
    repo.write("server.py", SERVER.replace('Path("index.html")', 'Path(self.path[1:] or "index.html")'))
    outcome, why = judged(app, "Add a note in `drawPage`", "opens")
    assert outcome == "guess" and why.endswith(LOADING)


SIGNED_IN = SERVER.replace(
    "        else:\n",
    '        elif self.path == "/inbox" and self.headers["Cookie"] == "user=ann":\n'
    '            self.answer(render_inbox(), "text/html")\n        else:\n',
).replace("def clear():", 'def render_inbox():\n    return Path("inbox.html").read_text()\n\n\ndef clear():')
OPENS_INBOX = """
import os, unittest
from urllib.request import Request, urlopen

class T(unittest.TestCase):
    def test_inbox(self):
        page = urlopen(Request(os.environ["FEATLEDGER_URL"] + "/inbox", headers={"Cookie": "user=ann"}))
        assert b"Inbox" in page.read()
"""
DRAWS_INBOX = """
const { test, expect } = require("@playwright/test");
test("inbox", async ({ page, context }) => {
  await context.addCookies([{ name: "user", value: "ann", url: process.env.FEATLEDGER_URL }]);
  await page.goto(process.env.FEATLEDGER_URL + "/inbox");
  await expect(page.getByText("Inbox")).toBeVisible({ timeout: 1500 });
});
"""


def strength(app, words, command):
    (result,) = verify(app.begin(feature("F", True, command, description=words)), "F").results
    assert result.verdict == "pass", result
    return result.grounds.strength, result.grounds.why


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer",
    [
        "render_inbox()",
        'render_inbox() or ""',
        '"<header><a>Mail</a> for Ann</header>" + (render_inbox() or "")',
        '"<div class=navbar><div>Ann</div>Mail</div>" + (render_inbox() or "It went wrong")',
    ],
    ids=["no answer", "blank", "header", "header and an error"],
)
def test_a_page_behind_a_sign_in_must_still_open(repo, answer):
    app = NotesApp(repo)
    repo.write("server.py", SIGNED_IN.replace("answer(render_inbox()", f"answer({answer}"))
    repo.write("inbox.html", "<h2>Inbox</h2>")
    repo.write("test_inbox.py", OPENS_INBOX)
    found = strength(app, "Sort the mail in `render_inbox`", f"{sys.executable} -m unittest test_inbox")
    assert found[0] == "unknown" and found[1].endswith(LOADING), found


@pytest.mark.skipif(not RUNNERS, reason="make browser installs Playwright")
@pytest.mark.parametrize(
    ("frame", "expected"),
    [("", "unknown"), ("<header>Ann</header>", "unknown"), ("<header>Ann</header><p>Write</p>", "strong")],
)
def test_a_page_that_a_script_draws_behind_a_sign_in_must_not_be_blank(repo, frame, expected):
    app = NotesApp(repo, in_browser=True)
    repo.write("server.py", SIGNED_IN.replace('Path("index.html")', 'Path(self.path[1:] or "index.html")'))
    repo.write("inbox.html", f'<body>{frame}<script src="/draw.js"></script>')
    repo.write("draw.js", 'function drawInbox() {\n  document.write("<h2>Inbox</h2>");\n}\ndrawInbox();\n')
    repo.write("e2e/inbox.spec.js", DRAWS_INBOX)
    found = strength(app, "Sort the mail in `drawInbox`", "npx playwright test e2e/inbox.spec.js")
    assert found[0] == expected, found


@pytest.mark.slow
def test_a_page_that_keeps_some_of_its_content_still_counts(repo):
    app, answer = NotesApp(repo), '"<header>Ann</header><a>Write</a>" + (render_inbox() or "")'
    repo.write("server.py", SIGNED_IN.replace("answer(render_inbox()", f"answer({answer}"))
    repo.write("inbox.html", "<h2>Inbox</h2>")
    repo.write("test_inbox.py", OPENS_INBOX)
    found = strength(app, "Sort the mail in `render_inbox`", f"{sys.executable} -m unittest test_inbox")
    assert found[0] == "strong", found
