"""The instruction files at the root, each scored once."""

import os
from collections.abc import Iterator
from pathlib import Path

from featledger.harness.doctor.diagnosis import Check, Grade, Part
from featledger.harness.doctor.document import Document, read_document
from featledger.harness.doctor.links import check_links
from featledger.harness.doctor.moves import propose_moves
from featledger.harness.doctor.scores import LONGEST, score
from featledger.model.errors import UsageError

NAMES = ("AGENTS.md", "CLAUDE.md", ".cursorrules")
_FLAGS_TO_RESTRUCTURE = 3
_SIGNPOST_LINES = 3


def find_instructions(root: Path, name: str) -> list[Path]:
    """In any letter case. A broken symlink counts, and a folder or a pipe does not."""
    paths = sorted(path for path in root.iterdir() if path.name.lower() == name.lower())
    return [path for path in paths if os.path.isfile(path) or not os.path.exists(path)]


def examine_instructions(root: Path) -> Iterator[Part]:
    paths = [path for name in NAMES for path in find_instructions(root, name)]
    if not paths:
        reason = "There is no AGENTS.md, CLAUDE.md or .cursorrules."
        advice = "`featledger init` writes a short AGENTS.md."
        yield Part("Instructions", (Check("file", Grade.ADVICE, reason, advice),))
    scored: dict[str, str] = {}
    for path in sorted(paths, key=os.path.islink):
        try:
            document = read_document(path)
        except UsageError as error:
            yield Part(path.name, (Check("file", Grade.RED, error.message, "Mend it, or remove it."),))
            continue
        if not document.length:
            yield Part(path.name, (Check("file", Grade.ADVICE, "It is empty.", "Fill it, or remove it."),))
        elif twin := scored.get(document.text):
            yield Part(path.name, (Check("file", Grade.SKIPPED, f"The same text as {twin}."),))
        elif other := _signpost_to(document, [each.name for each in paths if each != path]):
            links = check_links(root, path, document)
            faults = [links] if links.advice else []
            yield Part(path.name, (Check("file", Grade.SKIPPED, f"It only leads to {other}."), *faults))
        else:
            scored[document.text] = path.name
            yield _scored(root, path, document)


def _signpost_to(document: Document, names: list[str]) -> str | None:
    if len(document.prose) + len(document.code) > _SIGNPOST_LINES:
        return None
    return next((name for name in names if name.lower() in _without_titles(document).lower()), None)


def _without_titles(document: Document) -> str:
    return " ".join([*(line.text for line in document.prose), *(link.target for link in document.links)])


def _scored(root: Path, path: Path, document: Document) -> Part:
    checks = (*score(document), check_links(root, path, document))
    flags = sum(check.grade is Grade.RED for check in checks)
    restructure = flags >= _FLAGS_TO_RESTRUCTURE or document.length > LONGEST
    moves = propose_moves(root, document) if restructure else ()
    return Part(path.name, checks, document.length, restructure, moves)
