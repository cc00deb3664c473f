"""The text of each file: a team's own where `--template` has one, else ours."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from featledger.harness.setup.documents import decode, read_file
from featledger.model.errors import UsageError

NAMES = (
    "AGENTS.md",
    "rules.md",
    "feature_list.json",
    "BACKLOG.md",
    "progress.md",
    ".featledger.toml",
    "init.sh",
    "scripts/verify.sh",
)

_OURS = Path(__file__).with_name("templates")
_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_SHELL_WORDS = ("featledger", "project", "ledger", "backlog", "journal")


class Templates:
    def __init__(self, folder: Path | None, values: Mapping[str, str]) -> None:
        self._values = values
        self._custom: dict[str, str] = {}
        if folder is None:
            return
        if not folder.is_dir():
            raise UsageError(f"--template needs a folder, and {folder} is none.")
        for name in NAMES:
            if (data := read_file(folder / name)) is not None:
                self._custom[name] = decode(data, str(folder / name))
        if not self._custom:
            raise UsageError(f"{folder} holds no template. Their names are {', '.join(NAMES)}.")

    def is_custom(self, name: str) -> bool:
        return name in self._custom

    def text(self, name: str) -> str:
        """An unknown placeholder stays as it is written."""
        text = self._custom[name] if name in self._custom else (_OURS / f"{name}.in").read_text("utf-8")
        values = dict(self._values)
        if name.endswith(".sh"):
            text = text.replace("\r\n", "\n")  # no shell runs a script with CRLF
            values |= {key: shlex.quote(values[key]) for key in _SHELL_WORDS}
        filled = _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
        return filled.rstrip("\n") + "\n"
