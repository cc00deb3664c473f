"""Dataclasses that are cheap to define and to build, for the modules that every call loads.

Loading `dataclasses` and running it over our classes took a sixth of a call. So `__init__` is generated when
the first value is built, and that module is loaded only by code that asks it about a record.
"""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast, dataclass_transform

__all__ = ["asdict", "field", "mutable_record", "record", "replace", "setting", "sharing"]

T = TypeVar("T")


class _Field(dict[str, Any]):
    """The arguments of `dataclasses.field`."""


def _replace(value: Any, /, **changes: object) -> Any:
    kind = type(value)
    if not hasattr(kind, "_is_record"):
        import dataclasses

        return dataclasses.replace(value, **changes)
    return kind(**{name: getattr(value, name) for name in kind.__match_args__} | changes)


def _asdict(value: Any) -> dict[str, Any]:
    import dataclasses

    return dataclasses.asdict(value)


if TYPE_CHECKING:  # mypy checks the arguments of the originals
    from dataclasses import asdict, field, replace
else:
    asdict, field, replace = _asdict, _Field, _replace


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """A dataclass with slots that mypy holds frozen. Frozen at run time, it would be far slower to build."""
    own = _fields_of(cls)
    hashed = attrgetter(*(name for name, each in own.items() if each.get("hash", each.get("compare", True))))
    return _rebuilt(cls, own, __slots__=tuple(own), __hash__=lambda self: hash(hashed(self)))


@dataclass_transform(field_specifiers=(field,))
def mutable_record(cls: type[T]) -> type[T]:
    """An ordinary dataclass."""
    return _rebuilt(cls, _fields_of(cls), __hash__=None)


def _fields_of(cls: type) -> dict[str, _Field]:
    own = {}
    for name in cls.__annotations__:
        given = vars(cls).get(name, _Field())
        if type(given).__module__ == "dataclasses":
            raise TypeError(f"{cls.__name__}.{name} needs the `field` of {__name__}.")
        own[name] = given if isinstance(given, _Field) else _Field(default=given)
    return own


def _rebuilt(cls: type[T], own: dict[str, _Field], **members: object) -> type[T]:
    """The class with a dataclass's methods, and these members."""
    compared = attrgetter(*(name for name, each in own.items() if each.get("compare", True)))

    def equals(self: object, other: object) -> Any:
        return compared(self) == compared(other) if type(other) is type(self) else NotImplemented

    def describe(self: object) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name, each in own.items() if each.get("repr", True))
        return f"{type(self).__qualname__}({', '.join(shown)})"

    def build_first(self: object, /, *values: object, **named: object) -> None:
        made.__init__ = _initialiser(made, own)
        made.__init__(self, *values, **named)

    left_out = {*own, "__dict__", "__weakref__"}
    members |= {name: member for name, member in vars(cls).items() if name not in left_out}
    members |= {
        "_is_record": True,
        "__qualname__": cls.__qualname__,
        "__match_args__": tuple(name for name, each in own.items() if each.get("init", True)),
        "__init__": build_first,
        "__eq__": equals,
        "__repr__": describe,
    }
    members |= {name: _OfDataclass(name, own) for name in ("__dataclass_fields__", "__dataclass_params__")}
    made: Any = type(cls.__name__, cls.__bases__, members)
    return cast(type[T], made)


def _initialiser(cls: Any, own: dict[str, _Field]) -> Any:
    """The `__init__` that `dataclass` would write. A field that it does not take is for `__post_init__`."""
    absent = object()
    scope: dict[str, Any] = {"_absent": absent}
    defaults, lines = [], []
    for name in cls.__match_args__:
        value = name
        if "default_factory" in own[name]:
            scope[f"_new_{name}"] = own[name]["default_factory"]
            value = f"_new_{name}() if {name} is _absent else {name}"
            defaults.append(absent)
        elif "default" in own[name]:
            defaults.append(own[name]["default"])
        elif defaults:
            raise TypeError(f"{cls.__name__}.{name} needs a default, as the field before it has one.")
        lines.append(f"self.{name} = {value}")
    if hasattr(cls, "__post_init__"):
        lines.append("self.__post_init__()")
    exec(f"def __init__(self, {', '.join(cls.__match_args__)}): {'; '.join(lines)}", scope)
    made = scope["__init__"]
    made.__qualname__, made.__defaults__ = f"{cls.__qualname__}.__init__", tuple(defaults)
    return made


class _OfDataclass:
    """An attribute by which `dataclasses` knows a class. When first read, it is taken from a real one."""

    def __init__(self, name: str, own: dict[str, _Field]) -> None:
        self._name, self._own = name, own

    def __get__(self, _: object, cls: type) -> object:
        import dataclasses

        members = {name: dataclasses.field(**each) for name, each in self._own.items()}
        members |= {"__annotations__": cls.__annotations__, "__module__": cls.__module__, "__doc__": "Twin."}
        twin: type = dataclasses.dataclass(init=False, repr=False, eq=False)(type(cls.__name__, (), members))
        setattr(cls, self._name, getattr(twin, self._name))
        return getattr(twin, self._name)


def sharing(earlier: Iterable[T]) -> Callable[[T], T]:
    """A function that gives the earlier value for an equal one, so that two readings take the room of one."""
    known = {each: each for each in earlier}
    return lambda value: known.get(value, value)


def setting(default: T, description: str, **bounds: float) -> T:
    """A field that a config file may set. `bounds` are those of pydantic's `Field`, such as `gt=0`."""
    return field(default=default, metadata={"description": description, **bounds})
