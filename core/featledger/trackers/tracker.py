"""What a sync asks of a tracker, and what the clients share."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any, NamedTuple, Protocol

from featledger.model.errors import ExitCode, FeatledgerError
from featledger.model.secrets import mask
from featledger.model.text import duration, shorten
from featledger.trackers.issue import Issue

PAGE = 100
TITLE_LENGTH = 250

_TRIES = 6
_LONGEST_WAIT = 300
_MARK = re.compile(r"^(?:<!-- )?featledger: (\w+ \S+?)(?: -->)?\s*\Z", re.MULTILINE)


class Unreachable(FeatledgerError):
    """The tracker takes no more requests for now."""

    code = "tracker"
    exit_code = ExitCode.FAILED


class Declined(Unreachable):
    """The tracker said no to one request. Others may still succeed."""


class Code(str):
    """A line of a message that is shown as code."""


class Point(str):
    """A line of a message that is an entry of a list."""


class Message(NamedTuple):
    """What we write. Its lines are plain text, which each client makes inert."""

    lines: Sequence[str]
    mark: str  # a kind and a digest, by which we know the message again

    @property
    def signature(self) -> str:
        return f"featledger: {self.mark}"


def mark_of(text: str) -> str:
    """The mark on a text's last line. A reply that quotes our comment has none."""
    return found[1] if (found := _MARK.search(text)) else ""


@dataclass(frozen=True, slots=True)
class Comment:
    id: str
    text: str
    account: str  # empty for a bot or a deleted user
    author: str
    is_ours: bool  # written from the account that we use, by us or by the person

    @property
    def our_mark(self) -> str:
        return mark_of(self.text) if self.is_ours else ""


class Tracker(Protocol):
    address: str

    def matching(self) -> list[Issue]:
        """The open issues that the person's settings select."""

    def issue(self, id: str) -> Issue | None:
        """None if it was deleted, moved away or hidden from us. A Jira key will do as the id."""

    def comments(self, issue: Issue) -> list[Comment]:
        """Oldest first."""

    def may_write(self, issue: Issue, account: str) -> bool: ...

    def comment(self, issue: Issue, message: Message, replacing: Comment | None) -> None: ...

    def set_closed(self, issue: Issue, closed: bool) -> None: ...

    def closings(self, issue: Issue) -> int:
        """How often it has been closed, by its own history."""

    def part(self, parent: Issue, mark: str) -> Issue | None:
        """The sub-issue with this mark. One that an interrupted sync made may be missed."""

    def newest(self, parent: Issue) -> int:
        """A number below that of every issue that is made beside this one from now on."""

    def add_part(self, parent: Issue, title: str, message: Message, tried_at: int | None) -> Issue:
        """`tried_at` is what `newest` gave before an earlier try. If that made the sub-issue, it is kept."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]  # with names in lower case
    body: Any

    def checked(self, name: str, reason: str) -> Any:
        """The body of a success. Otherwise raises with the tracker's reason."""
        if self.status >= 300:
            kind = Declined if 400 <= self.status < 500 and self.status != 401 else Unreachable
            raise kind(f"{name} answered {self.status}: {shorten(mask(reason), 300).rstrip('.')}.")
        return self.body


def patiently(name: str, send: Callable[[], Reply], cancel: Event) -> Reply:
    """Sends again after a rate limit. No other failure is retried, since the write may have been made."""
    for attempt in range(1, _TRIES + 1):
        if cancel.is_set():
            raise Unreachable("The sync was stopped.")
        reply = send()
        if (seconds := _wait(reply)) is None:
            return reply
        if seconds > _LONGEST_WAIT or attempt == _TRIES:
            break
        cancel.wait(seconds)
    raise Unreachable(f"{name} limits our requests. Sync again in {duration(seconds or 60)}.")


def _wait(reply: Reply) -> float | None:
    if reply.status not in (403, 429):
        return None
    after, reset = reply.headers.get("retry-after", ""), reply.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return int(after)
    with suppress(ValueError):
        return max(1, parsedate_to_datetime(after).timestamp() - time.time())
    if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(1, int(reset) - time.time())
    return 60 if reply.status == 429 or "rate limit" in str(reply.body) else None
