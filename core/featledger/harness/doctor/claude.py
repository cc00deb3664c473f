"""The ways in which Claude Code silently leaves out hooks or instructions."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featledger.harness.doctor.diagnosis import Check, Grade
from featledger.harness.doctor.document import read_document
from featledger.harness.doctor.instructions import find_instructions
from featledger.harness.setup.documents import parse_settings, read_file
from featledger.model.errors import ConfigError, UsageError


def check_switch(root: Path) -> Iterator[Check]:
    """The first of these files to name the setting decides."""
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")) / "settings.json"
    for name in (".claude/settings.local.json", ".claude/settings.json", str(own)):
        try:
            value = parse_settings(read_file(root / name) or b"", name).value.get("disableAllHooks")
        except ConfigError as error:
            yield Check("switch", Grade.ADVICE, error.message, "Mend it, so that its settings apply.")
            continue
        if value is True:
            reason = f"disableAllHooks is set in {name}, so no hook runs."
            yield Check("switch", Grade.RED, reason, "Take that setting out.")
        if isinstance(value, bool):
            return


def check_shadow(root: Path, grade: Grade) -> Iterator[Check]:
    """It reads AGENTS.md only where there is no CLAUDE.md."""
    shared = find_instructions(root, "AGENTS.md")
    own = list(filter(os.path.isfile, [*find_instructions(root, "CLAUDE.md"), root / ".claude/CLAUDE.md"]))
    with suppress(UsageError):  # the file's own part says that it cannot be read
        if shared and own and not any(_includes(path, shared[0], set()) for path in own):
            line = f"@{os.path.relpath(shared[0], own[0].parent)}"
            name = own[0].relative_to(root)
            reason = f"{name} hides {shared[0].name}: Claude Code loads only the former."
            yield Check("rules", grade, reason, f"Add the line `{line}` to {name}.")


def _includes(path: Path, wanted: Path, seen: set[str]) -> bool:
    """Whether it is the wanted file, holds its text, or imports it, perhaps through others."""
    real = os.path.realpath(path)
    if real in seen or not os.path.isfile(real):
        return False
    seen.add(real)
    document = read_document(path)
    return read_document(wanted).text in document.text or any(
        _includes(path.parent / each.target, wanted, seen) for each in document.imports
    )
