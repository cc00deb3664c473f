"""The instruction files, each scored once."""

import os
from collections.abc import Iterator
from pathlib import Path

from featledger.agents.doctor.diagnosis import Check, CheckGroup, Grade
from featledger.agents.doctor.document import Document, read_document
from featledger.agents.doctor.links import check_links
from featledger.agents.doctor.moves import propose_moves
from featledger.agents.doctor.scores import LONGEST, score
from featledger.model.errors import UsageError

NAMES = ("AGENTS.md", "CLAUDE.md", ".cursorrules")
_FLAGS_TO_RESTRUCTURE = 3
_SIGNPOST_LINES = 3


def find_instructions(folder: Path, name: str) -> list[Path]:
    """The files of this name, in any letter case. A broken symlink counts; a folder or a pipe does not."""
    paths = sorted(path for path in folder.glob("*") if path.name.lower() == name.lower())
    return [path for path in paths if os.path.isfile(path) or not os.path.exists(path)]


def examine_instructions(root: Path, here: Path) -> Iterator[CheckGroup]:
    """Checks the instruction files at the root and in `here`, which may be a monorepo's package."""
    root, here = sorted((root, here), key=lambda folder: len(folder.parts))
    folders = dict.fromkeys((root, here))
    paths = [path for folder in folders for name in NAMES for path in find_instructions(folder, name)]
    if not paths:
        reason = "There is no AGENTS.md, CLAUDE.md or .cursorrules."
        advice = "`featledger init` writes a short AGENTS.md."
        yield CheckGroup("Instructions", (Check("file", Grade.ADVICE, reason, advice),))
    scored: dict[str, str] = {}
    for path in sorted(paths, key=os.path.islink):
        title = os.path.relpath(path, root)
        try:
            document = read_document(path)
        except UsageError as error:
            yield CheckGroup(title, (Check("file", Grade.RED, error.message, "Mend it, or remove it."),))
            continue
        if not document.length:
            yield CheckGroup(title, (Check("file", Grade.ADVICE, "It is empty.", "Fill it, or remove it."),))
        elif twin := scored.get(document.text):
            yield CheckGroup(title, (Check("file", Grade.SKIPPED, f"The same text as {twin}."),))
        elif other := _signpost_to(document, path, paths):
            links = check_links(root, path, document)
            faults = [links] if links.advice else []
            yield CheckGroup(title, (Check("file", Grade.SKIPPED, f"It only leads to {other}."), *faults))
        else:
            scored[document.text] = title
            yield _scored(root, path, document)


def _signpost_to(document: Document, path: Path, paths: list[Path]) -> str | None:
    if len(document.prose) + len(document.code) > _SIGNPOST_LINES:
        return None
    said = " ".join([*(line.text for line in document.prose), *(link.target for link in document.links)])
    beside = (each.name for each in paths if each != path and each.parent == path.parent)
    return next((name for name in beside if name.lower() in said.lower()), None)


def _scored(root: Path, path: Path, document: Document) -> CheckGroup:
    checks = (*score(document), check_links(root, path, document))
    flags = sum(check.grade is Grade.RED for check in checks)
    restructure = flags >= _FLAGS_TO_RESTRUCTURE or document.length > LONGEST
    moves = propose_moves(root, document) if restructure else ()
    return CheckGroup(os.path.relpath(path, root), checks, document.length, restructure, moves)
