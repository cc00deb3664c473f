"""A project and its store as text files, which hold no path of the machine that made them.

history.txt is a `git fast-export` stream, store.sql a dump of the database, and files.json has the
uncommitted files and the rest of the store. answers.json has what the release itself read from them.
"""

import hashlib
import json
import re
import sqlite3
import subprocess
import zlib
from contextlib import closing, suppress

STORE = ".git/featledger"


def pack(root, folder, answers):
    def portable(text):
        for placeholder, value in _placeholders(root).items():
            text = text.replace(value, placeholder)
        return text

    with closing(sqlite3.connect(root / STORE / "store.db")) as db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        dump = re.sub(r"\bX'([0-9A-F]+)'", _readable_blob, "\n".join(db.iterdump()))
    changed = _git(root, "diff", "--name-only", "HEAD") + _git(root, "ls-files", "--others")
    stored = [path for path in (root / STORE).rglob("*") if path.is_file() and "store.db" not in path.name]
    files = {
        str(path.relative_to(root)): path.read_bytes().decode().splitlines(keepends=True)
        for path in sorted([*(root / name for name in changed.decode().splitlines()), *stored])
    }
    # A job keeps trees that no commit holds, and an export would leave those out.
    for tree in re.findall(r"dangling tree (\w+)", _git(root, "fsck").decode()):
        commit = _git(root, "commit-tree", "-m", "Hold a dangling tree", tree).decode().strip()
        _git(root, "update-ref", f"refs/dangling/{tree}", commit)
    folder.mkdir(parents=True)
    (folder / "history.txt").write_bytes(_git(root, "fast-export", "--all"))
    (folder / "store.sql").write_text(portable(f"{dump}\nPRAGMA user_version = {version};\n"), "utf-8")
    (folder / "files.json").write_text(portable(json.dumps(files, indent=1)) + "\n")
    (folder / "answers.json").write_text(portable(json.dumps(answers, indent=1)) + "\n")


def unpack(folder, root):
    """Fills `root`, which is an empty repository on `main`, and returns the release's answers."""

    def local(name):
        text = (folder / name).read_text("utf-8")
        for placeholder, value in _placeholders(root).items():
            text = text.replace(placeholder, value)
        return text

    _git(root, "fast-import", "--quiet", input=(folder / "history.txt").read_bytes())
    holders = _git(root, "for-each-ref", "--format=delete %(refname)", "refs/dangling")
    _git(root, "update-ref", "--stdin", input=holders)
    _git(root, "reset", "--quiet", "--hard")
    for name, lines in json.loads(local("files.json")).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes("".join(lines).encode())
    with closing(sqlite3.connect(root / STORE / "store.db")) as db:
        db.create_function("deflate", 1, lambda text: zlib.compress(text.encode()))
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(local("store.sql"))
    # A job takes whatever is newer than its last heartbeat for a person's work.
    for heartbeat in (root / STORE).glob("jobs/*.alive"):
        heartbeat.touch()
    return json.loads(local("answers.json"))


def _placeholders(root):
    """Some of the store's files are named by a hash of the project's path."""
    return {"@PARENT@": str(root.parent), "@ROOT_HASH@": hashlib.sha256(bytes(root)).hexdigest()[:20]}


def _readable_blob(match):
    data, form = bytes.fromhex(match[1]), "CAST('{}' AS BLOB)"
    with suppress(zlib.error):
        data, form = zlib.decompress(data), "deflate('{}')"
    return form.format(data.decode().replace("'", "''"))


def _git(root, *args, input=None):
    return subprocess.run(["git", *args], cwd=root, input=input, check=True, capture_output=True).stdout
