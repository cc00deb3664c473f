"""The workbench's theme, remembered for every project. It is only a comfort, so nothing here can fail."""

from contextlib import suppress
from pathlib import Path

from featledger.config.loader import preferences_path

_LONGEST_NAME = 100


def remembered_theme() -> str:
    with suppress(OSError):
        # Opening a named pipe would wait for ever.
        if _path().is_file():
            with _path().open(encoding="utf-8", errors="replace") as file:
                return file.read(_LONGEST_NAME).strip()
    return ""


def remember_theme(name: str) -> None:
    path = _path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() or not path.exists():
            path.write_text(f"{name}\n", encoding="utf-8")


def _path() -> Path:
    # A file of its own, so that we never rewrite the config that a person keeps.
    return preferences_path().with_name("theme")
