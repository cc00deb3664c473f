"""Where each router answers, and behind which middleware, given what is mounted on what."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript.code import Spot
from featledger.extract.urls import join_paths

_MAX_MOUNTS = 64  # places for one router, since mounts within mounts multiply


class Mount(NamedTuple):
    parent: Spot
    path: str | None  # None where it cannot be known
    guards: tuple[str, ...]
    at: Spot


class Guard(NamedTuple):
    path: str
    name: str
    at: Spot


class Layout:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.apps: set[Spot] = set()
        self.made_by: dict[Spot, Spot] = {}
        self.mounts: dict[Spot, list[Mount]] = defaultdict(list)
        self.guards: dict[Spot, list[Guard]] = defaultdict(list)
        self.fields: dict[Spot, tuple[str | None, str]] = {}  # routers that are a field of a class
        self.field_mounts: dict[tuple[str | None, str], list[Mount]] = defaultdict(list)
        self.made: dict[str, set[Spot]] = defaultdict(set)  # by file, the routers that it makes
        self.file_mounts: dict[str, list[Mount]] = defaultdict(list)  # of something from that file
        self.mounting_unknown: dict[str | None, set[Spot]] = defaultdict(set)
        self._placed: dict[Spot, list[tuple[str, tuple[Guard, ...]]]] = {}

    def _is_free_standing(self, router: Spot) -> bool:
        hosts = self.mounting_unknown.get(self.package(router[0])) if self.mounting_unknown else None
        return router in self.apps and (not hosts or router in hosts)

    def _loose(self, file: str) -> list[Spot]:
        return [router for router in self.made[file] if not self.mounts.get(router)]

    def package(self, file: str) -> str | None:
        return self._codebase.sources.nearest(file, "package.json")

    def before(self, router: Spot, at: Spot, prefix: str) -> Iterator[Guard]:
        """The middleware that a router has by the time of the call `at`."""
        if (inner := self.made_by.get(router)) and inner not in self.made_by:
            yield from self.before(inner, router, prefix)
        for guard in self.guards.get(router, ()):
            if guard.at[2] < at[2] if guard.at[0] == at[0] else guard.at[0] == router[0]:
                yield guard._replace(path=join_paths(prefix, guard.path))

    def places(self, router: Spot, depth: int = 0) -> list[tuple[str, tuple[Guard, ...]]]:
        """Each prefix that a router answers under, with the middleware on the way there."""
        if router in self._placed or depth > _MAX_MOUNTS:
            return self._placed.get(router, [])
        self._placed[router] = []  # ends a cycle
        mounts = self.mounts.get(router, [])
        if not mounts and router in self.fields:
            mounts = self.field_mounts[self.fields[router]]
        if not mounts and router not in self.apps and self._loose(router[0]) == [router]:
            mounts = self.file_mounts[router[0]]
        places: list[tuple[str, tuple[Guard, ...]]] = (
            [("", ())] if not mounts and self._is_free_standing(router) else []
        )
        for mount in mounts:
            for prefix, above in self.places(mount.parent, depth + 1) if mount.path is not None else ():
                own = (Guard("", name, mount.at) for name in mount.guards)
                guards = (*above, *self.before(mount.parent, mount.at, prefix), *own)
                places.append((join_paths(prefix, mount.path or ""), guards))
        self._placed[router] = list(dict.fromkeys(places))[:_MAX_MOUNTS]
        return self._placed[router]


def guard_names(guards: tuple[Guard, ...], path: str, own: tuple[str, ...]) -> tuple[str, ...]:
    covering = (guard.name for guard in guards if f"{path}/".startswith(guard.path.rstrip("/*") + "/"))
    return tuple(dict.fromkeys((*covering, *own)))
