"""The outline of a Python file: what its names stand for. It holds no syntax tree, so it is cheap to keep."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from featledger.extract.languages.definitions import first_sentence

_NAMES = re.compile(
    r"""#.*|[rbfRBF]{0,2}(?:"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
    r"|([^\W\d]\w*)"
)
_NOT_USES = {"", "self", "cls", *keyword.kwlist}


@dataclass(eq=False, slots=True)
class Scope:
    file: str
    parent: Scope | None = None
    names: dict[str, Value] = field(default_factory=dict)
    stars: list[Module] = field(default_factory=list)  # from x import *
    # Shared by all the scopes of a file, in the order written.
    calls: list[Call] = field(default_factory=list)
    definitions: list[Function | Class] = field(default_factory=list)

    def inner(self) -> Scope:
        return Scope(self.file, self, calls=self.calls, definitions=self.definitions)


@dataclass(frozen=True, slots=True)
class Module:
    """Something imported, from the project or from a library."""

    dotted: str  # with leading dots if relative
    importer: str


@dataclass(eq=False, slots=True)
class Name:
    name: str
    scope: Scope
    bound: Value  # what it stood for at this line, since a name may be used again


@dataclass(eq=False, slots=True)
class Attribute:
    owner: Value
    name: str


@dataclass(eq=False, slots=True)
class Call:
    callee: Value
    arguments: list[Value]
    keywords: dict[str, Value]
    file: str
    line: int

    @property
    def name(self) -> str:
        return last_name(self.callee)

    @property
    def receiver(self) -> Value:
        return self.callee.owner if isinstance(self.callee, Attribute) else None

    def argument(self, position: int, *keywords: str, default: Value = None) -> Value:
        if position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[name] for name in keywords if name in self.keywords), default)


@dataclass(eq=False, slots=True)
class Sum:
    """Strings or lists, joined."""

    parts: list[Value]


@dataclass(eq=False, slots=True)
class Each:
    """The variable of a loop."""

    among: Value


@dataclass(eq=False, slots=True)
class Either:
    """`then if test else otherwise`, or `test or otherwise`."""

    test: Value
    then: Value
    otherwise: Value


@dataclass(eq=False, slots=True)
class Parameter:
    name: str
    annotation: Value
    default: Value


@dataclass(eq=False, slots=True)
class Definition:
    name: str
    line: int
    doc: str
    decorators: list[Value]
    scope: Scope
    code: str

    @property
    def file(self) -> str:
        return self.scope.file

    @property
    def uses(self) -> tuple[str, ...]:
        names = dict.fromkeys(_NAMES.findall(self.code))
        return tuple(name for name in names if name not in _NOT_USES)


@dataclass(eq=False, slots=True)
class Function(Definition):
    parameters: list[Parameter]
    returns: Value  # its annotation


@dataclass(eq=False, slots=True)
class Class(Definition):
    bases: list[Value]
    keywords: dict[str, Value]


# None is anything that cannot be known without running the code.
Value = (
    str | bool | list["Value"] | dict[str, "Value"] | Module | Name | Attribute | Call | Sum | Each
    | Either | Parameter | Function | Class | None
)  # fmt: skip


def last_name(value: Value) -> str:
    """The last part of a dotted name: the `c` of `a.b.c` or of `a.b.c(x)`."""
    if isinstance(value, Module):
        return value.dotted.rpartition(".")[2]
    return value.name if isinstance(value, Name | Attribute | Call | Definition | Parameter) else ""


def names(values: Iterable[Value]) -> tuple[str, ...]:
    return tuple(filter(None, map(last_name, values)))


def calls_within(value: Value) -> Iterator[Call]:
    if isinstance(value, Call):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from calls_within(item)


def docstring_summary(text: str) -> str:
    return first_sentence(re.split(r"\n\s*(?:\n|[:@]\w|---)", text.strip(), maxsplit=1)[0])
