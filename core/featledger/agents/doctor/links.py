"""Links, anchors and imports that lead nowhere. Only the disk is asked."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from featledger.agents.doctor.diagnosis import Check, Grade
from featledger.agents.doctor.document import Document, Reference, read_document
from featledger.git.repository import is_ignored
from featledger.model.errors import UsageError
from featledger.model.text import name_some, plural, shorten

PAGE_ENDINGS = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".txt")
_MOST_ASKED = 20  # each dead link costs a call of git, and by then the verdict stands
_LINE_ANCHOR = re.compile(r"l\d")  # GitHub's #L12
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//|www\.|~")
# A bare word or a pattern in brackets shows how to write a link.
_PLACEHOLDER = re.compile(r"[a-z]*\Z|\.{3}|.*[{<*$…]|(?:\./|/)?path/to/")


def is_local(target: str) -> bool:
    return not _ELSEWHERE.match(target.removeprefix("mdc:"))


def check_links(root: Path, path: Path, document: Document) -> Check:
    references = [*_links(document), *_imports(document)]
    dead, astray = _follow(root, path, references)
    if dead or astray:
        faults = (("No such file", dead), ("No such heading", astray))
        reason = " ".join(f"{what}: {_named(each)}." for what, each in faults if each)
        # With a wrong anchor the agent still finds the page.
        return Check("links", Grade.RED if dead else Grade.ADVICE, reason, "Mend each, or take it out.")
    if not references:
        return Check("links", Grade.SKIPPED, "It has no local link or import.")
    return Check("links", Grade.GOOD, f"{plural(len(references), 'local link')}, none dead.")


def _follow(root: Path, path: Path, references: list[Reference]) -> tuple[list[Reference], list[Reference]]:
    """The broken references: those that lead to no file, and those that lead to no heading in theirs."""
    anchors, ignored = cache(_anchors), cache(is_ignored)
    folder = Path(os.path.realpath(path)).parent
    dead: list[Reference] = []
    astray: list[Reference] = []
    for reference in references:
        name, _, anchor = reference.target.removeprefix("mdc:").removeprefix("@").partition("#")
        name, anchor = unquote(name.partition("?")[0]), unquote(anchor).lower()
        places = _places(name, root, folder) if name else [str(path)]
        if found := next(filter(os.path.exists, places), None):
            known = anchors(found) if anchor and not _LINE_ANCHOR.match(anchor) else None
            if known and anchor.replace("\ufe0f", "") not in known:
                astray.append(reference)
        # What git ignores is generated or personal, and a fresh clone rightly lacks it.
        elif places and (len(dead) >= _MOST_ASKED or not ignored(root, places[0])):
            dead.append(reference)
    return dead, astray


def _links(document: Document) -> Iterator[Reference]:
    for link in document.links:
        if is_local(link.target) and not _PLACEHOLDER.match(unquote(link.target)):
            yield link


def _imports(document: Document) -> Iterator[Reference]:
    """The document's `@` imports that are surely paths, unlike @types/node and @someone."""
    for each in document.imports:
        is_path = each.target.lower().endswith(PAGE_ENDINGS) or each.target.startswith(("./", "../"))
        if is_path and is_local(each.target) and not _PLACEHOLDER.match(each.target):
            yield Reference(each.number, f"@{each.target}")


def _places(name: str, root: Path, folder: Path) -> list[str]:
    """The paths that a link may mean. Empty if it lies outside the project, as a site's page does."""
    name = re.sub(r":\d+(?:[-:]\d+)?\Z", "", name.replace("\\", "/").replace("\0", ""))
    if name.startswith("/"):
        top = name[1:].partition("/")[0]
        return [f"{root}{name}"] if top and os.path.exists(root / top) else []
    places = [os.path.normpath(base / name) for base in (root, folder)]
    return [place for place in places if Path(place).is_relative_to(root)]


def _anchors(path: str) -> set[str] | None:
    if not (path.lower().endswith((".md", ".cursorrules")) and os.path.isfile(path)):
        return None
    try:
        return read_document(Path(path)).anchors()
    except UsageError:
        return None


def _named(references: list[Reference]) -> str:
    ordered = sorted(references, key=lambda each: each.number)
    return name_some([f"{shorten(unquote(each.target), 70)} (line {each.number})" for each in ordered])
