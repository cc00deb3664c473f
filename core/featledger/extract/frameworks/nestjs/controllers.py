"""NestJS: the decorated methods of controllers."""

import re
from collections.abc import Iterator
from itertools import product

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Route
from featledger.extract.frameworks.nestjs.setup import Setup, decorators
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.handlers import guard_name
from featledger.extract.languages.javascript.values import Values
from featledger.extract.urls import join_paths
from featledger.source.nodes import field_text, line_of, parts

_METHODS = {verb: verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete")} | {
    "All": "ANY",
    "Sse": "GET",
}
_NO_GUARD = re.compile(
    r"Api[A-Z]\w*|Controller|Version|HttpCode|Header|Render|Redirect|SerializeOptions|Use[IPF]\w+"
)
_OPEN = re.compile(r"(?:Is)?Public\w*|(?:Skip|No)\w*Auth\w*|Allow(?:Anonymous|Unauth\w*)")

Decorators = dict[str, list[SgNode]]


def find(codebase: Codebase) -> Iterator[Route]:
    names = list(codebase.files(*js.SUFFIXES, mentioning=r"@(?:\w+\.)?Controller\("))
    if not names:
        return
    values = Values(codebase)
    setup = Setup(codebase, values)
    unplaced: list[tuple[str, int]] = []
    for source in filter(None, map(codebase.parse, names)):
        for node in source.nodes("class_declaration") if "@nestjs/" in source.text else ():
            if "Controller" in decorators(node):
                yield from _routes(values, setup, Code(source.name, node), unplaced)
    codebase.report_unplaced(unplaced)


def _routes(
    values: Values, setup: Setup, controller: Code, unplaced: list[tuple[str, int]]
) -> Iterator[Route]:
    app, module_path = setup.app_of(controller.file), setup.module_paths.get(controller.spot, "")
    shared = decorators(controller.node)
    bases, versions = _placement(values, setup, controller, shared)
    for method in _methods(values, controller):
        own = decorators(method.node)
        version = _first_argument(method, own, "Version")
        numbers = (setup.versions(version) if version else versions) if app.version_mark is not None else []
        summary = values.string(values.member(_first_argument(method, own, "ApiOperation"), "summary"))
        guards = [*_guards(method, shared), *_guards(method, own)]
        if not any(map(_OPEN.fullmatch, (*shared, *own))):
            guards[:0] = app.guards
        for name in (name for name in own if name in _METHODS):
            verb, line = _METHODS[name], line_of(own[name][0])
            ends = _paths(values, _first_argument(method, own, name))
            for base, end, number in product(bases, ends, numbers or [""]):
                if app.prefix is None or module_path is None or base is None or end is None or number is None:
                    unplaced.append((method.file, line))
                    continue
                path = join_paths(module_path, base, end)
                prefix = "" if any(each.covers(verb, path) for each in app.unprefixed) else app.prefix
                middleware = app.middleware_before(verb, path, controller.spot)
                yield Route(
                    file=method.file,
                    line=line,
                    method=verb,
                    path=join_paths(prefix, number and f"{app.version_mark}{number}", path),
                    handler=field_text(method.node, "name"),
                    doc=summary or js.doc_comment(method.node),
                    guards=tuple(dict.fromkeys(filter(None, (*middleware, *guards)))),
                    uses=js.names_used(method.node.field("body") or method.node),
                )


def _placement(
    values: Values, setup: Setup, controller: Code, found: Decorators
) -> tuple[list[str | None], list[str | None]]:
    """The paths and the versions that `@Controller` gives to all its routes."""
    said, versions = _first_argument(controller, found, "Controller"), setup.app_of(controller.file).versions
    if said and (options := values.own(said)) and options.node.kind() == "object":
        fields = values.properties(options)
        said = fields.get("path")
        versions = setup.versions(fields["version"]) if "version" in fields else versions
    return _paths(values, said), versions


def _paths(values: Values, said: Code | None) -> list[str | None]:
    return [values.string(item) for item in values.items(said)] or [""]


def _methods(values: Values, controller: Code) -> list[Code]:
    """A controller's methods, with the inherited ones that it does not override."""
    methods: dict[str, Code] = {}
    seen = set()
    owner: Code | None = controller
    while owner and owner.spot not in seen:
        seen.add(owner.spot)
        for part in parts(owner.node.field("body")):
            if part.kind() == "method_definition":
                methods.setdefault(field_text(part, "name"), owner.at(part))
        heritage = [
            each for part in parts(owner.node) if part.kind() == "class_heritage" for each in parts(part)
        ]
        owner = values.own(owner.at(heritage[0].field("value") or heritage[0])) if heritage else None
    return list(methods.values())


def _first_argument(code: Code, found: Decorators, name: str) -> Code | None:
    return next((code.at(given) for call in found.get(name, ()) for given in js.arguments(call)), None)


def _guards(code: Code, found: Decorators) -> Iterator[str]:
    for name, calls in found.items():
        if name == "UseGuards":
            yield from (guard_name(code.at(guard)) for call in calls for guard in js.arguments(call))
        elif name not in _METHODS and not _NO_GUARD.fullmatch(name) and not _OPEN.fullmatch(name):
            yield from (guard_name(code.at(call)) for call in calls)
