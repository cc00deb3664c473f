"""Whether the program that a hook names could start. It is never run."""

import os
import re
import shlex
import shutil
from pathlib import Path

from featledger.agents.doctor.diagnosis import Check, Grade
from featledger.model.text import shorten

_ROOT = re.compile(r"\$\{?CLAUDE_PROJECT_DIR\}?|\$\(git rev-parse --show-toplevel\)")
_BEFORE_PROGRAM = re.compile(r"\w+=.*|exec|env|if|then|!")
REPAIR = "`featledger init` points it at this installation."


def check_program(root: Path, command: str) -> Check:
    try:
        program = _program(command)
    except ValueError:
        return Check("program", Grade.RED, f"A shell cannot read this: {shorten(command, 80)}", REPAIR)
    if "$" in program or "`" in program:
        return Check("program", Grade.SKIPPED, f"Only a shell can tell what {program} is.")
    if "/" not in program:
        if found := shutil.which(program):
            return Check("program", Grade.GOOD, f"{program} is {found} on this PATH.")
        advice = f"Start the agent where it is on the PATH. Or {REPAIR}"
        return Check("program", Grade.RED, f"{program} is not on the PATH, so no hook runs.", advice)
    path = root / program
    if not os.path.isfile(path):
        return Check("program", Grade.RED, f"{program} does not exist, so no hook runs.", REPAIR)
    if not os.access(path, os.X_OK):
        advice = f"Run `chmod +x {shlex.quote(program)}`."
        return Check("program", Grade.RED, f"{program} is not executable, so no hook runs.", advice)
    if interpreter := _lost_interpreter(path):
        reason = f"{program} needs {interpreter}, which does not exist."
        return Check("program", Grade.RED, reason, "Install featledger again.")
    return Check("program", Grade.GOOD, f"{program} is executable.")


def _program(command: str) -> str:
    """The first word of the simple command that calls `hook`."""
    lexer = shlex.shlex(_ROOT.sub(".", command), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words: list[str] = []
    for word in lexer:
        if word == "hook":
            break
        if word in (";", "&&", "||", "|", "("):
            words = []
        elif words or not _BEFORE_PROGRAM.fullmatch(word):
            words.append(word)
    return os.path.expanduser(re.sub(r"^\$\{?HOME\}?/", "~/", words[0])) if words else "featledger"


def _lost_interpreter(path: Path) -> str | None:
    """A virtual environment that was moved keeps its scripts, but their first line leads nowhere."""
    if not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        named = re.match(rb"#!\s*(/\S+)", file.readline(1024))
    return os.fsdecode(named[1]) if named and not os.path.exists(named[1]) else None
