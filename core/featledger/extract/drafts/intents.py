"""What an entrance or a service lets someone do, read from its path and its name."""

import re
from typing import NamedTuple

from featledger.curate.lint.english import add_s
from featledger.extract.drafts.stock import STOCK
from featledger.extract.english import singular, split_words
from featledger.extract.finds import Command, Entrance, Page, Route
from featledger.extract.urls import segments_of, shape_of


class Intent(NamedTuple):
    verb: str  # or the name of a stock feature
    noun: str = ""  # singular
    parent: str = ""  # what the noun belongs to
    own: bool = False  # it is the user's own, as in /users/me


_SYNONYMS = {
    "create": "create add new insert store make",
    "view": "view get read retrieve show fetch find load detail see",
    "list": "list index browse",
    "update": "update edit change modify patch put set save",
    "delete": "delete destroy remove",
}
CANONICAL = {word: verb for verb, words in _SYNONYMS.items() for word in words.split()}
_UNDONE = frozenset(
    split_words(
        "follow favorite favourite like star pin block subscribe archive publish lock mute bookmark assign"
    )
)
VERBS = _UNDONE.union(
    (f"un{verb}" for verb in _UNDONE),
    split_words(
        """accept activate apply approve ban book buy cancel check clear clone close complete confirm connect
        convert copy deactivate decline disable disconnect download duplicate enable export generate import
        invite join leave manage mark merge move pause pay preview refresh refund reject rename reorder reply
        resend reset restore resume retry revoke run schedule search send share start stop submit suspend
        switch sync test toggle transfer translate upload upvote validate verify vote"""
    ),
)
_BY_METHOD = {"POST": "create", "PUT": "update", "PATCH": "update", "DELETE": "delete"}
_PLUMBING = re.compile(r"api|v\d+|rest|admin|mod|utils?|private|internal|ajax|json|html|index|app")
_FILLER = frozenset(
    {"action", "handler", "view", "route", "api", "endpoint", "async", "all", "a", "an", "the"}
)
# As the last words of a name, these say what kind of code it is.
_SUFFIX = re.compile(r"(?: (?:server fn|fn|func|impl|mutation|resolver|controller|rpc))+$")
_OWN = frozenset({"me", "my", "current", "own", "self"})
_PREPOSITIONS = frozenset({"by", "for", "with", "from", "to", "of", "in", "on"})
_PARTICIPLE = re.compile(r"(?!embed)[a-z]{2,}[a-df-z]ed")  # as in /bookmarks/shared
_AREAS = ("dashboard", "settings")
_STOCK = [(name, re.compile(stock.pattern)) for name, stock in STOCK.items()]


def intent_of(entrance: Entrance, wrapped: str = "") -> Intent:
    """What an entrance lets someone do. `wrapped` names its one service, which knows better than a path."""
    if isinstance(entrance, Command):
        return Intent("command", entrance.words)
    if not isinstance(entrance, Route | Page):
        return named(entrance.handler)
    method = entrance.method if isinstance(entrance, Route) else "PAGE"
    parts = [part for part in segments_of(shape_of(entrance.path)) if not _PLUMBING.fullmatch(part)]
    parts = ["{}" if part.startswith("{}") else " ".join(split_words(part)) for part in parts]
    nouns = [part for part in parts if part not in ("{}", "")]
    by_name = named(wrapped or entrance.handler)
    if add_s(by_name.verb) in nouns[:1]:
        by_name = by_name._replace(noun="")  # in BookmarkAssetView, "bookmark" is no verb
    if stock := _stock(f"{method} {' '.join(nouns)}") or (by_name.verb in STOCK and by_name.verb):
        return Intent(stock)
    if nouns == ["auth"] and "{}" in parts:
        return Intent("sign in")  # all that an auth library answers
    if not nouns:
        return _without_nouns(method, entrance.path, parts[-1:] == ["{}"], by_name)
    intent = _by_path(method, parts, nouns)
    if method != "PAGE" and by_name.noun and by_name.verb in VERBS and intent.verb not in VERBS:
        return by_name
    if intent.verb == "open" and method != "PAGE" and by_name.noun and by_name.verb in _SYNONYMS:
        return by_name
    return _as_stock(intent)


def _without_nouns(method: str, path: str, ends_in_parameter: bool, by_name: Intent) -> Intent:
    """The intent of a path that names nothing, such as / or /{}."""
    if ends_in_parameter:
        return by_name if by_name.noun else Intent(_BY_METHOD.get(method, "view"), "item")
    if method in ("GET", "PAGE", "ANY") or not by_name.noun:
        return Intent("open", "admin" if "admin" in path else "home")
    return by_name


def _by_path(method: str, parts: list[str], nouns: list[str]) -> Intent:
    own = not _OWN.isdisjoint(nouns)
    nouns = [noun for noun in nouns if noun not in _OWN] or ["user"]
    last, before = nouns[-1], singular(nouns[-2]) if len(nouns) > 1 else ""
    if before and method not in _BY_METHOD and parts[-2:] == nouns[-2:] and _PARTICIPLE.fullmatch(last):
        return Intent("list", f"{last} {before}", own=own)
    return _by_verb(method, parts, last, before, own) or _by_noun(method, parts, last, before, own)


def _by_verb(method: str, parts: list[str], last: str, before: str, own: bool) -> Intent | None:
    """The intent where the path's last word says what is done, as in /posts/{}/like."""
    first, _, rest = last.partition(" ")
    if (first in VERBS or first in CANONICAL) and (rest or before):
        verb = CANONICAL.get(first, first)
        if method == "DELETE" and first in _UNDONE:
            verb = f"un{verb}"
        if method != "DELETE" or verb != first or first not in VERBS:
            own = own or (verb == "update" and last == first and before == "user" and "{}" not in parts)
            return Intent(verb, singular(rest) or before, own=own)
    if last == "following" and method in _BY_METHOD:
        return Intent("unfollow" if method == "DELETE" else "follow", "user")
    if (
        last in VERBS
        and (method == "POST" or parts[-1] == "{}")
        and last not in ("bookmark", "book", "check")
    ):
        return Intent(last, "user" if last.endswith(("follow", "block", "invite")) else "")
    return None


def _by_noun(method: str, parts: list[str], last: str, before: str, own: bool) -> Intent:
    """The intent where the last word names a thing, and the method says what is done to it."""
    # Only a parameter between them makes one thing part of another.
    nested = last in parts and "{}" in parts[: len(parts) - parts[::-1].index(last) - 1]
    parent, noun, is_one = before if nested else "", singular(last), parts[-1] == "{}" or own
    own = own or (
        not is_one and not nested and noun == last and noun in ("user", "profile", "account", "team")
    )
    if method == "POST":
        if parts[-1] == "{}" and noun == last and " " in noun:
            return Intent("use", noun)  # not one of a collection, so nothing says that it is edited
        return Intent(_posted(is_one, may_be_form=noun == last and not nested and not own), noun, parent, own)
    if method in _BY_METHOD:
        return Intent(_BY_METHOD[method], noun, parent, own or (noun == "user" and not (is_one or nested)))
    if own and noun != last and parts[-1] == last:
        return Intent("list", noun, parent, own)
    if is_one or own or (noun == last and (nested or method == "GET")):
        return Intent("view", noun, parent, own)
    return Intent("list", noun, parent) if noun != last else Intent("open", last, before * (before in _AREAS))


def _posted(is_one: bool, may_be_form: bool) -> str:
    """What a POST does to one thing, to a form, or to a collection."""
    return "update" if is_one else "submit" if may_be_form else _BY_METHOD["POST"]


def named(name: str) -> Intent:
    """The intent of a name such as `removeTeamMember`."""
    words = [word for word in split_words(name.rpartition(".")[2]) if word not in _FILLER]
    words = _SUFFIX.sub("", " ".join(words)).split()
    if stock := _stock(f"NAME {' '.join(words)}"):
        return Intent(stock)
    own = not _OWN.isdisjoint(words)
    words = [word for word in words if word not in _OWN]
    words = words[: next((at for at, word in enumerate(words) if at and word in _PREPOSITIONS), None)]
    known = next((word for word in (*words[:1], *words[-1:]) if word in CANONICAL or word in VERBS), None)
    if known is None:
        return Intent("use", " ".join(words))
    words.remove(known)
    verb, noun = CANONICAL.get(known, known), " ".join(words)
    return _as_stock(
        Intent("list" if verb == "view" and singular(noun) != noun else verb, singular(noun), own=own)
    )


def _stock(text: str) -> str | None:
    return next((name for name, pattern in _STOCK if pattern.search(text)), None)


def _as_stock(intent: Intent) -> Intent:
    if intent.noun == "profile" and intent.verb.endswith(("follow", "block")):
        return intent._replace(noun="user")
    if intent.noun == "auth" and not intent.own:
        return intent._replace(noun="session", own=True)
    if intent.noun == "account" or (intent.noun in ("user", "auth") and intent.own):
        return intent if intent.verb == "list" else intent._replace(noun="account", own=True)
    return intent
