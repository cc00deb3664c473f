"""Gathers the finds that make up one feature: its page, route, action and service."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from featledger.extract.drafts.intents import Intent, intent_of, named
from featledger.extract.drafts.stock import STOCK
from featledger.extract.english import singular, split_words
from featledger.extract.finds import Command, Entrance, Find, Model, Page, Route, Service
from featledger.extract.passes.behaviours import Behaviour

_MOST_CALLERS = 2  # a service that more features call is a shared helper
_STRICTNESS = ("functional", "public", "user", "admin")
# For an app that has no other way to sign in.
_BY_TOKEN = {Intent("create", "token"): Intent("sign in"), Intent("delete", "token"): Intent("sign out")}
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


@dataclass(eq=False, slots=True)
class Feature:
    intent: Intent
    category: str
    entrances: list[Entrance] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    tests: list[Behaviour] = field(default_factory=list)  # the best fit first
    is_wrapper: bool = False  # its entrances only hand over to its one service


# An admin's or a developer's way to do a thing is a feature apart from everyone else's.
_Features = dict[tuple[Intent, str], Feature]
_Calls = dict[Entrance, list[Service]]


def features_of(finds: Sequence[Find]) -> list[Feature]:
    services = [find for find in finds if isinstance(find, Service)]
    by_name: dict[str, list[Service]] = defaultdict(list)
    for service in services:
        by_name[_bare(service.name)].append(service)
    calls = {find: _called(find, by_name) for find in finds if isinstance(find, Entrance)}
    features = _of_entrances(calls, stored_nouns(finds))
    _give_services(features.values(), calls)
    for service in _uncalled(services, calls):
        intent = named(service.name)
        category = STOCK[intent.verb].category if intent.verb in STOCK else "functional"
        _feature(features, intent, category).services.append(service)
    return list(features.values())


def _feature(features: _Features, intent: Intent, category: str) -> Feature:
    side = category if category in ("admin", "technical") else ""
    return features.setdefault((intent, side), Feature(intent, category))


def _of_entrances(calls: _Calls, tables: set[str]) -> _Features:
    guards = {guard for entrance in calls for guard in entrance.guards}
    access = {entrance: access_of(entrance, guards) for entrance in calls}
    has_accounts = not {"user", "admin"}.isdisjoint(access.values())
    features: _Features = {}
    for entrance, intent in _intents(calls).items():
        if intent.verb == "submit" and intent.noun in tables:
            intent = intent._replace(verb="create")
        if intent == Intent("create", "user") and access[entrance] == "public" and has_accounts:
            intent = Intent("sign up")
        category = _category(intent, access[entrance], has_accounts)
        feature = _feature(features, intent, category)
        if category != feature.category:
            feature.category = max(category, feature.category, key=_STRICTNESS.index)
        feature.entrances.append(entrance)
    return features


def _category(intent: Intent, access: str, has_accounts: bool) -> str:
    if intent.verb in STOCK:
        return STOCK[intent.verb].category
    if access != "public":
        return access
    if intent.own:
        return "user"
    # Anything but reading may have a guard that we cannot see.
    return "public" if has_accounts and intent.verb in ("list", "view", "open") else "functional"


def _give_services(features: Iterable[Feature], calls: _Calls) -> None:
    used = {f: dict.fromkeys(s for each in f.entrances for s in calls[each]) for f in features}
    callers = Counter(service for called in used.values() for service in called)
    for feature, reached in used.items():
        feature.services = [service for service in reached if callers[service] <= _MOST_CALLERS]
        if len(feature.services) == 1:
            # Resetting a password calls `update_user`, but is not that service under another name.
            service = feature.services[0]
            feature.is_wrapper = callers[service] == 1 or named(service.name) == feature.intent
        feature.entrances.sort(key=lambda each: (isinstance(each, Page), isinstance(each, Route)))


def _uncalled(services: Sequence[Service], calls: _Calls) -> list[Service]:
    """The services that neither an entrance nor another service calls."""
    called = {service for each in calls.values() for service in each}
    inner = {_bare(name) for each in services for name in each.uses if _bare(name) != _bare(each.name)}
    return [each for each in services if each not in called and _bare(each.name) not in inner]


def _intents(calls: _Calls) -> dict[Entrance, Intent]:
    intents = {
        each: intent_of(each, called[0].name if len(called) == 1 else "") for each, called in calls.items()
    }
    if Intent("sign in") in intents.values():
        return intents
    return {entrance: _BY_TOKEN.get(intent, intent) for entrance, intent in intents.items()}


def stored_nouns(finds: Sequence[Find]) -> set[str]:
    return {singular(" ".join(split_words(find.name))) for find in finds if isinstance(find, Model)}


def _bare(name: str) -> str:
    return name.rpartition(".")[2]


def _called(entrance: Entrance, by_name: dict[str, list[Service]]) -> list[Service]:
    called: list[Service] = []
    for name in dict.fromkeys(map(_bare, (*entrance.uses, entrance.handler))):
        namesakes = by_name.get(name, [])
        if 1 < len(namesakes) < 500:  # as `create` in every module's service: the one in its own folder
            folder = entrance.file.rpartition("/")[0]
            namesakes = [each for each in namesakes if each.file.rpartition("/")[0] == folder]
        if len(namesakes) == 1 and (name != entrance.handler or name in map(_bare, entrance.uses)):
            called += namesakes
    return called


def access_of(entrance: Entrance, all_guards: Collection[str]) -> str:
    """An entrance's category: public where nothing guards it. `all_guards` are those of the whole app."""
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
