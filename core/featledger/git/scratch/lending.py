"""Giving a job's worktree private copies of what git does not hold: libraries, settings and local data.

An agent installs and edits there for hours, so nothing is linked to the person's files or shared.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

from featledger.git.environment import outside_python
from featledger.git.repository import hooks_folder, list_files, list_included
from featledger.git.scratch.ignored_files import Borrowable, copy_setting
from featledger.git.scratch.isolation import copy_preload
from featledger.git.scratch.libraries import is_environment, is_library
from featledger.git.scratch.mirror import Mirror, is_compiled, with_interpreter
from featledger.git.submodules import checked_out
from featledger.model.secret_files import has_secret_name
from featledger.process.borrowed import Borrowed

INCLUDE_NAME = ".worktreeinclude"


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
    for number, (name, path) in enumerate(wanted.items()):
        if cancel.is_set():
            raise InterruptedError("it was cancelled")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if _is_copied_whole(path):
            _copy_library(borrowed, path, root / name, borrowed.folder / f"{number}.record", cancel)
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


def _copy_library(borrowed: Borrowed, library: Path, copy: Path, record: Path, cancel: Event) -> None:
    real, relocate = library.resolve(), borrowed.relocate

    def stand_in(path: Path) -> Path:
        return copy / path.relative_to(real) if path.is_relative_to(real) else _moved(borrowed, path)

    Mirror(real, copy, record, stand_in, relocate).update(cancel)
    if is_environment(real) and not (copy / ".gitignore").exists():
        (copy / ".gitignore").write_text("*\n")


def _copy_file(borrowed: Borrowed, path: Path, place: Path) -> None:
    """A link stays one if it leads to the project's own files, or to a folder, which may be of any size."""
    place.unlink(missing_ok=True)
    target = Path(os.path.realpath(path))
    if path.is_symlink() and (target.is_relative_to(borrowed.home) or not target.is_file()):
        place.symlink_to(_moved(borrowed, target))
    elif path.is_file():
        copy_setting(path, place, borrowed.relocate)


def _moved(borrowed: Borrowed, path: Path) -> Path:
    return (
        Path(borrowed.root) / path.relative_to(borrowed.home) if path.is_relative_to(borrowed.home) else path
    )


def _overlay(outer: Path, overlay: Path) -> None:
    """Makes a virtual environment that reads the outer one's packages, and takes what is installed."""
    shutil.rmtree(overlay, ignore_errors=True)
    (overlay / "bin").mkdir(parents=True)
    shutil.copy(outer / "pyvenv.cfg", overlay)
    for site in outer.glob("lib/*/site-packages"):
        (ours := overlay / site.relative_to(outer)).mkdir(parents=True)
        (ours / "outer.pth").write_text(f"import site; site.addsitedir({str(site)!a})\n")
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
