"""What every host's hook call comes down to: an event, at a place. The answer is a text, or None.

Every call loads this, so it imports nothing: `dataclasses` or `typing` alone would spend the time allowed.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Phase = Literal["start", "before", "after", "started", "stop"]


class Event:
    """One hook call, in the same form for every agent. A tool call writes `paths` or runs `command`.

    What it writes is told in one of three ways: `content`, `replacements` or `patch`.
    A notebook's edit has none of them.
    """

    def __init__(
        self,
        phase: Phase,
        cwd: str,
        *,
        host: str = "claude",
        session: str = "",
        paths: tuple[str, ...] = (),
        content: str | None = None,
        replacements: tuple[tuple[str, str, bool], ...] = (),
        patch: str | None = None,
        command: str | None = None,
        failed: bool = False,
        started: str = "",
    ) -> None:
        self.phase = phase
        self.cwd = cwd  # absolute; where the command runs, and what a patch's paths start from
        self.host = host
        self.session = session
        self.paths = paths  # absolute, links not resolved; only a patch has several
        self.content = content  # the whole new text
        self.replacements = replacements  # old, new and whether every occurrence is meant; in order
        self.patch = patch  # Codex's "*** Begin Patch" text; a shell's `apply_patch` has `command` too
        self.command = command  # for bash
        self.failed = failed  # after a tool that reported an error
        self.started = started  # the id that our MCP tool `start` was given
        self.conversation = f"{host} {session}"


class ProjectInfo:
    """What is known of a project without opening it. Paths are absolute."""

    def __init__(
        self,
        root: str,
        ledger: str,
        store: str,
        activity_log: str,
        protected: tuple[str, ...] = (),
        linted: tuple[str, ...] = (),
        rivals: tuple[str, ...] = (),
    ) -> None:
        self.root = root  # links resolved
        self.ledger = ledger  # may itself be a link
        self.store = store  # a folder, which may not exist yet
        self.activity_log = activity_log
        # Regular expressions for names from the root, by the config as it is now, accepted or not.
        self.protected = protected
        self.linted = linted
        self.rivals = rivals  # in lower case: where another ledger would be found before this one
