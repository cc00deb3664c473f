"""Code that lacks a feature may lack the whole app, and then even a test that only opens it fails."""

import pytest

from featledger.proving.prove import prove
from support import feature
from webapp.notes_app import HERE, RUNNERS, NotesApp

pytestmark = pytest.mark.controls
LOADING = "emptied, but only while loading"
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
