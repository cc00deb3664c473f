"""Getting textual-image's widget for this terminal, and opening a picture outside it."""

import asyncio
import fcntl
import io
import os
import struct
import subprocess
import sys
import termios
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from featledger.model.errors import UsageError

if TYPE_CHECKING:
    from textual_image.widget._base import Image

_USUAL_CELL = (10, 20)
_VIEWER_POLLS, _POLL_SECONDS = 30, 0.1


def protocol(env: Mapping[str, str]) -> Literal["kitty", "sixel", "cells"]:
    """How the terminal that these variables name draws pictures. Coloured half cells work everywhere."""
    term = env.get("TERM", "")
    if "TMUX" in env or "ZELLIJ" in env or term.startswith(("screen", "tmux")):
        return "cells"
    if term in ("xterm-kitty", "xterm-ghostty"):
        return "kitty"
    return (
        "sixel" if term.startswith("foot") or env.get("TERM_PROGRAM") in ("WezTerm", "iTerm.app") else "cells"
    )


@cache
def cell_size() -> tuple[int, int] | None:
    """In pixels, if the terminal has told the system."""
    with suppress(OSError, ZeroDivisionError):
        rows, columns, width, height = struct.unpack("4H", fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8)))
        if width >= columns and height >= rows:
            return width // columns, height // rows
    return None


def cells_for(pixels: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    """The columns and lines that a picture takes when it fills the room and keeps its shape."""
    across, down = cell_size() or _USUAL_CELL
    columns, lines = pixels[0] / across, pixels[1] / down
    scale = min(room[0] / columns, room[1] / lines)
    return max(1, round(columns * scale)), max(1, round(lines * scale))


@cache
def image_widget(headless: bool) -> "type[Image]":
    with _no_terminal():
        from textual_image import widget
    kind = "cells" if headless else protocol(os.environ)
    if kind == "sixel" and cell_size():
        return widget.SixelImage
    return widget.TGPImage if kind == "kitty" else widget.HalfcellImage


@contextmanager
def _no_terminal() -> Iterator[None]:
    """Keeps textual-image from querying the terminal as it loads: Textual would take the answers for keys."""
    with ExitStack() as undo:
        undo.callback(setattr, sys, "__stdout__", sys.__stdout__)
        setattr(sys, "__stdout__", io.StringIO())  # noqa: B010
        sizes = zip(("TEXTUAL_CELL_WIDTH", "TEXTUAL_CELL_HEIGHT"), cell_size() or (), strict=False)
        for name, size in sizes:
            if name not in os.environ:
                os.environ[name] = str(size)
                undo.callback(os.environ.pop, name)
        yield


async def open_outside(path: Path) -> None:
    """Opens a file in the system's viewer, which may outlive the workbench."""
    nowhere = subprocess.DEVNULL
    command = ["open" if sys.platform == "darwin" else "xdg-open", str(path.absolute())]
    with suppress(OSError):
        viewer = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        for _ in range(_VIEWER_POLLS):
            if viewer.poll() is None:
                await asyncio.sleep(_POLL_SECONDS)
        if not viewer.returncode:
            return
    raise UsageError(f"No viewer opened it. It is at {path}")
