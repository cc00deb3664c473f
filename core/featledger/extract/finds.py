"""What the passes find. Each find points at a file and a line."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Find:
    file: str  # relative to the root
    line: int  # from 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Entrance(Find):
    """A way in, for a user or a client."""

    handler: str = ""  # the name of the function, view, action or component
    doc: str = ""  # the first sentence of its docstring, comment or summary
    guards: tuple[str, ...] = ()  # names of the decorators, dependencies and middleware before it
    uses: tuple[str, ...] = ()  # names that its body calls or mentions, to link it to services and tables


@dataclass(frozen=True, slots=True, kw_only=True)
class Route(Entrance):
    method: str  # in capitals; ANY where every method is answered
    path: str  # in full, with parameters as the framework spells them


@dataclass(frozen=True, slots=True, kw_only=True)
class Page(Entrance):
    path: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Action(Entrance):
    """A server action: a client calls it, but it has no path. `handler` is its name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Command(Entrance):
    words: str  # as typed after the program's name, such as "db migrate"


@dataclass(frozen=True, slots=True, kw_only=True)
class Model(Find):
    name: str
    table: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Service(Find):
    name: str
    doc: str = ""
    uses: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Todo(Find):
    marker: str  # TODO, FIXME, or ISSUE for an imported one
    text: str
