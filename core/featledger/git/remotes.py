"""Fetching from a remote and pushing to it. Nothing is forced."""

import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from featledger.git.command import git, run_git
from featledger.model.errors import FeatledgerError, GitError, Refused
from featledger.model.text import shorten
from featledger.process.environment import own_environment

_SECONDS = 600
_NETWORK = re.compile(
    r"error connecting|could not resolve host|(failed to|couldn't) connect|connection (reset|refused|closed)"
    r"|dial tcp|unreachable|timed out|timeout|\bEOF\b|rate limit|(HTTP|error:) (429|5\d\d)",
    re.IGNORECASE,
)


class RemoteError(FeatledgerError):
    """`gh` failed, or git did when it spoke to the remote."""

    code = "remote"

    @property
    def may_pass(self) -> bool:
        return bool(_NETWORK.search(self.message))


@dataclass(frozen=True, slots=True)
class Remote:
    root: Path
    name: str
    is_only: bool  # the repository has no other remote

    @classmethod
    def find(cls, root: Path) -> "Remote":
        from git import Repo  # slow to import

        with Repo(root) as repository:
            names = [remote.name for remote in repository.remotes]
        if len(names) != 1 and "origin" not in names:
            raise Refused("A pull request needs a remote named origin. Add one, or turn that phase off.")
        return cls(root, "origin" if "origin" in names else names[0], len(names) == 1)

    @property
    def address(self) -> str | None:
        """The URL without a password, for `gh`, which among several remotes would prefer `upstream`."""
        if self.is_only:
            return None
        return re.sub(r"^(https?://)[^/]*@", r"\1", git(self.root, "remote", "get-url", self.name).strip())

    def tip(self, branch: str) -> str | None:
        """Fetches the branch and gives its tip, if the remote has it."""
        ref = f"refs/heads/{branch}"
        listed = self._over_network("ls-remote", self.name, ref).split()
        if ref not in listed:
            return None
        commit = listed[listed.index(ref) - 1]
        self._over_network("fetch", "--quiet", "--no-tags", self.name, ref)
        return commit

    def lacks(self, commit: str) -> list[str]:
        """The subjects of those commits, up to this one, that are on none of its branches. Newest first."""
        log = ("rev-list", "--oneline", commit, "--not", f"--remotes={self.name}", "--")
        if git(self.root, *log):
            with suppress(RemoteError):  # what we know of its branches may be out of date
                self._over_network("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", self.name)
        return [line.partition(" ")[2] for line in git(self.root, *log).splitlines()]

    def push(self, commit: str, branch: str) -> None:
        self._over_network("push", "--quiet", "--no-follow-tags", self.name, f"{commit}:refs/heads/{branch}")

    def merge(self, commit: str) -> None:
        """Merges what someone else pushed to the job's branch."""
        merging = run_git(self.root, "merge", "--ff", "--no-edit", "--quiet", commit)
        if merging.returncode:
            run_git(self.root, "merge", "--abort")
            said = shorten((merging.stdout + merging.stderr).decode(errors="replace"), 200)
            raise GitError(f"What was pushed to the job's branch does not merge with the job's work: {said}")

    def _over_network(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self.root,
                env=own_environment() | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
                start_new_session=True,  # with no terminal, ssh fails where it would wait for a passphrase
            )
        except subprocess.TimeoutExpired as error:
            raise RemoteError(f"git {arguments[0]} timed out.") from error
        if done.returncode:
            raise RemoteError(f"git {arguments[0]} failed: {shorten(done.stderr, 300).rstrip('.')}.")
        return done.stdout
