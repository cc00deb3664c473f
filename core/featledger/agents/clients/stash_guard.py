"""Keeping an agent from git's stash, of which a repository has one for all its worktrees.

`git stash pop` takes whatever is on top, which may be the person's work or another agent's.
"""

import os
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from featledger.store.folders import make_folder

_REFUSAL = (
    "featledger: `git stash` did nothing, since other people's work is on the same stash. "
    "To try the code without your changes: git diff > /tmp/NAME.patch, git apply -R it, then git apply it."
)
# The project's own tests may stash in repositories that they make.
_GIT = """\
#!/bin/sh
git={git} ours={folder}
shared() {{ (cd "$1" && cd "$("$git" rev-parse --git-common-dir)" && pwd -P) 2> /dev/null; }}
changes_our_stash() {{
  place=.
  while :; do
    case $1 in
      -C) case $2 in /*) place=$2;; *) place=$place/$2;; esac; shift;;
      -c) shift;;
      -*) ;;
      *) break;;
    esac
    [ $# -gt 0 ] && shift
  done
  [ "$1" = stash ] || return
  case $2 in list | show | create) return 1;; esac
  [ "$(shared "$place")" = "$(shared "$ours")" ]
}}
if changes_our_stash "$@"; then echo {refusal} >&2; exit 1; fi
exec "$git" "$@"
"""


@contextmanager
def guarding_stash(env: Mapping[str, str], cwd: Path, folder: Path) -> Iterator[Mapping[str, str]]:
    """The environment with a `git`, in this new folder, that leaves the stash of `cwd` as it is."""
    path = env.get("PATH", os.environ.get("PATH", os.defpath))
    if (git := shutil.which("git", path=path)) is None:
        yield env
        return
    make_folder(folder)
    words = {"git": os.path.abspath(git), "folder": str(cwd.absolute()), "refusal": _REFUSAL}
    script = _GIT.format_map({name: shlex.quote(word) for name, word in words.items()})
    (folder / "git").write_bytes(os.fsencode(script))
    (folder / "git").chmod(0o700)
    try:
        yield {**env, "PATH": os.pathsep.join((str(folder.absolute()), path))}
    finally:
        shutil.rmtree(folder, ignore_errors=True)
