"""Which steps of a `;` list count towards its result: the rule that `strict` and `cannot_fail` share."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from featledger.shell.launchers import SHELLS, unwrap
from featledger.shell.script import Command, Group, Script, commands, parse

_KILLS = {"kill", "pkill", "killall", "fuser"}
# These fail when there is nothing to do, or report something other than success.
_CHORES = {"rm", "rmdir", "unlink", "mkdir", "dropdb", "createdb", "unset", "deactivate", "let", "read", "(("}
_CLEAN_UP = re.compile(r"_?(?:clean_?up|tear_?down)|(?:docker|podman)\S* (?:\w+ )?(?:rm|stop|kill|down)\b.*")
_SETTINGS_FILE = re.compile(r"activate|nvm|env|rc$|profile")
_QUERIES = {"test", "[", "[[", "grep", "egrep", "rg", "pgrep", "lsof", "which", "command", "type", "diff"}
_PREPARATIONS = {"", "source", ".", "export", "cd", "cp", "mv", "ln", "touch", "chmod", "set", "sleep"}
_INSTALLS = {"install", "ci", "sync", "venv", "build", "use"}
_JUMPS = {"exit", "return", "continue", "break"}
_IDLE = {"sleep", "echo", "printf", "cd", "set", "export", "wait", ""}
_REPORTS = {"echo", "printf", "cat", "head", "tail"}
_COMPARISONS = {"grep", "egrep", "rg", "diff"}
_STATUS = re.compile(r"\$\{?\?|PIPESTATUS")


class Role(Enum):
    COUNTS = auto()
    IGNORED = auto()
    RETRY = auto()  # `check && break`: only the last try counts


def roles(steps: Sequence[Script], *, lenient: bool, captured: bool, loops: bool = False) -> list[Role]:
    """The role of each step.

    `lenient` says that `set +e` is in force, `captured` that a program reads the output, and `loops` that
    the steps are a loop's body.
    """
    stops = [_stops(step, steps[:at]) for at, step in enumerate(steps)]
    has_check = any(not stop and _checks(step) for step, stop in zip(steps, stops, strict=True))
    clean_up = _clean_up_start(steps)
    found = []
    for at, step in enumerate(steps):
        lenient = is_lenient_after(step, lenient)
        is_last = at == len(steps) - 1
        if stops[at]:
            # With nothing else to go by, `server & sleep 1; kill $!` checks that the server stayed up.
            counts = not has_check and not _names(step) & {"wait"} and (is_last or _names(step) == {"kill"})
        elif is_last and (lenient or not loops):
            counts = True
        else:
            is_read = not is_last and _reads_status(steps[at + 1], captured)
            counts = not (lenient or is_read or at >= clean_up or _is_chore(step) or _is_guard(step))
        is_retry = loops and not lenient and not counts and _is_retry(step)
        found.append(Role.RETRY if is_retry else Role.COUNTS if counts else Role.IGNORED)
    return found


def is_lenient_after(step: Script, lenient: bool) -> bool:
    if isinstance(step, Command) and step.words[:1] == ("set",):
        for sign in re.findall(r" ([-+])(?:[a-z]*e|[a-z]*o errexit)", " ".join(step.words)):
            lenient = sign == "+"
    return lenient


def kills(script: Script) -> bool:
    """Whether it ends a process. `kill -0` only asks about one."""
    return any(each.words[0] in _KILLS and "-0" not in each.words for each in map(unwrap, commands(script)))


def is_query(script: Script) -> bool:
    """Whether its failure may only mean "no" or "none", as that of `grep -c` does."""
    return bool(_names(script) & _QUERIES)


def only_reports(script: Script) -> bool:
    """Whether it only prints a message or a log."""
    return bool(_names(script)) and _names(script) <= _REPORTS


def hides_failure(tried: Script, handler: Script) -> bool:
    """Whether `tried || handler` would merely report a failure that counts."""
    return only_reports(handler) and not (_is_chore(tried) or _is_guard(tried))


def without_report(step: Script) -> Script:
    """What decides the status of `check || echo failed`: the check."""
    if isinstance(step, Group) and step.kind == "||":
        *rest, handler = step.parts
        tried = rest[0] if len(rest) == 1 else Group("||", tuple(rest))
        if hides_failure(tried, handler) and not any(each.redirected for each in commands(handler)):
            return tried
    return step


def is_housekeeping(command: Command) -> bool:
    """Whether it only prepares or tidies up, so that its success says nothing of the project."""
    names = _names(command)
    if names == {"trap"}:
        return all(map(is_housekeeping, commands(parse(" ".join(command.words[1:2])))))
    if names & {"((", "let", "read", "wait"} or (command.substitutions and not kills(command)):
        return False
    return names <= _IDLE or _is_chore(command)


def _names(script: Script) -> set[str]:
    return {unwrap(command).words[0] for command in commands(script)}


def _checks(step: Script) -> bool:
    in_background = isinstance(step, Group) and step.kind == "&"
    substitutes = any(command.substitutions for command in commands(step))
    return not in_background and (substitutes or bool(_names(step) - _IDLE - _CHORES))


def _stops(step: Script, earlier: Sequence[Script]) -> bool:
    """Whether the step only ends a process, or waits for one that was ended."""
    if kills(step):
        return _names(step) <= _KILLS | {"wait", "sleep", "true", "lsof", "pgrep"}
    return _names(step) == {"wait"} and any(map(kills, earlier))


def _is_chore(step: Script) -> bool:
    def is_one(command: Command) -> bool:
        if not command.words:  # an assignment
            return all(map(is_query, command.substitutions))
        words = unwrap(command).words
        if command.words[0] in ("source", "."):
            return any(map(_SETTINGS_FILE.search, command.words[1:2]))
        return words[0] in _CHORES or kills(command) or bool(_CLEAN_UP.fullmatch(" ".join(words)))

    return all(map(is_one, commands(step)))


def _is_guard(step: Script) -> bool:
    """Whether it is an `if` written with `&&`: `grep -q oops log && exit 1`, `[ -f .env ] && . .env`."""
    if not (isinstance(step, Group) and step.kind == "&&"):
        return False
    found = commands(step)
    if _names(found[-1]) <= _JUMPS:
        return True
    if _names(found[0]) <= _COMPARISONS and all(_names(each) == {"rm"} for each in found[1:]):
        return False  # a check of some output, which is then removed
    actions = [command for command in found if not is_query(command)]
    return (
        is_query(found[0])
        and not is_query(found[-1])
        and all(
            _names(each) <= _PREPARATIONS or _is_chore(each) or _INSTALLS & {*each.words} for each in actions
        )
    )


def _is_retry(step: Script) -> bool:
    found = commands(step)
    return _is_guard(step) and _names(found[-1]) == {"break"} and not _names(found[0]) & {"test", "[", "[["}


def _reads_status(step: Script, captured: bool) -> bool:
    """Whether the step deals with the status of the one before it. Merely showing it does not."""
    first = next(iter(commands(step)), Command(()))
    if _names(first) & {"trap", *SHELLS}:
        return False
    if step == first and not captured and not first.redirected and _names(first) <= {"echo", "printf"}:
        return False
    if isinstance(step, Group) and _STATUS.search(step.subject):
        return True
    return any(map(_STATUS.search, first.assignments + first.words))


def _clean_up_start(steps: Sequence[Script]) -> int:
    """Where the clean-up begins in `check; rc=$?; ...; exit $rc`. Past the end for any other list."""
    last = steps[-1] if steps else None
    if isinstance(last, Command) and last.words[:1] in (("exit",), ("return",)):
        saved = last.words[-1].strip("${}") + "=$?"
        for at, step in enumerate(steps):
            if isinstance(step, Command) and saved in step.assignments + step.words:
                return at
    return len(steps)
