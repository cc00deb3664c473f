"""Making a folder a copy of a library again, by copying only what changed on either side."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe")
_HUGE = 100_000_000  # a compiled file of this size is linked: a few, such as CUDA's, would fill the cache
_SCRIPT_FOLDERS = ("bin", ".bin")
_EDITABLE = re.compile(
    r"/site-packages/(?:[^/]+\.(?:pth|egg-link)|_+editable[^/]*\.py|[^/]+/direct_url\.json)$"
)


def is_compiled(path: Path | str) -> bool:
    with open(path, "rb") as file:
        return file.read(4) in _COMPILED


def with_interpreter(script: bytes, old: str, new: str) -> bytes:
    """A script of the library at `old`, for its copy at `new`. Installers write that path into them."""
    script = script.replace(os.fsencode(old), os.fsencode(new))
    first, _, rest = script.partition(b"\n")
    if re.search(r"\s", new) and first.startswith(b"#!" + os.fsencode(f"{new}/bin/python")):
        # A first line cannot name a path with a space. To Python, the shell's lines are one string.
        program, *options = os.fsdecode(first[2:]).removeprefix(new).split()
        start = shlex.join([new + program, *options])
        return os.fsencode(f"#!/bin/sh\n'''exec' {start} \"$0\" \"$@\"\n' '''\n") + rest
    return script


class Mirror:
    """`record` holds each file's change times on both sides. No program can set those back.

    `relocate` turns the paths in scripts and editable installs, for a copy that serves one checkout alone.
    """

    def __init__(
        self,
        library: Path,
        copy: Path,
        record: Path,
        stand_in: Callable[[Path], Path],
        relocate: Callable[[str], str] | None = None,
    ) -> None:
        self._relocate = relocate
        self._library, self._copy, self._record, self._stand_in = str(library), str(copy), record, stand_in
        self._scripts = {f"{library}/{name}" for name in _SCRIPT_FOLDERS}
        self._known: dict[str, str] = {}
        self._stamps: dict[str, str] = {}
        self.size = 0
        with suppress(OSError, ValueError, TypeError):
            self._known = dict(json.loads(record.read_bytes()))

    def update(self, cancel: Event) -> None:
        """Raises OSError, and InterruptedError if cancelled. The next update goes on from there."""
        if os.path.islink(self._copy) or os.path.isfile(self._copy):
            os.unlink(self._copy)
        os.makedirs(self._copy, exist_ok=True)
        waiting = [""]
        try:
            while waiting:
                waiting += self._update_folder(waiting.pop(), cancel)
        finally:
            stamps = self._known | self._stamps if cancel.is_set() else self._stamps
            if stamps != self._known:
                self._record.write_text(json.dumps(stamps))

    def _update_folder(self, folder: str, cancel: Event) -> list[str]:
        """Returns the folders inside it, which are still to do."""
        inner = []
        present = {entry.name: entry for entry in os.scandir(self._copy + folder)}
        for theirs in list(os.scandir(self._library + folder)):
            if cancel.is_set():
                raise InterruptedError("it was cancelled")
            name = f"{folder}/{theirs.name}"
            ours = present.pop(theirs.name, None)
            try:
                if theirs.is_symlink():
                    self._link(self._target_of(theirs.path), ours, name)
                elif theirs.is_file():
                    self._update_file(theirs, ours, name)
                elif theirs.is_dir() and name != "/.cache" and os.access(theirs, os.R_OK | os.X_OK):
                    if not (ours and ours.is_dir(follow_symlinks=False)):
                        _remove(ours)
                        os.mkdir(self._copy + name)
                    inner.append(name)
                else:
                    _remove(ours)
            except FileNotFoundError:
                if os.path.lexists(theirs):  # else a check that runs beside us removed a file of its own
                    raise
        for added in present.values():
            _remove(added)
        return inner

    def _target_of(self, link: str) -> str:
        folder, name = os.path.split(os.path.join(os.path.dirname(link), os.readlink(link)))
        return str(self._stand_in(Path(os.path.normpath(os.path.join(os.path.realpath(folder), name)))))

    def _link(self, target: str, ours: os.DirEntry[str] | None, name: str) -> None:
        if not (ours and ours.is_symlink() and os.readlink(ours) == target):
            _remove(ours)
            os.symlink(target, self._copy + name)

    def _update_file(self, theirs: os.DirEntry[str], ours: os.DirEntry[str] | None, name: str) -> None:
        status, place = theirs.stat(), self._copy + name
        if status.st_size >= _HUGE and os.access(theirs, os.R_OK) and is_compiled(theirs.path):
            self._link(theirs.path, ours, name)
            return
        stamp = _stamp(status, ours.stat(follow_symlinks=False)) if ours else ""
        if stamp != self._known.get(name):
            _remove(ours)
            if not os.access(theirs, os.R_OK):
                return
            self._copy_file(theirs.path, place)
            os.chmod(place, status.st_mode | 0o200)
            os.utime(place, ns=(status.st_atime_ns, status.st_mtime_ns))  # or the bytecode would be stale
            stamp = _stamp(status, os.lstat(place))
        self._stamps[name] = stamp
        self.size += status.st_size

    def _copy_file(self, path: str, place: str) -> None:
        is_script = os.path.dirname(path) in self._scripts and not is_compiled(path)
        if not (is_script or (self._relocate and _EDITABLE.search(path))):
            shutil.copyfile(path, place)
            return
        text = with_interpreter(Path(path).read_bytes(), self._library, self._copy)
        # A strict editable install leads to links in the build folder, which the checkout lacks.
        if self._relocate and b"/build/__editable__" not in text:
            text = os.fsencode(self._relocate(os.fsdecode(text)))
        Path(place).write_bytes(text)


def _stamp(theirs: os.stat_result, ours: os.stat_result) -> str:
    return f"{theirs.st_ctime_ns} {theirs.st_size} {ours.st_ctime_ns} {ours.st_size}"


def _remove(entry: os.DirEntry[str] | None) -> None:
    if entry and entry.is_dir(follow_symlinks=False):
        shutil.rmtree(entry)
    elif entry:
        os.unlink(entry)
