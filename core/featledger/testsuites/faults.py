"""Tell a check that could not run here from a project that is broken."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from featledger.process.listeners import listening_ports, web_addresses
from featledger.testsuites.own_modules import (
    owns_file,
    owns_go_package,
    owns_js_module,
    owns_python_module,
    python_source,
    typescript_source,
)
from featledger.testsuites.runner import all_runners

PORT_IN_USE = "a port that it needs is in use"

_NOT_COMPILED = "{} needs a TypeScript build or loader"
_SCRIPT_BYTES = 64 * 1024
_LINE_CHARACTERS = 400
_CLOSING_LINES = 8
_MODULES_TRACED = 10

_BROKEN = re.compile(
    r"\b(?:Assertion|Syntax|Indentation|Reference)Error\b"
    r"|^E ++assert |^error: could not compile|\) panicked at "
)
_MODULES = [
    (
        re.compile(r"(?:E ++|FAILED \S++ - )?ModuleNotFoundError: No module named '([\w.]++)'"),
        owns_python_module,
    ),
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
    (r'.*Unknown file extension "\.[cm]?tsx?" for (?:\S*/)?(\S++)', _NOT_COMPILED),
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
    (r"error: Failed to spawn: `([^`]++)`", "{} was not found"),
]
# What the system and the usual clients say, wherever in a line.
_REFUSED = re.compile(
    r"[Cc]onnection refused|ConnectionRefused|ECONNREFUSED|CONNECTION_REFUSED|^curl: \(7\)"
    r"|[Cc]ould(?:n't| not) connect to (?:server|Redis)|Can't (?:connect to \w* ?\w+|reach database) server"
    r"|connection to server (?:on socket|at) .* failed: No such|All connection attempts failed"
    r"|Cannot connect to the Docker daemon|ConnectError: |TypeError: fetch failed$"
)
_SYSTEM = [
    (re.compile(pattern), text)
    for pattern, text in (
        (
            r"No space left on device|ENOSPC|[Dd]isk quota exceeded|database or disk is full",
            "the disk is full",
        ),
        (r"Too many open files|\bEMFILE\b", "too many files are open"),
        (r"Cannot allocate memory|\bENOMEM\b", "the machine is out of memory"),
        (r"[Aa]ddress already in use|EADDRINUSE", PORT_IN_USE),
        (
            r"Could not resolve host|failure in name resolution|Name or service not known|no such host$"
            r"|getaddrinfo (?:ENOTFOUND|EAI_AGAIN)|ERR_NAME_NOT_RESOLVED|[Nn]etwork is unreachable",
            "a host cannot be reached",
        ),
        (r"([^\s:]++): cannot open shared object file", "{} is not installed"),
        (
            r"Error: BrowserType\.launch: Executable doesn",
            "Playwright's browser is not installed",
        ),
        (r"\bspawn(?:Sync)? ([\w-]++) ENOENT", "{} was not found"),
        (r'exec: "([\w-]++)": executable file not found', "{} was not found"),
    )
]
_SUBPROCESS_PROGRAM = re.compile(r"(?:E ++)?FileNotFoundError: \[Errno 2\] [^:]++: '([\w-]++)'$")
# The project's own code crashed. A connection that is refused afterwards says nothing of the machine.
_CRASH = re.compile(
    r"(?:E ++)?(?:Name|Type|Attribute|Key|Index|Value|Import|Runtime|Range|ZeroDivision|NotImplemented)?"
    r"(?:Error|Exception): |panic: "
)
_IN_BACKGROUND = re.compile(
    r"(?<![&>|<])&(?=\s|\)|$)|\b(?:nohup|setsid|start-server-and-test|concurrently)\b"
)
_PORT = re.compile(r"(?:port[ =]\"?|(?:localhost|\d\.\d++|::1\]?):|', )(\d{2,5})\b")
_NO_FILE = re.compile(
    r"\S*python[\d.]*+: can't open file '([^']++)'|(?:ba|da)?sh: \d++: [cC]an(?:not|'t) open ([^:]++)"
)
_NOT_RUNNABLE = re.compile(r"\S*sh: (?:line \d++: |\d++: )?([^:]++): (?:Permission denied|Is a directory)$")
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


def what_is_missing(
    text: str, exit_code: int | None, failures: int, root: Path, command: str = ""
) -> str | None:
    """What the machine lacks, if that accounts for each of the runner's `failures`.

    `root` is the folder that `command` ran in.
    """
    lines = _lines(text)
    if not failures and (missing := _missing_program(text, lines, exit_code)):
        name, problem = missing
        return None if owns_file(root, name) else problem
    if any(_is_breakage(line, after) for line, after in zip(lines, [*lines[1:], ""], strict=False)):
        return None
    causes = _causes(lines, root)
    if causes is None:
        return None
    causes += _system_faults(lines, text)
    if (
        not causes
        and (refused := _refusals(lines, exit_code, command))
        and not _starts_a_server(command, root)
    ):
        causes = refused
    return next(iter(causes)) if causes and causes.total() >= failures else None


def _is_breakage(line: str, after: str) -> bool:
    # Rust gives the reason for a panic on the next line.
    excused = ") panicked at " in line and (_REFUSED.search(after) or _system_faults([after], ""))
    return bool(_BROKEN.search(line)) and not excused


def _system_faults(lines: list[str], text: str) -> Counter[str]:
    faults = Counter(
        fault.format(*found.groups())
        for line in lines
        for form, fault in _SYSTEM
        if (found := form.search(line))
    )
    if "subprocess.py" in text:
        faults.update(f"{found[1]} was not found" for found in map(_SUBPROCESS_PROGRAM.match, lines) if found)
    return faults


def _refusals(lines: list[str], exit_code: int | None, command: str) -> Counter[str]:
    """A refused connection, with how often it shows. Empty if something else went wrong as well."""
    refused = [line for line in lines if _REFUSED.search(line)]
    if any(_CRASH.match(line) and not _REFUSED.search(line) for line in lines):
        return Counter()
    ports = [found[1] for line in refused if (found := _PORT.search(line))]
    named = [each.port for each in web_addresses(command) if each.is_local and each.port]
    # `curl -s` says nothing, and a later step of a pipeline may hide its exit code.
    silent = not lines and re.search(r"\b(?:curl|wget)\b", command)
    listening = listening_ports() if silent and named else None
    closed = listening is not None and not any(port in listening for port in named)
    if not (refused or closed or (exit_code == 7 and "curl" in command)):
        return Counter()
    port = next(iter(ports or named), None)
    return Counter({"connection refused" + (f" on port {port}" if port else ""): max(1, len(refused))})


def _starts_a_server(command: str, folder: Path) -> bool:
    """Whether the command, or a shell script that it names, starts a program in the background."""
    texts = [command]
    for name in re.findall(r"[\w./-]+\.(?:ba)?sh\b", command):
        with suppress(OSError):
            if (folder / name).is_file():
                with (folder / name).open(errors="replace") as script:
                    texts.append(script.read(_SCRIPT_BYTES))
    return any(map(_IN_BACKGROUND.search, texts))


def _causes(lines: list[str], root: Path) -> Counter[str] | None:
    """Each thing that is missing, with how many failures it explains. None if one is the project's own."""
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
                return None
            causes[absence] += max(1, sharing)
        causes.update(text.format(*found.groups()) for form, text in tools if (found := form.match(line)))
        sharing = sharing + 1 if line.startswith("FAIL  ") and line.endswith("]") else 0
    return causes


def _absence(root: Path, name: str, owns: Callable[[Path, str], bool]) -> str | None:
    """Why a module cannot be loaded here. None for the project's own, whose loss is a breakage."""
    if owns is owns_js_module and (source := typescript_source(root, name)):
        return _NOT_COMPILED.format(source)
    if owns(root, name):
        return None
    if owns is owns_python_module and (source := python_source(root, name)):
        return f"{source} is not on Python's path. Install the project, or set PYTHONPATH={source.parent}"
    return f"{name} is not installed"


def _missing_program(text: str, lines: list[str], exit_code: int | None) -> tuple[str, str] | None:
    """The program or script that could not be started, and a line that says so."""
    closing = lines[-_CLOSING_LINES:]
    unrunnable = exit_code in (126, 127) or any(map(_MAKE_COULD_NOT_RUN.match, closing))
    # In a pipeline, a later program's status hides the 127.
    for line in reversed(closing if unrunnable else closing[-1:]):
        if (found := _NO_PROGRAM.match(line)) and (unrunnable or line.endswith("not found")):
            return found[1], f"{found[1]} was not found"
        if unrunnable and (found := _NOT_RUNNABLE.match(line)):
            return found[1], line
    if script := _NO_NODE_SCRIPT.search(text) or next(filter(None, map(_NO_FILE.match, closing)), None):
        name = script[script.lastindex or 1]
        return name, f"{name} does not exist"
    return ("", closing[-1] if closing else f"exit {exit_code}") if unrunnable else None


def _lines(text: str) -> list[str]:
    return [line for raw in text.split("\n") if (line := raw.strip()[:_LINE_CHARACTERS])]
