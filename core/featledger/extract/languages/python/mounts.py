"""Where routers and blueprints end up, once each is mounted on the next."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from featledger.extract.finds import Route
from featledger.extract.languages.python.program import Program
from featledger.extract.languages.python.values import (
    Call,
    Class,
    Function,
    Module,
    Parameter,
    Value,
    last_name,
)
from featledger.extract.urls import join_keeping_slash

METHODS = ("get", "post", "put", "patch", "delete")
_MOST_PLACES = 32
_SOME_APP = Parameter("app", None, None)


@dataclass(frozen=True, slots=True)
class MountPoint:
    prefix: str = ""
    guards: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Mount:
    parent: object  # None where it is not known
    prefix: str | None  # likewise
    guards: tuple[str, ...] = ()
    replaces: bool = False  # whether it takes the place of the child's own prefix


class Mounts:
    """Where routers are mounted. `own` gives a router's own prefix and guards, or None if unknown."""

    def __init__(self, own: Callable[[object], MountPoint | None], is_root: Callable[[object], bool]) -> None:
        self._own, self._is_root = own, is_root
        self._mounts: dict[object, list[Mount]] = defaultdict(list)
        self._places: dict[object, list[MountPoint]] = {}
        self._partly_known: set[object] = set()
        self.unplaced: list[tuple[str, int]] = []  # by file and line

    def add(self, child: object, mount: Mount) -> None:
        """Records a mount. The child is None where it is only found at run time."""
        self._mounts[child].append(mount)

    def cannot_place(self, call: Call) -> None:
        self.unplaced.append((call.file, call.line))

    def paths(self, router: object, path: str | None, at: Call) -> list[MountPoint]:
        """Each full path of a route. A route with one that cannot be known is noted."""
        places = self.places(router) if path is not None else []
        # `@cache.get("key")` looks like a route, and is none.
        is_route = router is not None or at.name not in METHODS or not path or path.startswith("/")
        if is_route and (not places or router in self._partly_known):
            self.cannot_place(at)
        return [MountPoint(join_keeping_slash(place.prefix, path or ""), place.guards) for place in places]

    def places(self, router: object) -> list[MountPoint]:
        if router not in self._places:
            self._places[router] = []  # a cycle ends here
            self._places[router] = list(dict.fromkeys(self._find(router)))[:_MOST_PLACES]
        return self._places[router]

    def _find(self, router: object) -> Iterable[MountPoint]:
        own = self._own(router) if router is not None else None
        if own is None:
            return
        mounts = self._mounts.get(router)
        if not mounts:
            if self._is_root(router) or not self._mounts:
                yield own
                return
            # It is dead code, unless routers are gathered at run time, and all in one way.
            mounts = list(set(self._mounts.get(None, ())))
            if len(mounts) > 1:
                return
        for mount in mounts:
            parents = self.places(mount.parent)
            if mount.prefix is None or not parents or mount.parent in self._partly_known:
                self._partly_known.add(router)
            if mount.prefix is not None:
                for above in parents:
                    prefix = join_keeping_slash(
                        above.prefix, mount.prefix, "" if mount.replaces else own.prefix
                    )
                    yield MountPoint(prefix, above.guards + mount.guards + own.guards)


def router_of(program: Program, value: Value, *, app: str, kinds: set[str]) -> Call | Parameter | None:
    """The call that makes one of `kinds`, or a parameter that holds an instance of the class `app`."""
    found = program.resolve(value)
    if isinstance(found, Parameter):
        return found if (last_name(found.annotation) or found.name) in (app, "app") else None
    return found if isinstance(found, Call) and program.kinds(found) & kinds else None


def stand_in_app(value: Value) -> Parameter | None:
    """A stand-in for something called `app` that routers are mounted on, however it was made."""
    is_app = re.fullmatch(r"_?(?:(?:current|flask|fastapi)_)?app(?:lication)?", last_name(value))
    return _SOME_APP if is_app else None


def is_gathered(child: Value) -> bool:
    """Whether something mounted is a router found at run time, rather than a library's."""
    return child.name == "getattr" if isinstance(child, Call) else not isinstance(child, Module)


def route(method: str, path: str, view: Function | Class, guards: Iterable[str], doc: str = "") -> Route:
    return Route(
        file=view.file,
        line=view.line,
        method=method.upper(),
        path=path or "/",
        handler=view.name,
        doc=doc or view.doc,
        guards=tuple(dict.fromkeys(guards)),
        uses=view.uses,
    )


def route_at(call: Call, method: str, path: str, handler: str, guards: tuple[str, ...]) -> Route:
    """A route whose view is a library's, so that it points at the call that declares it."""
    return Route(
        file=call.file, line=call.line, method=method.upper(), path=path, handler=handler, guards=guards
    )
