"""What the blocks around a routing statement add to it: a path, a module, a controller and guards."""

from dataclasses import dataclass, field, replace

from ast_grep_py import SgNode

from featledger.extract.languages.definitions import names_in
from featledger.extract.languages.ruby import Call
from featledger.extract.urls import segments_of

_INHERITED = ("only", "except", "to", "action", "via", "param", "path_names", "shallow", "concerns")


@dataclass(frozen=True, slots=True)
class Scope:
    file: str
    path: str = ""
    shallow_path: str = ""
    module: str = ""
    controller: str = ""
    guards: tuple[str, ...] = ()
    shallow: bool = False
    places: dict[str, str] = field(default_factory=dict)  # the resource's member, collection and new paths
    options: dict[str, SgNode] = field(default_factory=dict)
    entered: tuple[str, ...] = ()  # the concerns, files and engines that we are inside


def joined(*paths: str) -> str:
    """Joins paths or module names, with no slash at the start."""
    return "/".join(segments_of(*paths))


def narrowed(call: Call, scope: Scope) -> Scope | None:
    """The scope inside a block; None where its path is not written out."""
    first = "/".join(call.words) if len(call.words) == len(call.arguments) else None
    segment = call.option("path", "" if call.name == "controller" else first)
    if "path" in call.options and call.options["path"].kind() == "nil":
        segment = ""
    if segment is None:
        return None
    namespace = call.words[:1] if call.name == "namespace" else []
    shallow_path = call.option("shallow_path") or ("" if scope.places else segment)
    return replace(
        scope,
        path=joined(scope.path, segment),
        shallow_path=joined(scope.shallow_path, shallow_path),
        module=joined(scope.module, call.option("module") or "".join(namespace)),
        controller=(first if call.name == "controller" else call.option("controller")) or scope.controller,
        guards=(*scope.guards, *namespace, *guards_of(call)),
        options={key: value for key, value in call.options.items() if key in _INHERITED},
    )


def guards_of(call: Call) -> tuple[str, ...]:
    """The guards in `authenticate :user, ->(user) { user.admin? }` or `constraints AdminOnly.new`."""
    tests = call.arguments if call.name in ("constraints", "authenticate", "authenticated") else []
    tests = [*tests, *filter(None, [call.options.get("constraints")])]
    names = [name for test in tests if test.kind() != "hash" for name in names_in(test, "ruby")]
    logins = (
        [f"authenticate_{who}!" for who in call.words or ["user"]] if call.name.startswith("auth") else []
    )
    return (*logins, *(name for name in names if name[0].isupper() or name.endswith("?")))
