"""Giving a job's worktree private copies of what git does not hold: libraries, settings and local data.

An agent installs and edits there for hours, so nothing is linked to the person's files or shared.
"""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event

from featledger.git.environment import NODE_LOCKS, outside_python
from featledger.git.repository import hooks_folder, list_files, list_included
from featledger.git.scratch.declared import drop_undeclared
from featledger.git.scratch.ignored_files import Borrowable, copy_setting
from featledger.git.scratch.isolation import copy_preload
from featledger.git.scratch.libraries import is_environment, is_library
from featledger.git.scratch.mirror import Mirror, is_compiled, with_interpreter
from featledger.git.submodules import checked_out
from featledger.model.items import digest
from featledger.model.secret_files import has_secret_name
from featledger.process.borrowed import OUTER_LINK, Borrowed, borrowed_at
from featledger.process.relocation import Relocation

INCLUDE_NAME = ".worktreeinclude"
_INSTALL_RECORDS = (*NODE_LOCKS, "lib/*/site-packages/*.dist-info/RECORD", "conda-meta/history")


def lend(borrowed: Borrowed, is_record: Callable[[str], bool], cancel: Event) -> None:
    """Fills the worktree, and saves the record. It is safe to repeat. Raises GitError or OSError."""
    home, root = Path(borrowed.home), Path(borrowed.root)
    paths, lacking = _choose(home)
    wanted = {str(path.relative_to(home)): path for path in paths}
    known = {name.rstrip("/") for name in borrowed.names}
    wanted = {
        name: path
        for name, path in wanted.items()
        if not is_record(name) and (name in known or not os.path.lexists(root / name))
        if (root / name).parent.resolve().is_relative_to(root)
    }
    borrowed.names = [name + "/" * _is_copied_whole(path) for name, path in wanted.items()]
    borrowed.lacking = [str(path.relative_to(home)) for path in lacking]
    borrowed.save()  # first, so that no copy is ever taken for an agent's work
    copy_preload(borrowed.preload)
    for name, path in wanted.items():
        if cancel.is_set():
            raise InterruptedError("it was cancelled")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if _is_copied_whole(path):
            _copy_library(borrowed, home, path, root / name, cancel)
        else:
            _copy_file(borrowed, path, root / name)
    outer = outside_python(home, os.environ)
    if outer and os.path.exists(f"{outer}/pyvenv.cfg"):
        _overlay(Path(outer), borrowed.overlay)
        borrowed.python = outer
    borrowed.complete = True
    borrowed.save()


def _choose(home: Path) -> tuple[list[Path], list[Path]]:
    """What to copy from this tree and its submodules, and the ignored things that stay behind."""
    found = Borrowable(home)
    paths, lacking = [*found.libraries], [home / name for name in (*found.left_out, *found.built)]
    files = [*found.copies, *found.links]
    if (home / INCLUDE_NAME).is_file():
        hooks = home / hooks_folder(home)  # without them, the job's commits would go unchecked
        listed = [home / name for name in list_included(home, INCLUDE_NAME) if not name.endswith("/")]
        paths += [path for path in listed if not _in_library(path.parent, home)]
        paths += [path for path in files if path.is_relative_to(hooks)]
        lacking += [path for path in files if path not in paths]
    else:
        paths += files
    paths += _unignored(home, with_secrets=not (home / INCLUDE_NAME).is_file())
    for name in checked_out(home):
        inner, behind = _choose(home / name)
        paths, lacking = paths + inner, lacking + behind
    return list(dict.fromkeys(paths)), lacking


def _unignored(home: Path, with_secrets: bool) -> Iterator[Path]:
    """The libraries and secrets that the project forgot to ignore."""
    for path in (home / name for name in list_files(home, "untracked")):
        if library := _in_library(path, home):
            yield library
        elif with_secrets and has_secret_name(path.name) and path.is_file():
            yield path


def _in_library(path: Path, home: Path) -> Path | None:
    name = path.relative_to(home)
    return next(filter(is_library, (home / each for each in (*reversed(name.parents[:-1]), name))), None)


def _is_copied_whole(path: Path) -> bool:
    return path.is_dir() and is_library(path)


def last_install(root: Path) -> float:
    """When a package was last installed in this tree's libraries. A copy keeps the time of its original."""
    folders = [*Borrowable(root).libraries, *([each.overlay] if (each := borrowed_at(root)) else [])]
    records = (path for folder in folders for pattern in _INSTALL_RECORDS for path in folder.glob(pattern))
    return max((path.lstat().st_mtime for path in records), default=0)


def take_libraries(borrowed: Borrowed, source: Path, manifests: Sequence[Path], cancel: Event) -> None:
    """Makes the worktree's libraries copies of those in another tree of the project. Raises OSError.

    What an agent installed there comes along only if the manifests declare it.
    """
    root, theirs = Path(borrowed.root), borrowed_at(source)
    originals: dict[Path, Path] = {}  # the person's library, for each copy
    for library in Borrowable(source).libraries:
        copy = root / library.relative_to(source)
        if copy.parent.is_dir() and copy.parent.resolve().is_relative_to(root):
            _copy_library(borrowed, source, library, copy, cancel)
            originals[copy] = Path(borrowed.home, library.relative_to(source))
    if theirs and theirs.python and theirs.python == borrowed.python:
        _copy_library(borrowed, source, theirs.overlay, borrowed.overlay, cancel)
        originals[borrowed.overlay] = Path(borrowed.python)
    thinned = [copy for copy, own in originals.items() if theirs and drop_undeclared(copy, own, manifests)]
    borrowed.thinned = last_install(source) if thinned else 0
    borrowed.save()


def _copy_library(borrowed: Borrowed, source: Path, library: Path, copy: Path, cancel: Event) -> None:
    real, root = library.resolve(), Path(borrowed.root)

    def stand_in(path: Path) -> Path:
        return _moved(path, real, copy) if path.is_relative_to(real) else _moved(path, source, root)

    record = borrowed.folder / f"{digest(str(copy))}.record"
    Mirror(real, copy, record, stand_in, Relocation(source, root)).update(cancel)
    if is_environment(real) and not (copy / ".gitignore").exists():
        (copy / ".gitignore").write_text("*\n")


def _copy_file(borrowed: Borrowed, path: Path, place: Path) -> None:
    """A link stays one if it leads to the project's own files, or to a folder, which may be of any size."""
    place.unlink(missing_ok=True)
    target = Path(os.path.realpath(path))
    if path.is_symlink() and (target.is_relative_to(borrowed.home) or not target.is_file()):
        place.symlink_to(_moved(target, Path(borrowed.home), Path(borrowed.root)))
    elif path.is_file():
        copy_setting(path, place, borrowed.relocate)


def _moved(path: Path, source: Path, root: Path) -> Path:
    return root / path.relative_to(source) if path.is_relative_to(source) else path


def _overlay(outer: Path, overlay: Path) -> None:
    """Makes a virtual environment that reads the outer one's packages, and takes what is installed."""
    shutil.rmtree(overlay, ignore_errors=True)
    (overlay / "bin").mkdir(parents=True)
    shutil.copy(outer / "pyvenv.cfg", overlay)
    for site in outer.glob("lib/*/site-packages"):
        (ours := overlay / site.relative_to(outer)).mkdir(parents=True)
        (ours / OUTER_LINK).write_text(f"import site; site.addsitedir({str(site)!a})\n")
    for program in (outer / "bin").iterdir():
        place = overlay / "bin" / program.name
        if (
            program.is_symlink()
            or not (program.is_file() and os.access(program, os.R_OK))
            or is_compiled(program)
        ):
            place.symlink_to(program)
        else:
            place.write_bytes(with_interpreter(program.read_bytes(), str(outer), str(overlay)))
            shutil.copymode(program, place)
