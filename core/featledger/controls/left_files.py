"""The files that runs and builds leave in a tree: all but libraries, settings and well-known caches."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from featledger.git.code_files import code_filter
from featledger.git.fingerprint import signature
from featledger.git.repository import list_files
from featledger.git.scratch.lending import INCLUDE_NAME
from featledger.git.scratch.libraries import is_library
from featledger.model.errors import GitError
from featledger.model.secret_files import has_secret_name
from featledger.project import Project
from featledger.testsuites.file_kinds import is_test_file

_BELONGS = re.compile(
    r"""(?x)
    # libraries
      vendor | deps | Pods | bower_components | __pypackages__ | \.bundle | \.yarn | \.pnp\..* | .*\.egg-info
    | .*[.-]lock(?:\.json|\.yaml)?
    # settings
    | \.env.* | .*\.local(?:\.\w+)? | local[._-]?settings\.\w+ | .*\.(?:pem|crt|key) | \.\w+rc
    | \.[\w-]+-versions? | \.featledger.* | next-env\.d\.ts
    # what editors and agents keep
    | \.idea | \.vscode | \.claude | \.codex | \.cursor | \.pi | \.direnv | \.mcp\.json
    # what tools keep for themselves, and renew when the code changes
    | \.cache | \.gradle | \.nuxt | \.parcel-cache | \.svelte-kit | \.testmondata | _build | obj | target
    | coverage | test-results
    """
)


def left_filter(project: Project) -> Callable[[str], bool]:
    """Tells whether a path that git does not track may have been left by a run."""
    included = []
    with suppress(OSError):
        included = (project.root / INCLUDE_NAME).read_text("utf-8-sig", "replace").splitlines()
    is_no_cache = code_filter(project.is_record, included)

    def may_be_left(name: str) -> bool:
        belongs = any(map(_BELONGS.fullmatch, name.split("/"))) or has_secret_name(name)
        return not belongs and is_no_cache(name)

    return may_be_left


def files_below(root: Path, name: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, int]]:
    """Each wanted file at or below this name, with its size."""
    path = root / name
    if not wanted(name) or path.is_symlink() or not os.access(path, os.R_OK):
        return
    if path.is_file():
        yield name, path.stat().st_size
    elif path.is_dir() and not (is_library(path) or (path / ".git").exists()):
        for inner in os.listdir(path):
            yield from files_below(root, f"{name}/{inner}", wanted)


def untracked_files(project: Project) -> dict[str, str]:
    """The signature of each file that git neither tracks nor ignores, and that a run may have left."""
    found = {}
    with suppress(GitError):
        names = list_files(project.root, "untracked") if project.repository else []
        for name in filter(left_filter(project), names) if names else ():
            with suppress(OSError):
                if not is_test_file(name):  # the accepted tests answer for snapshots and the like
                    found[name] = signature((project.root / name).lstat())
    return found
