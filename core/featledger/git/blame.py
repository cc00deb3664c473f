"""Searching today's files: which commit wrote each line, and which files hold a word."""

import re
from collections.abc import Iterable
from pathlib import Path

from featledger.git.command import git_answer, split_names

UNCOMMITTED = ""
_RUN = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)


def lines_by_commit(root: Path, name: str) -> dict[str, list[range]]:
    """The lines of a file in the working tree, from 1. A change of white space alone does not count."""
    options = ("--incremental", "-w", "--no-textconv", "--no-ignore-revs-file")
    answer = git_answer(root, "blame", *options, "--", name)
    if answer is None:  # no commit has it
        return {UNCOMMITTED: [range(1, len((root / name).read_bytes().splitlines()) + 1)]}
    found: dict[str, list[range]] = {}
    for commit, start, count in _RUN.findall(answer):
        lines = range(int(start), int(start) + int(count))
        found.setdefault(commit if commit.strip("0") else UNCOMMITTED, []).append(lines)
    return found


def files_with(root: Path, words: Iterable[str]) -> list[str]:
    """The text files, tracked or not, that hold one of these as a whole word."""
    patterns = [f"-e{word}" for word in words]
    options = ("-lzIwF", "--untracked", "--no-color", "--no-recurse-submodules")
    return split_names(git_answer(root, "grep", *options, *patterns) or "") if patterns else []
