"""Immutable values that are cheap to define and to build."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """A dataclass that mypy holds frozen. One frozen at run time takes five times as long to build."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work one out, which is slow
    return dataclass(slots=True, unsafe_hash=True)(cls)


def sharing(earlier: Iterable[T]) -> Callable[[T], T]:
    """A function that gives the earlier value for an equal one, so that two readings take the room of one."""
    known = {each: each for each in earlier}
    return lambda value: known.get(value, value)


def setting(default: T, description: str, **bounds: float) -> T:
    """A field that a config file may set. `bounds` are those of pydantic's `Field`, such as `gt=0`."""
    return field(default=default, metadata={"description": description, **bounds})
