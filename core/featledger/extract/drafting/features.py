"""Gathers the finds that make up one feature: its page, route, action and service."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from featledger.extract.drafting.access import access_of
from featledger.extract.drafting.intents import Intent, intent_of, named
from featledger.extract.drafting.stock import STOCK
from featledger.extract.english import singular, split_words
from featledger.extract.finds import Entrance, Find, Model, Page, Route, Service
from featledger.extract.passes.behaviours import Behaviour

_MOST_CALLERS = 2  # a service that more features call is a shared helper
_STRICTNESS = ("functional", "public", "user", "admin")
# For an app that has no other way to sign in.
_BY_TOKEN = {Intent("create", "token"): Intent("sign in"), Intent("delete", "token"): Intent("sign out")}


@dataclass(eq=False, slots=True)
class Feature:
    intent: Intent
    category: str
    entrances: list[Entrance] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    tests: list[Behaviour] = field(default_factory=list)  # the best fit first
    is_wrapper: bool = False  # its entrances only hand over to its one service


def features_of(finds: Sequence[Find]) -> list[Feature]:
    services = [find for find in finds if isinstance(find, Service)]
    by_name: dict[str, list[Service]] = defaultdict(list)
    for service in services:
        by_name[_bare(service.name)].append(service)
    calls = {find: _called(find, by_name) for find in finds if isinstance(find, Entrance)}
    guards = {guard for entrance in calls for guard in entrance.guards}
    access = {entrance: access_of(entrance, guards) for entrance in calls}
    tables = stored_nouns(finds)
    has_accounts = not {"user", "admin"}.isdisjoint(access.values())

    features: dict[tuple[Intent, str], Feature] = {}
    for entrance, intent in _intents(calls).items():
        category = access[entrance]
        if intent.verb == "submit" and intent.noun in tables:
            intent = intent._replace(verb="create")
        if intent == Intent("create", "user") and category == "public" and has_accounts:
            intent = Intent("sign up")
        if intent.verb in STOCK:
            category = STOCK[intent.verb].category
        elif category == "public" and intent.own:
            category = "user"
        elif category == "public" and not (has_accounts and intent.verb in ("list", "view", "open")):
            category = "functional"  # its guard may be one that we cannot see
        side = category if category in ("admin", "technical") else ""
        feature = features.setdefault((intent, side), Feature(intent, category))
        if category != feature.category:
            feature.category = max(category, feature.category, key=_STRICTNESS.index)
        feature.entrances.append(entrance)

    used = {f: dict.fromkeys(s for each in f.entrances for s in calls[each]) for f in features.values()}
    callers = Counter(service for called in used.values() for service in called)
    for feature, reached in used.items():
        feature.services = [service for service in reached if callers[service] <= _MOST_CALLERS]
        if len(feature.services) == 1:
            # Resetting a password calls `update_user`, but is not that service under another name.
            service = feature.services[0]
            feature.is_wrapper = callers[service] == 1 or named(service.name) == feature.intent
        feature.entrances.sort(key=lambda each: (isinstance(each, Page), isinstance(each, Route)))
    inner = {
        _bare(name) for service in services for name in service.uses if _bare(name) != _bare(service.name)
    }
    for service in services:
        if service not in callers and _bare(service.name) not in inner:
            intent = named(service.name)
            category = STOCK[intent.verb].category if intent.verb in STOCK else "functional"
            side = category if category == "technical" else ""
            features.setdefault((intent, side), Feature(intent, category)).services.append(service)
    return list(features.values())


def _intents(calls: dict[Entrance, list[Service]]) -> dict[Entrance, Intent]:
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
