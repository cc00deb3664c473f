"""From a small app's source to candidates, into the ledger, and through a later run."""

import json
import subprocess
from dataclasses import replace

import pytest

from featledger.config.loader import read_config
from featledger.curate.lint.linter import wording_faults
from featledger.extract import decisions, inventory
from featledger.extract.candidate import merge
from featledger.extract.drafts.candidates import candidates_of
from featledger.extract.drafts.features import access_of
from featledger.extract.drafts.intents import VERBS, Intent, intent_of, named
from featledger.extract.drafts.stock import STOCK
from featledger.extract.drafts.wording import draft
from featledger.extract.finds import Command, Model, Page, Route, Service
from featledger.extract.inventory import extract, unexplained
from featledger.extract.languages.python import program
from featledger.gate.undo.stack import undo
from featledger.model.errors import Refused
from featledger.model.items import State
from featledger.model.wording import Wording
from featledger.source.folder import Folder
from featledger.source.trees import Sources
from featledger.testsuites.suite import Suite
from featledger_cli.main import main
from support import Repo, feature

MAIN = """\
from fastapi import Depends, FastAPI
import services
app = FastAPI()

@app.post("/notes")
def post_note(user=Depends(current_user)):
    return services.create_note(user)

@app.get("/notes")
def notes(): ...

@app.delete("/admin/tags/{id}")
def drop_tag(id): ...
"""
SHARE = '\n@app.post("/notes/{id}/share")\ndef share(id, user=Depends(current_user)): ...\n'
APP = {
    "main.py": MAIN,
    "services.py": "def create_note(user): ...\n",
    "models.py": "from sqlmodel import SQLModel\nclass Note(SQLModel, table=True):\n    id: int\n",
    "schema.sql": "CREATE TABLE note (id int);\nCREATE TABLE coupons (id int);\n",
    "tests/test_notes.py": 'import app\n\ndef test_create_note(client):\n    client.post("/notes")\n',
    ".gitignore": "old/\n",
    "old/main.py": MAIN.replace("/notes", "/memos"),
}
CREATE, LIST, DELETE = (
    "A signed-in user creates a note",
    "A visitor sees the list of notes",
    "An admin deletes a tag",
)


def write_app(folder):
    for name, text in APP.items():
        folder.write(name, text)
    return folder


@pytest.fixture
def app(tmp_path):
    return write_app(Repo(tmp_path / "app", init=False))


def descriptions(found):
    return [each.description for each in found.candidates]


def test_a_route_its_service_and_its_test_are_one_candidate(app):
    found = extract(app.root)

    assert descriptions(found) == [CREATE, LIST, DELETE]
    first = found.candidates[0]
    assert [place.file for place in first.sources] == ["services.py", "main.py", "tests/test_notes.py"]
    assert (first.sources[-1].line, first.command) == (3, "pytest tests/test_notes.py")
    assert [(each.category, each.tested) for each in found.candidates] == [
        ("user", True),
        ("public", False),
        ("admin", False),
    ]
    assert [model.file for model in found.models] == ["models.py", "schema.sql"]
    assert [model.table for model in found.unexplained_tables] == ["coupons"]


def test_a_rule_set_that_raises_is_reported_and_passed_over(app, monkeypatch):
    working = inventory.rule_sets()
    monkeypatch.setattr(inventory, "rule_sets", lambda: {"odd": lambda _: [][0]} | working)
    found = extract(app.root)
    assert "IndexError" in found.unparsed["rule set odd"] and len(found.routes) == 3


FLASK = "from flask import Flask\napp = Flask(__name__)\n@app.route('/{0}')\ndef {0}(): ...\n"


def test_a_line_continuation_loses_no_route(tmp_path):
    app = Repo(tmp_path / "app", init=False)
    app.write("app.py", FLASK.format("notes") + "x = 1 \\\n  if a else None\n")
    found = extract(app.root)
    assert ([route.path for route in found.routes], found.unparsed) == (["/notes"], {})


def test_a_fault_of_a_reader_costs_only_its_file_and_names_it(tmp_path, monkeypatch):
    app, read = Repo(tmp_path / "app", init=False), program.outline
    for name in ("carts", "notes", "odd", "tags"):
        app.write(f"{name}.py", FLASK.format(name))
    monkeypatch.setattr(program, "outline", lambda source: [][0] if source.name == "odd.py" else read(source))
    found = extract(app.root)
    assert [route.path for route in found.routes] == ["/carts", "/notes", "/tags"]
    assert list(found.unparsed) == ["odd.py"] and "IndexError" in found.unparsed["odd.py"]


@pytest.mark.parametrize(
    "name", ["createFriendLinkFn", "createFriendLinkServerFn", "create_friend_link_impl"]
)
def test_a_draft_drops_a_suffix_of_the_code(name):
    assert named(name) == Intent("create", "friend link")
    assert named("createDnsServer") == Intent("create", "dns server")


def test_the_first_drafts_span_the_apps_areas(tmp_path):
    app = Repo(tmp_path / "app", init=False)
    verbs = ("publish", "archive", "share", "export", "clone", "pin", "lock", "rename")
    paths = [*(f"/articles/<id>/{verb}" for verb in verbs), "/invoices", "/teams"]
    routes = "".join(f"@app.post('{path}')\ndef f{at}(): ...\n" for at, path in enumerate(paths))
    app.write("app.py", f"from flask import Flask\napp = Flask(__name__)\n{routes}")
    first = " ".join(descriptions(extract(app.root))[:5])
    assert "invoice" in first and "team" in first


def test_the_verb_needs_no_ledger_or_git_and_writes_nothing(app, capsys):
    before = sorted(app.root.rglob("*"))
    assert main(["extract", str(app.root), "--json", "--read-only"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert shown["candidates"][0]["sources"][0] == {"file": "services.py", "line": 1}
    assert {"method": "POST", "path": "/notes", "file": "main.py"}.items() <= shown["routes"][0].items()
    assert sorted(app.root.rglob("*")) == before


@pytest.mark.parametrize(
    ("method", "path", "description"),
    [
        ("DELETE", "/api/v2/articles/:slug/comments/:id", "deletes a comment on an article"),
        ("DELETE", "/posts/<int:pk>/like/", "unlikes a post"),
        ("PATCH", "/users/me", "edits their account"),
        ("GET", "/categories/[id]/edit", "edits a category"),
        ("POST", "/teams/{id}/members", "adds a member to a team"),
        ("POST", "/profiles/:name/follow", "follows another user"),
        ("DELETE", "/me/following/{id}", "unfollows another user"),
        ("GET", "/users/me", "views their account"),
        ("GET", "/me/followers", "sees their followers"),
        ("GET", "/articles/:slug/comments", "sees the comments on an article"),
        ("GET", "/articles/feed", "views their feed"),
        ("GET", "/links/shared", "sees the list of shared links"),
        ("GET", "/users/edit", "edits their account"),
        ("POST", "/api-keys", "creates an API key"),
        ("GET", "/todos", "sees the list of todos"),
        ("POST", "/auth/logout", "signs out"),
    ],
)
def test_a_path_is_put_in_a_users_words(method, path, description):
    intent = intent_of(Route(file="app.py", line=1, method=method, path=path))
    assert draft(intent, "user")[0] == f"A signed-in user {description}"


def test_lint_flags_no_draft():
    verbs = [*STOCK, *VERBS, "create", "list", "view", "update", "delete", "open", "use", "command"]
    categories = ("public", "user", "admin", "functional", "technical")
    drafts = [(draft(Intent(verb, "invoice"), kind), kind) for verb in verbs for kind in categories]
    wordings = [Wording(description=text, steps=steps, category=kind) for (text, steps), kind in drafts]
    assert [(each, fault) for each in wordings for fault in wording_faults(each)] == []


def test_a_later_run_offers_what_is_new_and_names_items_with_no_source(repo):
    invented = feature("F1", "passing", "test -f main.py", description="A user pays invoices by card")
    project = write_app(repo).begin(invented)
    create, listing, delete = extract(project).candidates

    kept = decisions.keep(project, [create, delete])  # the second has no command, unlike the rest
    decisions.drop(project, [listing])

    assert [(entry.state, entry.accepted) for entry in kept] == [(State.NOT_STARTED, True)] * 2
    repo.write("main.py", "\n" + MAIN.partition("@app.delete")[0] + SHARE)
    later = extract(project)
    assert descriptions(later) == ["A signed-in user shares a note"]
    assert [(each.id, each.kind) for each in later.orphans] == [(kept[1].id, "gone"), ("F1", "never_found")]

    undo(project)
    assert len(repo.items()) == 1 and CREATE in descriptions(extract(project))


def test_an_item_that_a_person_wrote_is_not_offered_again(repo):
    project = write_app(repo).begin(feature("F1", description="The user can create a new note"))
    found = extract(project)
    assert (descriptions(found), found.orphans) == ([LIST, DELETE], ())
    assert not project.store.path.exists()
    with pytest.raises(Refused):
        decisions.drop(repo.open(read_only=True), found.candidates)


def test_a_merge_has_the_sources_and_the_command_of_its_parts(app):
    create, listing, _ = extract(app.root).candidates
    merged = merge([listing, create])
    assert (merged.description, merged.command, merged.tested) == (LIST, create.command, True)
    assert set(merged.keys) == {*create.keys, *listing.keys}


def drafted(app, *finds):
    suite = Suite(Sources(Folder.around(app.root), read_config(app.root)))
    return {each.description: each for each in candidates_of(finds, suite)}


def route(method, path, file="app.py", **fields):
    return Route(file=file, line=1, method=method, path=path, **fields)


@pytest.mark.parametrize(
    ("entrance", "category"),
    [
        (route("GET", "/notes"), "public"),
        (route("GET", "/notes", guards=("auth.optional",)), "public"),
        (route("GET", "/notes", guards=("IsAuthenticatedOrReadOnly",)), "public"),
        (route("GET", "/notes", guards=("authenticate_user",)), "public"),
        (route("POST", "/notes", guards=("IsAuthenticatedOrReadOnly",)), "user"),
        (route("GET", "/notes", guards=("authenticate_user!",)), "user"),
        (route("GET", "/notes", "app/(protected)/notes/route.ts"), "user"),
        (route("GET", "/notes", guards=("get_current_active_superuser",)), "admin"),
        (route("GET", "/admin/notes"), "admin"),
        (route("POST", "/internal/notes"), "technical"),
        (Command(file="cli.py", line=1, words="sync"), "functional"),
        (Command(file="scripts/release.py", line=1, words="bump"), "technical"),
    ],
)
def test_guards_and_groups_give_the_category(entrance, category):
    assert access_of(entrance, {"authenticate_user", "authenticate_user!"}) == category


def test_a_page_merges_with_its_route_and_only_a_wrapper_gives_way(app):
    found = drafted(
        app,
        route("PATCH", "/admin/users/{id}", uses=("crud.update_user",)),
        route("POST", "/reset-password", uses=("crud.update_user",)),
        Page(file="reset.tsx", line=1, path="/reset-password"),
        Service(file="crud.py", line=1, name="update_user"),
        Service(file="crud.py", line=5, name="export_invoices"),
    )
    assert {text: [place.file for place in each.sources] for text, each in found.items()} == {
        "An admin edits a user": ["crud.py", "app.py"],
        "A user sets a new password from a reset link": ["app.py", "reset.tsx", "crud.py"],
        "A user exports an invoice": ["crud.py"],
    }


def test_a_token_is_a_sign_in_only_where_there_is_no_other(app):
    token = route("POST", "/api/tokens", guards=("auth",))
    assert list(drafted(app, token)) == [STOCK["sign in"].description]
    assert "A signed-in user creates a token" in drafted(app, token, route("POST", "/login"))


def test_a_noun_in_a_class_name_is_not_taken_for_a_verb():
    assert intent_of(route("GET", "/bookmarks", handler="BookmarkViewSet")) == Intent("list", "bookmark")


def test_a_table_is_explained_by_a_route_or_service_that_names_it():
    tables = [Model(file="m.py", line=1, name=name, table="") for name in ("Note", "AuditLog", "GiftCard")]
    service = Service(file="crud.py", line=1, name="record", uses=("AuditLog", "gift"))
    assert unexplained([route("GET", "/notes"), route("GET", "/cards"), service, *tables]) == tables[2:]


def test_the_verb_shows_what_is_missing_broken_or_unread(repo, capsys):
    write_app(repo).write(".agent/feature_list.json", json.dumps([feature("F1", description=CREATE)]))
    repo.write(".agent/BACKLOG.md", "- [ ] Export hangs (https://example.com/a/b/issues/4)\n- [ ] My idea\n")
    repo.write("billing/services.py", "# FIXME: rounds [down]\ndef charge) ]\n")

    assert main(["extract", str(repo.root)]) == 0

    shown = " ".join(capsys.readouterr().out.split())
    assert f"New candidates, 2 of them with no test (2) public {LIST} main.py:" in shown
    assert "explains (1) coupons schema.sql:2" in shown
    assert "Broken or missing (2) ISSUE Export hangs .agent/BACKLOG.md:1 FIXME rounds [down]" in shown
    assert "Not fully read (1) billing/services.py syntax error at line 2" in shown


@pytest.mark.parametrize("other", ["echo a; true", "true # no comment", "(true) || true"])
def test_a_merged_command_fails_if_one_part_does(app, other):
    first, second, _ = extract(app.root).candidates
    for commands, fails in [(("false", other), True), ((other, "false"), True), ((other, "true"), False)]:
        merged = merge([replace(first, command=commands[0]), replace(second, command=commands[1])])
        assert subprocess.run(["bash", "-c", merged.command]).returncode == fails


def test_a_test_of_requests_does_not_cover_a_command_named_like_its_file(app):
    app.write("fake.py", "import click\n@click.command()\ndef notes(): ...\n")
    app.write("tests/test_notes.py", 'def test_odd_input(client):\n    client.post("/elsewhere")\n')
    assert [each.tested for each in extract(app.root).candidates if "runs" in each.description] == [False]


def test_a_respelt_route_is_neither_gone_nor_new_and_stays_untested(repo):
    edit = '@app.put("/notes/{id}")\ndef edit(id): ...\n'
    write_app(repo).write("main.py", MAIN + edit)
    project = repo.begin()
    decisions.keep(project, extract(project).candidates)
    repo.write("main.py", MAIN + edit.replace("put", "patch"))
    later = extract(project)
    assert (later.candidates, later.orphans, len(later.untested)) == ((), (), 3)


def test_a_file_that_is_not_utf8_is_reported(app):
    app.write("more.py", MAIN.encode("utf-16"))
    assert extract(app.root).unparsed == {"more.py": "not UTF-8 text"}
