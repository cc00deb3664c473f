"""A project's own wiring helpers, such as `add_page(blueprint, path, view)`, as each caller uses them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from featledger.extract.languages.python.program import Program
from featledger.extract.languages.python.values import (
    Attribute,
    Call,
    Definition,
    Each,
    Function,
    Name,
    Parameter,
    Scope,
    Sum,
    Value,
    calls_within,
)

_DEEPEST = 12


class Wiring:
    """The calls in some files, with helpers filled in. `wiring` names the calls that matter."""

    def __init__(self, program: Program, outlines: list[Scope], wiring: Collection[str]) -> None:
        self._program = program
        owners = {
            parameter: one
            for outline in outlines
            for one in outline.definitions
            if isinstance(one, Function)
            for parameter in one.parameters
        }
        self._within = {
            call: owners[parameter]
            for outline in outlines
            for call in outline.calls
            if call.name in wiring
            for parameter in _parameters(call)
            if parameter in owners
        }
        self._callers: dict[Function, list[Call]] = defaultdict(list)
        names = {helper.name for helper in self._within.values()}
        for outline in program.outlines(rf"(?:{'|'.join(sorted(names))})\(") if names else ():
            for call in outline.calls:
                if call.name in names and isinstance(helper := program.resolve(call.callee), Function):
                    self._callers[helper].append(call)
        self.calls = [one for outline in outlines for call in outline.calls for one in self._per_caller(call)]

    def decorators(self, view: Definition) -> list[Call]:
        return [one for call in calls_within(view.decorators) for one in self._per_caller(call)]

    def _per_caller(self, call: Call) -> list[Call]:
        """The call once for each caller of the helper that it is in, with that caller's arguments."""
        helper = self._within.get(call)
        if helper is None or helper not in self._callers:
            return [call]
        return [self._fill(call, helper, caller) for caller in self._callers[helper]]

    def _fill(self, call: Call, helper: Function, caller: Call) -> Call:
        parameters = [one for one in helper.parameters if one.name not in ("self", "cls", "/")]
        given: dict[Parameter, Value] = {}
        for position, parameter in enumerate(parameters):
            value = caller.argument(position, parameter.name, default=parameter)
            # An `app` that cannot be followed is still an app.
            if self._program.resolve(value) is not None or parameter.default is not None:
                given[parameter] = value
        names = {one.name for one in parameters}
        passed_on = caller.keywords if any(name.startswith("**") for name in names) else {}
        return Call(
            _filled(call.callee, given),
            [_filled(one, given) for one in call.arguments if not _is_rest(one)],
            {name: one for name, one in passed_on.items() if name not in names}
            | {name: _filled(one, given) for name, one in call.keywords.items()},
            caller.file,
            caller.line,
        )


def _is_rest(value: Value) -> bool:
    """Whether the value is `*args`, handed on."""
    return isinstance(value, Sum) and any(
        isinstance(part, Name) and f"*{part.name}" in part.scope.names for part in value.parts
    )


def _parameters(value: Value, depth: int = 0) -> Iterator[Parameter]:
    inside: list[Value] = []
    match value:
        case Parameter():
            yield value
        case Name(bound=one) | Attribute(owner=one) | Each(among=one):
            inside = [one]
        case Sum():
            inside = value.parts
        case list():
            inside = value
        case Call() if depth == 0 or value.name == "as_view":
            inside = [value.callee, *value.arguments, *value.keywords.values()]
    for one in inside if depth < _DEEPEST else ():
        yield from _parameters(one, depth + 1)


def _filled(value: Value, given: dict[Parameter, Value], depth: int = 0) -> Value:
    """The value with `given` filled in. Other calls are not copied: a router is known by its call."""
    if depth > _DEEPEST:
        return value
    match value:
        case Parameter():
            return given.get(value, value)
        case Name():
            return replace(value, bound=_filled(value.bound, given, depth + 1))
        case Attribute():
            return replace(value, owner=_filled(value.owner, given, depth + 1))
        case Each():
            return Each(_filled(value.among, given, depth + 1))
        case Sum():
            return Sum([_filled(one, given, depth + 1) for one in value.parts])
        case list():
            return [_filled(one, given, depth + 1) for one in value]
        case Call(name="as_view"):
            return replace(value, callee=_filled(value.callee, given, depth + 1))
    return value
