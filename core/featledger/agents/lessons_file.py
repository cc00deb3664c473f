"""The lessons file: a Markdown list that people keep, and that every agent is told."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from featledger.config.loader import preferences_path, read_preferences
from featledger.model.config import LESSONS_NAME
from featledger.model.errors import ConfigError
from featledger.model.items import digest
from featledger.notes.escapes import escape, unescape
from featledger.notes.source import read_end
from featledger.project import Project
from featledger.store.folders import make_folder, write_private

_MOST_BYTES = 256 * 1024
_BULLET = re.compile(r" {0,3}(?:[-+*]|\d{1,9}[.)])\s+")
_NO_LESSON = re.compile(r" {0,3}(?:#{1,6}(?:\s|$)|[-=*_\s]*$|```|~~~)")
_COMMENT = re.compile(r"^ {0,3}<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)


def lessons_path(project: Project) -> Path:
    """Where an accepted lesson goes."""
    return _shared_file() or own_file(project.root)


def lessons_files(project: Project) -> list[Path]:
    """The lessons files to read. A worktree also reads the main tree's, which may have newer lessons."""
    roots, repository = [project.root], project.repository
    if repository and repository.common_dir.name == ".git":
        roots.append(repository.common_dir.parent)
    shared = None
    with suppress(ConfigError):  # a slip in a person's own config must not cost an agent its brief
        shared = _shared_file()
    return list(dict.fromkeys([*map(own_file, roots), *([shared] if shared else [])]))


def _shared_file() -> Path | None:
    name = read_preferences().lessons
    return preferences_path().parent / os.path.expanduser(name) if name else None


def own_file(root: Path) -> Path:
    names = (name for name in sorted(os.listdir(root)) if name.lower() == LESSONS_NAME.lower())
    return root / next(names, LESSONS_NAME)


def read_lessons(*projects: Project) -> list[str]:
    """The lessons, the project's own first and the newest first, since the end is what gets cut."""
    paths = dict.fromkeys(path for project in projects for path in lessons_files(project))
    return list(dict.fromkeys(lesson for path in paths for lesson in reversed(lessons_in(path))))


def lessons_in(path: Path) -> list[str]:
    return lessons_among(read_end(path, _MOST_BYTES).lines)


def lessons_among(lines: list[str]) -> list[str]:
    """The lessons in these lines: one for each list item or paragraph."""
    lessons: list[str] = []
    continues = False
    for line in _COMMENT.sub("", "\n".join(lines)).split("\n"):
        if _NO_LESSON.match(line):
            continues = False
        elif (bullet := _BULLET.match(line)) or not continues:
            lessons.append(line[bullet.end() if bullet else 0 :])
            continues = True
        else:
            lessons[-1] += f" {line}"
    return [unescape(" ".join(lesson.split())) for lesson in lessons if lesson.strip()]


def addition(data: bytes, text: str) -> bytes:
    """What to append to a file that holds `data`, in its own line ends."""
    lead = "# Lessons\n\n" if not data else "" if data.endswith((b"\n", b"\r")) else "\n"
    lines = f"{lead}- {escape(text, starts_block=True)}\n"
    return lines.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()


def vouch_for(path: Path, data: bytes) -> None:
    """Records that a person accepted this text, so that no project's hooks blame an agent for it."""
    receipt = _receipt(path)
    make_folder(receipt.parent)
    write_private(receipt, hashlib.sha256(data).hexdigest().encode())


def is_vouched_for(path: Path) -> bool:
    try:
        return _receipt(path).read_text() == hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return False


def _receipt(path: Path) -> Path:
    from platformdirs import user_state_path

    return user_state_path("featledger") / "lessons" / digest(os.path.realpath(path))
