"""What the project says is broken or missing: TODO and FIXME comments, and open imported issues."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ast_grep_py import SgRoot

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Todo
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.source.nodes import descendants, line_of
from featledger.source.trees import language_of
from featledger.trackers.entries import IMPORT_TAG

_QUOTED = r""""(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'"""
_BLOCK = r"/\*[\s\S]*?(?:\*/|\Z)"
_SLASHES = rf"(?<![:\w])//.*|{_BLOCK}"
_HASH = r"(?<!\S)#.*"
_MARKUP = r"<!--[\s\S]*?(?:-->|\Z)|<%#.*|\{#.*"
# Where we have no grammar, strings are matched too, so that a comment's sign inside one is passed over.
_COMMENTS = {
    suffix: re.compile(rf'"""[\s\S]*?"""|{_QUOTED}|(?P<comment>{comment})')
    for comment, suffixes in {
        _SLASHES: "java kt kts scala swift dart c h cc cpp hpp cs m css scss less prisma proto",
        _HASH: "sh bash zsh yml yaml toml ex exs pl r rake graphql dockerfile makefile",
        f"{_SLASHES}|{_HASH}": "php tf",
        f"--.*|{_BLOCK}": "sql lua hs",
        _MARKUP: "html erb jinja j2",
        f"{_MARKUP}|{_SLASHES}": "vue svelte astro",
    }.items()
    for suffix in suffixes.split()
}
_SERVED = re.compile(r"(?:^|/)(?:public|static|assets|wwwroot)/.*\.(?:js|css)$")
# A released library opens with a banner that minifiers keep, or with a wrapper for every module system.
_LIBRARY = re.compile(r"\A\s*/[*/]!|@license\b|\bdefine\.amd\b")
_MENTION = re.compile("TODO|FIXME|[Tt]odo:|[Ff]ixme:|@todo")
_OPENING = re.compile(r"^(?:[\s#/*!-]|<!--|<%#|\{#)+")
_CLOSING = re.compile(r"\*/|-->|%>|#\}")
# A marker opens the comment or has a colon: "the TODO list" is prose.
_MARKER = re.compile(
    r"(?:^@?(TODO|FIXME)\b|^@(todo)\b|^((?i:todo|fixme))(?=:)|\s(TODO|FIXME)(?=[:(]))(?:\([^)]{0,80}\))?[\s:!-]*(.*)"
)


def find(codebase: Codebase, ledger: Path | None = None) -> Iterator[Todo]:
    """Finds the project's to-dos. `ledger` is its ledger's path, since the backlog may lie beside it."""
    for name in codebase.names:
        known = language_of(name) or _suffix(name) in _COMMENTS
        if known and _MENTION.search(text := codebase.text(name)) and not _is_copied(name, text):
            yield from _marked(name, dict(_comment_lines(name, text)))
    root = codebase.sources.root
    yield from _issues(root, ledger or root / "features.json")


def _is_copied(name: str, text: str) -> bool:
    return bool(_SERVED.search(name) and _LIBRARY.search(text[:1000]))


def _suffix(name: str) -> str:
    return name.rpartition("/")[2].rpartition(".")[2].lower()


def _comment_lines(name: str, text: str) -> Iterator[tuple[int, str]]:
    for first, comment in _comments(name, text):
        for number, line in enumerate(comment.rstrip().split("\n"), first):
            yield number, _OPENING.sub("", _CLOSING.split(line)[0]).strip()


def _comments(name: str, text: str) -> Iterator[tuple[int, str]]:
    if language := language_of(name):
        # Not `codebase.parse`: the comments of a file with a syntax error are still sound.
        kinds = ("line_comment", "block_comment") if language == "rust" else ("comment",)
        for node in descendants(SgRoot(text, language).root(), *kinds):
            yield line_of(node), node.text()
        return
    line, counted = 1, 0
    for found in _COMMENTS[_suffix(name)].finditer(text):
        if found["comment"]:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            yield line, found["comment"]


def _marked(name: str, lines: dict[int, str]) -> Iterator[Todo]:
    for number, line in lines.items():
        if not (found := _MARKER.search(line)):
            continue
        *markers, text = found.groups()
        after = number + 1
        while (more := lines.get(after)) and not _MARKER.search(more) and _runs_on(text, more):
            text, after = f"{text} {more}".strip(), after + 1
        yield Todo(file=name, line=number, marker=next(filter(None, markers)).upper(), text=text)


def _runs_on(text: str, more: str) -> bool:
    """Whether the next line ends the sentence. It may as well be code that is commented out."""
    prose = more[0].islower() and not re.search(r"[=;{}]|\w\(|^[\w-]+:", more)
    return not text or (prose and not text.endswith((".", "!", "?")))


def _issues(root: Path, ledger: Path) -> Iterator[Todo]:
    if path := find_backlog(root, ledger):
        for entry in read_backlog(path).entries:
            if not entry.done and (tag := IMPORT_TAG.search(entry.text)):
                title = entry.text[: tag.start()].strip()
                yield Todo(file=os.path.relpath(path, root), line=entry.line, marker="ISSUE", text=title)
