"""Tell a check that could not run here from a project that is broken."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from featledger.testsuites.own_modules import (
    owns_go_package,
    owns_js_module,
    owns_python_module,
    python_source,
)
from featledger.testsuites.runner import all_runners

_LINE_CHARACTERS = 400
_CLOSING_LINES = 8
_MODULES_TRACED = 10

_BROKEN = re.compile(
    r"\b(?:Assertion|Syntax|Indentation|Reference)Error\b"
    r"|^E ++assert |^error: could not compile|\) panicked at "
)
_MODULES = [
    (re.compile(r"(?:E {1,3})?ModuleNotFoundError: No module named '([\w.]++)'"), owns_python_module),
    (re.compile(r"\S*python[\d.]*+: No module named ([\w.]++)"), owns_python_module),
    (
        re.compile(
            r"(?:# |Exception during run: )?(?:Error(?: \[\w++\])?: )?"
            r"(?:Cannot find (?:module|package)|Failed to resolve import) ['\"]([^'\"]++)"
        ),
        owns_js_module,
    ),
    (
        re.compile(
            r"\S++ (?:no required module provides|missing go.sum entry for module providing)"
            r" package ([^\s;]++)"
        ),
        owns_go_package,
    ),
]
_TOOLS = [
    (r"npm (?:error|ERR!) Missing script: (\S++)", "package.json has no script {}"),
    (
        r"(?:ERR_PNPM_NO_SCRIPT ++Missing script:|error Command) (\S++)(?: not found|$)",
        "package.json has no script {}",
    ),
    (
        r"npm (?:error|ERR!) (?:code (?:ENOTCACHED|ENOTFOUND|E404)"
        r"|could not determine executable|npx canceled)",
        "npm could not get a package",
    ),
    (r"Need to install the following packages:", "npx has not installed the package"),
    (r"npm (?:error|ERR!) enoent Could not read package.json", "there is no package.json"),
    (r"make: \*\*\* No rule to make target [`']([^']++)'\.", "make has no target {}"),
    (r"make: \*\*\* No targets specified and no makefile", "there is no Makefile"),
    (r"\S*python[\d.]*+: can't open file '([^']++)'", "{} does not exist"),
    (r"(?:ba|da)?sh: \d++: [cC]an(?:not|'t) open ([^:]++)", "{} does not exist"),
    (r"error: Failed to spawn: `([^`]++)`", "{} was not found"),
]
_NO_PROGRAM = re.compile(
    r"(?:\S*sh|make(?:\[\d++\])?|\S*env): (?:line \d++: |\d++: )?([^:]++): "
    r"(?:(?:command )?not found|No such file or directory)$"
)
_NO_NODE_SCRIPT = re.compile(
    r"^Error: Cannot find module '(.*)'\n(?: {4}at .*+\n)*+.*+\n  requireStack: \[\]", re.M
)
_MAKE_COULD_NOT_RUN = re.compile(r"make(?:\[\d++\])?: \*\*\* .* Error 12[67]$")
# vitest asks whether to install it and, with no answer, exits 0.
_PROMPT = re.compile(r"^ MISSING DEPENDENCY  Cannot find dependency '([^'\n]++)'", re.M)


def unanswered_prompt(text: str) -> str | None:
    found = _PROMPT.search(text)
    return f"{found[1]} is not installed" if found else None


def shows_breakage(text: str) -> bool:
    lines = _lines(text)
    return any(_BROKEN.search(line) or any(form.match(line) for form, _ in _MODULES) for line in lines)


def what_is_missing(text: str, exit_code: int | None, failures: int, root: Path) -> str | None:
    """What the machine lacks, if that accounts for each of the runner's `failures`."""
    lines = _lines(text)
    if not failures and (program := _missing_program(text, lines, exit_code)):
        return program
    if any(map(_BROKEN.search, lines)):
        return None
    causes = _causes(lines, root)
    return next(iter(causes)) if causes and causes.total() >= failures else None


def _causes(lines: list[str], root: Path) -> Counter[str]:
    """Each thing that is missing, with how many failures it explains. Empty if one is the project's own."""
    causes: Counter[str] = Counter()
    absences: dict[str, str | None] = {}
    own = [each for runner in all_runners().values() for each in runner.missing]
    tools = [(re.compile(pattern), text) for pattern, text in (*own, *_TOOLS)]
    sharing = 0  # vitest prints an error once, under all the files that share it
    for line in lines:
        for name, owns in ((found[1], owns) for form, owns in _MODULES if (found := form.match(line))):
            if name not in absences:
                traced = len(absences) < _MODULES_TRACED
                absences[name] = _absence(root, name, owns) if traced else f"{name} is not installed"
            if (absence := absences[name]) is None:
                return Counter()
            causes[absence] += max(1, sharing)
        causes.update(text.format(*found.groups()) for form, text in tools if (found := form.match(line)))
        sharing = sharing + 1 if line.startswith("FAIL  ") and line.endswith("]") else 0
    return causes


def _absence(root: Path, name: str, owns: Callable[[Path, str], bool]) -> str | None:
    """Why a module cannot be loaded here. None for the project's own, whose loss is a breakage."""
    if owns(root, name):
        return None
    if owns is owns_python_module and (source := python_source(root, name)):
        return f"{source} is not on Python's path. Install the project, or set PYTHONPATH={source.parent}"
    return f"{name} is not installed"


def _missing_program(text: str, lines: list[str], exit_code: int | None) -> str | None:
    closing = lines[-_CLOSING_LINES:]
    unrunnable = exit_code in (126, 127) or any(map(_MAKE_COULD_NOT_RUN.match, closing))
    # In a pipeline, a later program's status hides the 127.
    for line in reversed(closing if unrunnable else closing[-1:]):
        if (found := _NO_PROGRAM.match(line)) and (unrunnable or line.endswith("not found")):
            return f"{found[1]} was not found"
    if unrunnable:
        return closing[-1] if closing else f"exit {exit_code}"
    script = _NO_NODE_SCRIPT.search(text)
    return f"{script[1]} does not exist" if script else None


def _lines(text: str) -> list[str]:
    return [line for raw in text.split("\n") if (line := raw.strip()[:_LINE_CHARACTERS])]
