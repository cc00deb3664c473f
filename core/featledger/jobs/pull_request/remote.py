"""The job's branch and its remote. Nothing is forced, and only the job's own tree moves."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from featledger.git.repository import git_output, own_environment, run_git
from featledger.jobs.pull_request.gh import RemoteError
from featledger.model.errors import GitError, Refused
from featledger.model.text import shorten

_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Remote:
    root: Path
    name: str
    alone: bool

    @classmethod
    def find(cls, root: Path) -> "Remote":
        names = git_output(root, "remote").decode().split()
        if len(names) != 1 and "origin" not in names:
            raise Refused("A pull request needs a remote named origin. Add one, or turn that phase off.")
        return cls(root, "origin" if "origin" in names else names[0], len(names) == 1)

    @property
    def address(self) -> str | None:
        """For `gh`, which among several remotes prefers `upstream`. A password stays off its command line."""
        if self.alone:
            return None
        return re.sub(r"^(https?://)[^/]*@", r"\1", self._local("remote", "get-url", self.name))

    def head(self) -> str:
        return self._local("rev-parse", "HEAD")

    def holds(self, commit: str, tip: str) -> bool:
        return run_git(self.root, "merge-base", "--is-ancestor", commit, tip).returncode == 0

    def tip(self, branch: str) -> str | None:
        """Fetch the branch, if the remote has it."""
        ref = f"refs/heads/{branch}"
        listed = self._abroad("ls-remote", self.name, ref).split()
        if ref not in listed:
            return None
        commit = listed[listed.index(ref) - 1]
        self._abroad("fetch", "--quiet", "--no-tags", self.name, ref)
        return commit

    def push(self, commit: str, branch: str) -> None:
        self._abroad("push", "--quiet", "--no-follow-tags", self.name, f"{commit}:refs/heads/{branch}")

    def take_in(self, commit: str) -> None:
        """What someone else pushed to the job's branch."""
        merging = run_git(self.root, "merge", "--ff", "--no-edit", "--quiet", commit)
        if merging.returncode:
            run_git(self.root, "merge", "--abort")
            said = shorten((merging.stdout + merging.stderr).decode(errors="replace"), 200)
            raise GitError(f"What was pushed to the job's branch does not merge with the job's work: {said}")

    def _local(self, *arguments: str) -> str:
        return git_output(self.root, *arguments).decode().strip()

    def _abroad(self, *arguments: str) -> str:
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
