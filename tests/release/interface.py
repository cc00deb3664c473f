"""A tour of the command line, and what a program may rely on in its answers.

record.py takes the tour with a release, and test_interface.py takes it again with this code.
Add steps at the end, so that the recorded ones meet the same project.
"""

import json
import shlex
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from support import feature

# Programs branch on these fields' values. Of any other field, only the type is a promise.
WORD_FIELDS = "action code effect ending kind phase proof result rule severity source state verdict"
TYPES = {str: "text", bool: "boolean", int: "number", float: "number", type(None): "null"}

APP = """import click
from flask import Flask
from sqlalchemy import Column, Integer
from sqlalchemy.orm import declarative_base

app = Flask(__name__)
Base = declarative_base()


class Order(Base):
    __tablename__ = "orders"
    id = Column(Integer, primary_key=True)


class OrderService:
    def place(self):
        pass  # TODO: send a receipt


@app.get("/orders")
def list_orders():
    return []


@click.command()
def export():
    pass
"""
ISSUES = [
    {
        "number": 1,
        "title": "Search is slow",
        "url": "https://github.invalid/acme/shop/issues/1",
        "state": "OPEN",
    },
    {
        "number": 2,
        "title": "Add a footer",
        "url": "https://github.invalid/acme/shop/issues/2",
        "state": "CLOSED",
    },
]
WORDING = "--title Gifts --category shop --priority 2 --step 'Wrap it' --depends-on A --scope src/"
# It is refused, so no real agent can start. An unknown flag would be exit 4.
REFUSED_JOB = (
    "run 'Share notes' --read-only --agent claude --phases plan,review,pull-request,evaluate --planner p "
    "--reviewer r --evaluator e --request-review ann --worktree --detach"
)


def tour(repo):
    """Yields command lines, and changes the project between them. `gh` is looked for in ../bin."""
    yield from ("status", "status --line", "nonsense", "--version", "demo", ".")
    yield from ("completion bash", "completion zsh", "completion fish", "schema ledger", "schema config")

    repo.write("app.py", APP)
    repo.write("bad.py", "def (:\n")
    repo.write("web/package.json", '{"dependencies": {"next": "15"}}')
    repo.write("web/app/cart/page.tsx", "export default function Cart() { return null }\n")
    repo.write("web/app/cart/actions.ts", '"use server"\nexport async function emptyCart() {}\n')
    repo.write("tests/test_orders.py", "def test_an_owner_exports_orders():\n    assert 1 + 1 == 2\n")
    rules = "".join(f"- Rule {number}\n" for number in range(300))
    repo.write("AGENTS.md", f"# Shop\n\nSee [the guide](missing.md).\n\n## Database\n\n{rules}")
    repo.write("../shot.png", "")
    repo.write_ledger(
        feature("A", command="grep built A.txt", steps=["Open it"], category="shop"),
        feature("B", command="grep built B.txt"),
        feature("C", description="An owner exports orders", steps=["Open it"]),
        feature("D"),
    )
    repo.commit("Plan")
    repo.git("switch", "-qc", "work")
    repo.write("A.txt", "built\n")
    yield from ("extract . --all", "doctor .", "list --ledger feature_list.json", "next", "show Z", "job")
    yield from (
        "start A --read-only",
        "start @1",
        "start B",
        "verify A --timeout 600",
        "verify B",
        "verify C",
    )
    yield from ("block B --reason Later", "unblock B", "bind --suggest", "bind C --suggest")
    yield "claim D --note Saw --screenshot ../shot.png"
    yield "attest D --note Walked --screenshot ../shot.png"
    yield "attest D --note Walked --screenshot ../shot.png --yes"
    repo.commit("Build")
    yield "verify --all --force --jobs 2 --no-batch --shard 1/1 --junit ../results.xml"
    yield "audit --base main --rerun --no-batch --timeout 600 --no-annotations"
    repo.write("A.txt", "lost\n")
    repo.commit("Break")
    yield from ("verify --all", "blame A --timeout 600", "blame D", "show A", "show D")
    yield "attest D --failed --note Broke --yes"

    repo.edit("B", description="It works", status="passing")
    repo.git("add", "-A")
    yield from ("audit --staged", "audit --staged --allow reworded --annotations", "audit --base nowhere")
    yield from ("status", "status --line", "review", "brief", "lint", "lint B --dismissed --rule too_broad")
    yield from ("lint --dismiss B too_broad --yes", "restore B --yes")
    repo.edit("B", description="A buyer pays by card")
    yield from ("accept B --yes", "accept --all --yes", "restore --all --yes")
    yield from ("log", "log A --since main", "report --since main", "report --html --output ../report.html")
    yield f"add --description 'A buyer wraps a gift' --command 'test -f gift' {WORDING} --after A --yes"
    yield f"edit B --description 'A buyer pays' --command 'test -f B.txt' {WORDING} --yes"
    yield from ("show B", "bind C --take 1 --yes", "bind C --command 'test -f C.txt' --yes")
    yield from ("deprecate D --reason Gone --yes", "undo --yes", "redo --yes", "undo --skip --yes")
    yield from ("undo --yes", "redo --skip --yes")

    yield from (
        f"backlog add '{text}'" for text in ("app.py: name it", "Which db?", "Gifts", "Fax", "Tax", "VAT")
    )
    yield from ("backlog", "backlog list --path app.py", "backlog answer 2 SQLite", "backlog done 1")
    yield "backlog promote 3 --command 'test -f card' --description 'A buyer sends a card' --yes"
    yield from ("backlog drop 4 --reason No", "backlog merge 5 6")
    repo.write("../issues.json", json.dumps(ISSUES))
    repo.write("../jira.csv", "Summary,Issue key,Status\nPrint labels,SHOP-1,To Do\n")
    repo.write("../bin/gh", "#!/bin/sh\ncat ../issues.json\n").chmod(0o755)
    yield from ("import ../issues.json", "import --github acme/shop --closed", "import app.py")
    yield "import ../jira.csv --jira-url https://jira.invalid"
    yield from ("insight add 'Seed first'", "insight add 'Hurry'", "insight", "insight accept 1 --yes")
    yield from ("insight reject 2 --yes", "insight list --all")

    repo.write("../template/AGENTS.md", "# Ours\n")
    yield "init --agent claude --agent codex --agent pi --template ../template --dry-run"
    yield from ("init --agent claude --yes", "hook git", "init --uninstall --yes")

    yield "accept --all --yes"
    repo.commit("Curate")
    yield REFUSED_JOB
    yield (
        "run --agent-command 'echo built > A.txt' --phases none --no-worktree --tries 1 --turn-minutes 10 "
        "--max-iterations 1 --max-minutes 60 --max-cost 5"
    )
    yield from ("job 1", "job list", "job pause", "job resume", "job stop", "job note Hello", "job prompts")

    repo.write_ledger(feature("A"), feature("A", description="Another"))
    yield "show A"
    repo.write(".featledger.toml", "chekc = 'make'\n")
    yield "list"
    repo.write(".featledger.toml", "")
    repo.write("feature_list.json", "{")
    yield "list"


def take_tour(repo, run):
    """By step: its exit code, and the fields of its JSON."""
    steps, seen = {}, Counter()
    for line in tour(repo):
        seen[line] += 1
        done = run(*shlex.split(line), "--json")
        found = {f"exit={done.code}"}
        if line != "--version":
            # A schema's layout is not a promise, and test_interface.py tries the config's keys.
            found |= {"$schema"} & set(done.json) if line.startswith("schema") else set(fields(done.json))
        steps[f"{line} #{seen[line]}"] = " ".join(sorted(found))
    return steps


def fields(value, path=""):
    """Yields `.path:type` for each value, or `.path=word` where the word itself is a promise."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from fields(inner, f"{path}.{name.replace(' ', '_')}")
    elif isinstance(value, list):
        yield f"{path}:list"
        for inner in value:
            yield from fields(inner, f"{path}[]")
    elif isinstance(value, str) and path.rpartition(".")[2] in WORD_FIELDS.split():
        yield f"{path}={value}"
    else:
        yield f"{path}:{TYPES[type(value)]}"


def texts():
    return json.loads(Path(__file__).with_name("texts.json").read_text("utf-8"))


def commands_among(texts, repo, run):
    """By text: the fields in which it is read as a command. The answer is part of a proof's key."""
    names = ("verification", "verification_command")
    places = [(text, name) for text in texts for name in names]
    repo.write_ledger(*(feature(f"F{n}", **{name: text}) for n, (text, name) in enumerate(places)))
    commands = {text: [] for text in texts}
    for (text, name), item in zip(places, run("list", "--json").json, strict=True):
        if item["command"] is not None:
            commands[text].append(name if item["command"] == text else f"{name} as {item['command']!r}")
    return {text: ", ".join(found) for text, found in commands.items()}


def stored_keys(repo, run):
    """For items of many forms: the key, and the hash under which a wording and its proofs are stored."""
    repo.write_ledger(
        feature("plain"),
        feature("command", command="npm test"),
        feature("prose", command="Open the app."),
        feature("commands", command=["cd web", "npm test"]),
        feature("mixed", command=["npm test", "touch the Save button"]),
        feature("object", command={"command": "make check"}),
        feature("titled", title="Short", steps=["One", "Two"], category="shop", priority=1),
        feature("spaced", description="  Two  spaces\nand a line ", command=" npm test "),
        feature("foreign", description="Café 完了 🛒 e\u0301"),
        feature(7),
        {"description": "It has no id", "status": "not_started"},
    )
    repo.commit()
    items = run("list", "--json").json
    with closing(sqlite3.connect(repo.root / ".git/featledger/store.db")) as db:
        hashes = dict(db.execute("SELECT key, exam FROM accepted"))
    return {item["id"]: f"{item['key']} {hashes[item['key']]}" for item in items}
