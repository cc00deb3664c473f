"""The slow way to an agent's project, whose result `place` keeps."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from featledger.agents.hooks.event import ProjectInfo
from featledger.agents.hooks.lint_rules import pattern_regex, rule_regex
from featledger.config.loader import CONFIG_BYTES
from featledger.git.repository import find_repository
from featledger.ledger import task_master
from featledger.ledger.find import FOLDERS, NAMES
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import LedgerNotFound
from featledger.project import Project, open_project


def locate(cwd: str, ledger: str | None, home: str, read_only: bool) -> Project | None:
    """Finds a hook's project, even if the agent is in a subfolder, outside it, or in a deleted folder."""
    below = None
    for start in _starts(Path(cwd), ledger, home):
        with suppress(LedgerNotFound):
            project = open_project(start, ledger=Path(ledger) if ledger else None, read_only=read_only)
            if ledger or start.is_relative_to(project.root):
                return project
            below = project
    return below


def _starts(cwd: Path, ledger: str | None, home: str) -> Iterator[Path]:
    here, *above = filter(Path.is_dir, (cwd, *cwd.parents))
    yield here
    if ledger:
        yield from above
    elif find_repository(here) is None:
        yield from (folder for folder in above if any(map(os.path.isfile, _usual_ledgers(folder))))
    if os.path.isdir(home):
        yield Path(home).resolve()


def candidates(cwd: str, project: Project) -> list[str]:
    """The files whose coming or going could make another ledger the one."""
    return [str(project.ledger), *_in_search_order(cwd, project)]


def rivals(cwd: str, project: Project) -> tuple[str, ...]:
    ours = str(project.ledger).lower()
    return tuple(takewhile(lambda path: path != ours, map(str.lower, _in_search_order(cwd, project))))


def likely_ledgers(cwd: str, ledger: str | None, home: str) -> list[str]:
    """The paths where a ledger may turn up, while there is none."""
    starts = [Path(start) for start in (cwd, home) if start]
    folders = dict.fromkeys(folder for start in starts for folder in (start, *start.parents))
    return [path for each in folders for path in ([str(each / ledger)] if ledger else _usual_ledgers(each))]


def _in_search_order(cwd: str, project: Project) -> list[str]:
    inside = [folder for folder in (Path(cwd), *Path(cwd).parents) if folder.is_relative_to(project.root)]
    paths = (path for each in inside or [project.root] for path in _usual_ledgers(each))
    return sorted(paths, key=lambda path: path.endswith(task_master.PATHS))


def _usual_ledgers(folder: Path) -> list[str]:
    names = [os.path.join(usual, name) for usual in ("", *FOLDERS) for name in NAMES]
    return [os.path.join(folder, name) for name in (*names, *task_master.PATHS)]


def settings_file(project: Project) -> str:
    return str(project.root / CONFIG_NAME)


def describe(project: Project) -> ProjectInfo:
    settings = _unchecked_settings(Path(settings_file(project)))
    protect, lint = (_texts(settings.get(name)) for name in ("protect", "lint"))
    return ProjectInfo(
        str(project.root),
        str(project.ledger),
        str(project.store.folder),
        project.activity_log,
        protected=tuple(map(pattern_regex, protect)),
        linted=tuple(map(rule_regex, lint)),
    )


def _unchecked_settings(path: Path) -> dict[str, object]:
    """Reads the config without pydantic or validation, to tell which calls deserve a closer look."""
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and path.stat().st_size <= CONFIG_BYTES:
            table = tomllib.loads(re.sub(r"\r\n?", "\n", path.read_bytes().decode("utf-8-sig")))
            return {name.strip().lower(): value for name, value in table.items()}
    return {}


def _texts(value: object) -> tuple[str, ...]:
    return tuple(
        each.strip() for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    )
