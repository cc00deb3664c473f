"""The routes that `devise_for` draws."""

from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.languages import ruby
from featledger.extract.languages.inflection import plural, singular, underscore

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


def routes(codebase: Codebase, call: ruby.Call, name: str) -> Iterator[tuple[str, str, str, str]]:
    """The method, path, Devise's controller and action of each route for the model `name`."""
    model = underscore(call.option("class_name") or singular(name)).lstrip("/")
    modules = {
        word.replace("two_factor_authenticatable", "database_authenticatable")
        for source in codebase.parsed(f"models/{model}.rb")
        for node in source.nodes("call")
        if (macro := ruby.as_call(node)).name == "devise"
        for word in macro.words
    }
    renamed = {key: ruby.literal(value) for key, value in ruby.pairs(call.options.get("path_names")).items()}
    base = call.option("path") if "path" in call.options else name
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
