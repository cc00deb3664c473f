"""Immutable values that are cheap to define and to build."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, cast, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """A dataclass that mypy holds frozen. One frozen at run time takes five times as long to build.

    Compiling the usual methods of every class took a sixth of a call. So only `__init__` is generated, and
    only when the first value is built.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work one out, which is slow
    made: Any = dataclass(slots=True, init=False, repr=False, eq=False)(cls)
    own = fields(made)
    compared = attrgetter(*(each.name for each in own if each.compare))
    hashed = attrgetter(*(each.name for each in own if (each.compare if each.hash is None else each.hash)))

    def equals(self: object, other: object) -> Any:
        return compared(self) == compared(other) if type(other) is type(self) else NotImplemented

    def build_first(self: object, /, *values: object, **named: object) -> None:
        heir = type(made.__name__, (made,), {"__doc__": made.__doc__, "__slots__": ()})
        made.__init__ = vars(dataclass(repr=False, eq=False)(heir))["__init__"]
        made.__init__(self, *values, **named)

    made.__init__ = build_first
    made.__eq__, made.__hash__, made.__repr__ = equals, lambda self: hash(hashed(self)), _describe
    return cast(type[T], made)


def _describe(value: Any) -> str:
    shown = (f"{each.name}={getattr(value, each.name)!r}" for each in fields(value) if each.repr)
    return f"{type(value).__qualname__}({', '.join(shown)})"


def sharing(earlier: Iterable[T]) -> Callable[[T], T]:
    """A function that gives the earlier value for an equal one, so that two readings take the room of one."""
    known = {each: each for each in earlier}
    return lambda value: known.get(value, value)


def setting(default: T, description: str, **bounds: float) -> T:
    """A field that a config file may set. `bounds` are those of pydantic's `Field`, such as `gt=0`."""
    return field(default=default, metadata={"description": description, **bounds})
