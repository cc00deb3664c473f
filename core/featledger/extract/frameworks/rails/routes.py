"""Rails: the routes of `config/routes.rb` whose actions exist."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Route
from featledger.extract.frameworks.rails.controllers import Controllers
from featledger.extract.frameworks.rails.scopes import Scope, guards_of, joined, narrowed
from featledger.extract.languages import ruby
from featledger.extract.languages.definitions import names_in
from featledger.extract.languages.inflection import plural, singular, underscore
from featledger.extract.languages.ruby import Call
from featledger.source.nodes import field_text, line_of, parts

_VERBS = ("get", "post", "put", "patch", "delete", "match", "root")
_ACTIONS = (
    ("index", "GET", "collection"),
    ("create", "POST", "collection"),
    ("new", "GET", "new"),
    ("edit", "GET", "member"),
    ("show", "GET", "member"),
    ("update", "PATCH", "member"),
    ("update", "PUT", "member"),
    ("destroy", "DELETE", "member"),
)
_BRANCHES = ("if", "unless", "elsif", "else", "then", "if_modifier", "unless_modifier", "case", "when")
_GROUPS = ("constraints", "defaults", "devise_scope", "as", "unauthenticated", "localized", "shallow")
_GROUPS_WITH_OPTIONS = ("scope", "namespace", "controller", "with_options")
_MAX_STEPS = 50_000  # concerns that each use the last one twice would never end
_EDIT = (("GET", "edit", "edit"), ("PATCH", "", "update"), ("PUT", "", "update"))
_ASK = (("GET", "new", "new"), ("POST", "", "create"))
# By the model's module: the controller, its path, and each route's method, last segment and action.
_MODULES = {
    "database_authenticatable": (
        "sessions",
        "",
        (("GET", "sign_in", "new"), ("POST", "sign_in", "create"), ("DELETE", "sign_out", "destroy")),
    ),
    "registerable": (
        "registrations",
        "",
        (("GET", "sign_up", "new"), ("POST", "", "create"), *_EDIT, ("DELETE", "", "destroy")),
    ),
    "recoverable": ("passwords", "password", (*_ASK, *_EDIT)),
    "confirmable": ("confirmations", "confirmation", (*_ASK, ("GET", "", "show"))),
    "invitable": ("invitations", "invitation", (*_ASK, ("GET", "accept", "edit"), *_EDIT[1:])),
    "lockable": ("unlocks", "unlock", (*_ASK, ("GET", "", "show"))),
}


def find(codebase: Codebase) -> Iterator[Route]:
    drawn: dict[str, list[tuple[str, SgNode | None]]] = {}
    for source in codebase.parsed(".rb", mentioning=r"\.routes\.(?:draw|append|prepend)\b"):
        for node in source.nodes("call"):
            if (owner := field_text(node, "receiver")).endswith(".routes") and node.field("block"):
                blocks = drawn.setdefault(owner.removesuffix(".routes").lstrip(":"), [])
                blocks.append((source.name, ruby.as_call(node).block))
    apps: dict[str, _App] = {}
    for owner, blocks in drawn.items():
        for file, block in blocks if owner.lower().endswith("application") else ():
            if (folder := file.rpartition("config/")[0]) not in apps:
                apps[folder] = _App(codebase, folder, drawn)
            yield from apps[folder].walk(block, Scope(file))


class _App:
    def __init__(
        self, codebase: Codebase, folder: str, engines: dict[str, list[tuple[str, SgNode | None]]]
    ) -> None:
        self.codebase = codebase
        self.folder = folder
        self.engines = engines
        self.controllers = Controllers(codebase, folder)
        self.concerns: dict[str, SgNode | None] = {}
        self.seen: set[tuple[str, str, str]] = set()
        self.steps = 0
        settings = codebase.text(f"{folder}config/application.rb")
        self.api_only = bool(re.search(r"^\s*config\.api_only\s*=\s*true", settings, re.MULTILINE))

    def walk(self, body: SgNode | None, scope: Scope) -> Iterator[Route]:
        for node in parts(body):
            self.steps += 1
            if self.steps > _MAX_STEPS:
                self.codebase.unparsed[scope.file] = f"more than {_MAX_STEPS:,} routing statements"
                return
            if node.kind() in _BRANCHES:
                yield from self.walk(node, scope)
            elif node.kind() == "call":
                call = ruby.as_call(node)
                yield from self._follow(replace(call, options=scope.options | call.options), scope)

    def _follow(self, call: Call, scope: Scope) -> Iterator[Route]:
        if call.name in _VERBS:
            yield from self._verb(call, scope)
        elif call.name in ("resources", "resource"):
            for name in call.words:
                yield from self._resource(call, name, scope)
        elif call.name in scope.places:
            yield from self.walk(call.block, replace(scope, path=scope.places[call.name]))
        elif call.name in _GROUPS_WITH_OPTIONS:
            if inner := narrowed(call, scope):
                yield from self.walk(call.block, inner)
            elif scope.file not in self.codebase.unparsed:
                self.codebase.report_unplaced([(scope.file, line_of(call.node))])
        elif call.name in (*_GROUPS, "authenticate", "authenticated"):
            shallow = scope.shallow or call.name == "shallow"
            yield from self.walk(
                call.block, replace(scope, guards=scope.guards + guards_of(call), shallow=shallow)
            )
        elif call.name == "concern":
            self.concerns |= dict.fromkeys(call.words, call.block)
        elif call.name == "concerns":
            yield from self._concerns(call.words, scope)
        elif call.name == "draw":
            for name in call.words:
                if source := self.codebase.parse(f"{self.folder}config/routes/{name}.rb"):
                    yield from self._enter(source.name, source.tree, replace(scope, file=source.name))
        elif call.name == "mount":
            yield from self._mount(call, scope)
        elif call.name == "devise_for":
            yield from self._devise(call, scope)

    def _enter(self, name: str, body: SgNode | None, scope: Scope) -> Iterator[Route]:
        if name not in scope.entered:
            yield from self.walk(body, replace(scope, entered=(*scope.entered, name)))

    def _concerns(self, names: list[str], scope: Scope) -> Iterator[Route]:
        for name in names:
            yield from self._enter(name, self.concerns.get(name), scope)

    def _resource(self, call: Call, name: str, scope: Scope) -> Iterator[Route]:
        segment = call.option("path", name)
        if segment is None:
            return
        many, param = call.name == "resources", call.option("param") or "id"
        shallow = call.options["shallow"].text() == "true" if "shallow" in call.options else scope.shallow
        member = nested = collection = joined(scope.path, segment)
        if many:
            base = joined(scope.shallow_path, segment) if shallow and scope.places else collection
            member, nested = f"{base}/:{param}", f"{base}/:{singular(call.option('as') or name)}_{param}"
        renamed = _path_names(call)
        inner = replace(
            scope,
            path=nested,
            module=joined(scope.module, call.option("module") or ""),
            controller=call.option("controller") or (name if many else plural(name)),
            shallow=shallow,
            places={
                "collection": collection,
                "member": member,
                "new": f"{collection}/{renamed.get('new', 'new')}",
            },
            options={key: value for key, value in scope.options.items() if key != "concerns"},
        )
        yield from self.walk(call.block, inner)
        yield from self._concerns(ruby.literals(call.options.get("concerns")), inner)
        for action, method, place in _ACTIONS:
            no_form = self.api_only and action in ("new", "edit") and "only" not in call.options
            if call.admits(action) and (many or action != "index") and not no_form:
                path = joined(inner.places[place], renamed.get("edit") or "edit" if action == "edit" else "")
                yield from self._route(call, inner, method, path, inner.controller, action)

    def _verb(self, call: Call, scope: Scope) -> Iterator[Route]:
        first = call.arrow[0] if call.arrow else next(iter(call.arguments), None)
        target = call.arrow[1] if call.arrow else call.options.get("to")
        written = ruby.literal(first)
        if call.name == "root":
            written, target = "", target or first
        segment = call.option("path", written)
        if written is None or segment is None:
            return
        path = joined(scope.places.get(call.option("on") or "", scope.path), segment)
        controller = call.option("controller") or scope.controller
        action = call.option("action") or written.replace("(.:format)", "").strip("/").replace("-", "_")
        if to := ruby.literal(target):
            named, _, action = to.rpartition("#")
            controller = named or controller
        elif not target and "/" in action and "action" not in call.options:
            controller, _, action = action.rpartition("/")
        verbs = {"root": ["get"], "match": ruby.literals(call.options.get("via")) or ["all"]}
        for verb in verbs.get(call.name, [call.name]):
            method = "ANY" if verb == "all" else verb.upper()
            if target and not to:
                # A redirect or a Rack app.
                handler = next(iter(names_in(target, "ruby")), "")
                if target.kind() != "string":
                    yield from self._once(self._plain(call, scope, method, path, handler))
            elif verb not in ("head", "options"):
                yield from self._route(call, scope, method, path, controller, action)

    def _mount(self, call: Call, scope: Scope) -> Iterator[Route]:
        app = call.arrow[0] if call.arrow else next(iter(call.arguments), None)
        at = ruby.literal(call.arrow[1]) if call.arrow else call.option("at")
        if app is None or at is None:
            return
        name, path = app.text().lstrip(":"), joined(scope.path, at)
        if name not in self.engines:
            yield from self._once(self._plain(call, scope, "ANY", path, name))
        for file, block in self.engines.get(name, ()):
            module = underscore(name.rpartition("::")[0])
            inner = Scope(file, path, path, module, guards=scope.guards, entered=scope.entered)
            yield from self._enter(name, block, inner)

    def _devise(self, call: Call, scope: Scope) -> Iterator[Route]:
        for name in call.words:
            for method, path, controller, action in _devise_routes(self.codebase, call, name):
                own = controller == "registrations" and action in ("edit", "update", "destroy")
                guards = ("authenticate_scope!",) if own or action == "destroy" else ()
                inner = replace(scope, guards=scope.guards + guards)
                handler = f"devise/{controller}#{action}"
                yield from self._once(self._plain(call, inner, method, joined(scope.path, path), handler))

    def _route(
        self, call: Call, scope: Scope, method: str, path: str, name: str, action: str
    ) -> Iterator[Route]:
        name = name[1:] if name.startswith("/") else joined(scope.module, name)
        route = self._plain(call, scope, method, path, f"{name}#{action}")
        if not (controller := self.controllers.get(name)):
            if name.startswith(("rails/", "active_storage/", "devise/")):
                yield from self._once(route)
        elif controller.answers(action) or (
            controller.from_gem and (call.name in _VERBS or "only" in call.options)
        ):
            route = replace(
                route, guards=route.guards + controller.guards(action), uses=controller.uses(action)
            )
            if body := controller.methods.get(action):
                route = replace(route, file=body.file, line=body.line, doc=body.doc)
            yield from self._once(route)

    def _plain(self, call: Call, scope: Scope, method: str, path: str, handler: str) -> Route:
        path = re.sub(r"/(\(+)/?", r"\1/", f"/{path}".replace("(.:format)", ""))
        line = line_of(call.node)
        return Route(
            file=scope.file, line=line, method=method, path=path, handler=handler, guards=scope.guards
        )

    def _once(self, route: Route) -> Iterator[Route]:
        if (key := (route.method, route.path, route.handler)) not in self.seen:
            self.seen.add(key)
            yield route


def _path_names(call: Call) -> dict[str, str | None]:
    return {key: ruby.literal(word) for key, word in ruby.pairs(call.options.get("path_names")).items()}


def _devise_routes(codebase: Codebase, call: ruby.Call, name: str) -> Iterator[tuple[str, str, str, str]]:
    """The method, path, Devise's controller and action of each route for the model `name`."""
    model = underscore(call.option("class_name") or singular(name)).lstrip("/")
    modules = {
        word.replace("two_factor_authenticatable", "database_authenticatable")
        for source in codebase.parsed(f"models/{model}.rb")
        for node in source.nodes("call")
        if (macro := ruby.as_call(node)).name == "devise"
        for word in macro.words
    }
    renamed = _path_names(call)
    base = call.option("path", name)
    skipped, only = (list(map(plural, ruby.literals(call.options.get(key)))) for key in ("skip", "only"))
    if base is None or call.option("skip") == "all":
        return
    for module, (controller, middle, drawn) in _MODULES.items():
        if module not in modules or controller in skipped or (only and controller not in only):
            continue
        middle = renamed.get(singular(controller)) or middle
        for method, last, action in drawn:
            if last == "sign_out":
                method = (call.option("sign_out_via") or method).upper()
            yield method, f"{base}/{middle}/{renamed.get(last, last) or ''}", controller, action
