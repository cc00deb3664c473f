"""Who may use an entrance, by its guards and the groups that it stands in."""

import re
from collections.abc import Collection

from featledger.extract.english import split_words
from featledger.extract.finds import Command, Entrance, Page, Route

_ADMIN = re.compile(r"admin|super ?user|staff|moderator")
_SIGNED_IN = re.compile(
    r"auth|log ?in|logged|signed|current ?(active )?user|jwt|protect|permission|token|with (user|team)"
    r"|require user"
)
_OPEN = re.compile(r"optional|allow any|public|guest|anonymous|unless|skip")
_FOR_DEVELOPERS = re.compile(r"/_*(?:private|internal|debug|dev|cron|test|metrics|\.well-known)_*(?:/|$)")
_TOOLING = re.compile(r"(?:^|/)(?:scripts|tools|\.github)/")
_MEMBERS_AREA = re.compile(r"/(?:dashboard|account|settings|me)(?:/|$)")
_MEMBERS_GROUP = re.compile(r"[/(_](?:authenticated|authed|protected|private)[/).]")


def access_of(entrance: Entrance, all_guards: Collection[str]) -> str:
    """Its category: public where nothing guards it. `all_guards` are those of the whole app."""
    path = entrance.path if isinstance(entrance, Route | Page) else ""
    reads = isinstance(entrance, Page) or (isinstance(entrance, Route) and entrance.method == "GET")
    # Where Ruby has both `authenticate` and `authenticate!`, only the second refuses.
    guards = [" ".join(split_words(guard)) for guard in entrance.guards if f"{guard}!" not in all_guards]
    guards = [guard for guard in guards if not (_OPEN.search(guard) or (reads and "read only" in guard))]
    if isinstance(entrance, Command):
        return "technical" if _TOOLING.search(entrance.file) else "functional"
    if _FOR_DEVELOPERS.search(path):
        return "technical"
    if any(map(_ADMIN.search, guards)) or re.search(
        r"/\(?(?:admin|mod)\)?(?:/|$)", f"{path} /{entrance.file}".replace(" ", "/")
    ):
        return "admin"
    if (
        any(map(_SIGNED_IN.search, guards))
        or _MEMBERS_AREA.search(path)
        or _MEMBERS_GROUP.search(entrance.file)
    ):
        return "user"
    return "public"
