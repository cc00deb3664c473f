"""Whether a check can need the project's servers. In doubt, it can."""

import os
from contextlib import suppress
from pathlib import Path

from featledger.git.repository import files_holding
from featledger.model.config import CONFIG_NAME, URL_VARIABLE
from featledger.model.errors import GitError
from featledger.shell.launchers import unwrap
from featledger.shell.script import Command, commands, parse
from featledger.testsuites.file_kinds import holds_cases
from featledger.testsuites.runner import call_of

# These run none of the project's code.
_INERT = {
    *("cd", "test", "[", "true", "false", "echo", "grep", "rg", "ls", "cat", "diff", "cmp", "jq", "wc"),
    *("ruff", "mypy", "pyright", "flake8", "black", "tsc", "eslint", "prettier", "biome"),
}
_RUN_ONLY_THEIR_FILES = ("pytest", "jest", "vitest", "mocha", "node", "bun")


def can_need_servers(root: Path, command: str, cwd: Path) -> bool:
    """False for programs that only read files, and for named test files that cannot learn the address.

    It holds for servers on free ports, whose address is only in FEATLEDGER_URL.
    """
    steps = [step for step in commands(parse(command)) if step.words]
    if not steps or any(mark in command for mark in ("$", "`", "<(", "/dev/tcp")):
        return True
    return any(unwrap(step).words[0] not in _INERT and _may_learn_address(root, step, cwd) for step in steps)


def _may_learn_address(root: Path, step: Command, cwd: Path) -> bool:
    call = call_of(step)
    if not call or call.runner.name not in _RUN_ONLY_THEIR_FILES:
        return True
    paths = [cwd / call.command.folder / word.partition("::")[0] for word in call.arguments]
    files = [
        path.resolve()
        for path, before in zip(paths, ("", *call.arguments), strict=False)
        if os.path.isfile(path)
        and holds_cases(path.name)
        and before in ("", "--test", *_plain(call.arguments))
    ]
    if not files or any(map(os.path.isdir, paths)) or any("*" in word for word in call.arguments):
        return True
    readers = _files_naming(root, URL_VARIABLE)
    if readers is None:
        return True
    readers = [name for name in readers if not Path(name).name.startswith("playwright.config.")]
    if not all(map(holds_cases, readers)):
        return True
    if not readers:
        return False
    # Other tests name it. They stay out of this run, unless something imports them or a filter fits them.
    stems = [Path(name).stem for name in readers]
    importers = _files_naming(root, *stems)
    if importers is None or any(
        Path(name).suffix not in (".json", ".xml") for name in {*importers} - {*readers}
    ):
        return True
    words = [word for word in call.arguments if word != call.runner.subcommand and not word.startswith("-")]
    return any((root / name).resolve() in files or any(word in name for word in words) for name in readers)


def _plain(arguments: tuple[str, ...]) -> list[str]:
    """The arguments that cannot take the next as their value, as `--ignore` does."""
    return [word for word in arguments if not word.startswith("-") or word in ("-q", "-x", "-v")]


def _files_naming(root: Path, *texts: str) -> list[str] | None:
    """The files that hold one of these texts, but for the config and prose. None if git cannot tell."""
    with suppress(GitError):
        code = files_holding(root, texts, ".", f":!{CONFIG_NAME}", ":!*.md")
        return code + files_holding(root, texts, ":(glob).env*", with_ignored=True)
    return None
