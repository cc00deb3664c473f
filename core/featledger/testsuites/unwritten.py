"""Telling a module or a script that is yet to be written from one that the machine lacks."""

import re
from pathlib import Path

from featledger.git.repository import list_files
from featledger.testsuites.check_files import read_file, words_in
from featledger.testsuites.file_kinds import is_test_file

_MODULE = re.compile(r"(\w+)(?:\.\w+)* is not installed")
_SCRIPT = re.compile(r"(\S*[./]\S*) (?:was not found|does not exist)")
_MANIFEST = re.compile(r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|requirements[\w-]*\.txt)$")


def may_be_unwritten(root: Path, command: str, reason: str) -> bool:
    """Whether what a check could not find may be the feature itself. Only a later control can be sure."""
    if script := _SCRIPT.fullmatch(reason):
        path = (root / script[1]).resolve()
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else ""
        return bool(name) and not is_test_file(name) and not re.search(r"venv/|node_modules/", name)
    if (module := _MODULE.fullmatch(reason)) is None or ".so" in reason:
        return False
    manifests = (read_file(root, name) or b"" for name in list_files(root) if _MANIFEST.search(name))
    texts = (command.encode(errors="replace"), *manifests)
    return not any(module[1].lower() in words_in(text.lower()) for text in texts)
