"""Follows Python names across files: imports, constants, settings objects and base classes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import join
from weakref import WeakKeyDictionary, proxy

from featledger.extract.codebase import Codebase
from featledger.extract.languages.python.outline import RETURNED, outline
from featledger.extract.languages.python.values import (
    Attribute,
    Call,
    Class,
    Each,
    Either,
    Function,
    Module,
    Name,
    Parameter,
    Scope,
    Sum,
    Value,
    last_name,
)
from featledger.source.paths import folders_above

_DEEPEST = 150
_MOST_WRAPPERS = 6
_UNSET_BY_DEFAULT = re.compile(r"""(?:getenv|environ\.get)\([^,()]+(?:,\s*(?:""|''))?\)""")
_RETURNS_EMPTY = re.compile(r"""return (?:""|'')\s""")
_programs: "WeakKeyDictionary[Codebase, Program]" = WeakKeyDictionary()


def program_of(codebase: Codebase) -> "Program":
    """The codebase's Python program, shared by all rule sets so that each file is parsed once."""
    if codebase not in _programs:
        _programs[codebase] = Program(proxy(codebase))
    return _programs[codebase]


class Program:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.file_of = Imports(codebase.names).file_of
        self._outlines: dict[str, Scope] = {}
        self._mentioning: dict[str, list[Scope]] = {}
        self._following: set[object] = set()  # so that a cycle ends

    def outline(self, name: str) -> Scope:
        if name not in self._outlines:
            source = self._codebase.parse(name)
            self._outlines[name] = outline(source) if source else Scope(name)
        return self._outlines[name]

    def outlines(self, mentioning: str) -> list[Scope]:
        if mentioning not in self._mentioning:
            names = self._codebase.files(".py", mentioning=mentioning)
            self._mentioning[mentioning] = list(map(self.outline, names))
        return self._mentioning[mentioning]

    def resolve(self, value: Value) -> Value:
        """What a name, an attribute or a call of a factory stands for."""
        if not isinstance(value, Name | Attribute | Call | Either):
            return value
        if value in self._following or len(self._following) > _DEEPEST:
            return None
        self._following.add(value)
        try:
            if isinstance(value, Name):
                return self._look_up(value)
            if isinstance(value, Attribute):
                return self.member(self.resolve(value.owner), value.name)
            if isinstance(value, Either):
                return self._either(value)
            return self._result_of(value)
        finally:
            self._following.discard(value)

    def _result_of(self, call: Call) -> Value:
        """What a call returns, or the call itself where nothing more telling is known."""
        if call.name == "getattr" and (name := self.text(call.argument(1))):
            found = self.member(self.resolve(call.argument(0)), name)
            is_unset = found is None or (isinstance(found, Module) and not self.file_of(found))
            return self.resolve(call.argument(2)) if is_unset else found
        if call.name == "import_module" and (name := self.text(call.argument(0))):
            return Module(name, call.file)
        callee = self.resolve(call.callee)
        if not isinstance(callee, Function):
            return call
        result, promised = self.resolve(callee.scope.names.get(RETURNED)), self.resolve(callee.returns)
        if self._wraps(call, callee, result):
            return call
        is_known = isinstance(result, Call) and isinstance(self.resolve(result.callee), Class | Module)
        if isinstance(promised, Class) and not is_known:
            return promised
        return call if result is None else result

    def _wraps(self, call: Call, callee: Function, result: Value) -> bool:
        """Whether the result is a decorator's inner function, which says less than the view it was handed."""
        if not isinstance(result, Function) or not callee.parameters or not call.arguments:
            return False
        is_called = f"{callee.parameters[0].name}(" in result.code
        return is_called and not isinstance(self.resolve(call.arguments[0]), Class)

    def unwrapped(self, value: Value) -> Value:
        """The view inside its wrappers: the `Page` of `cached(Page.as_view("page"))`."""
        for _ in range(_MOST_WRAPPERS):
            if isinstance(value := self.resolve(value), Call):
                value = value.receiver if value.name == "as_view" else value.argument(0)
        return value

    def _either(self, choice: Either) -> Value:
        """Resolves a choice. Lists count on both sides; a test that is not known to hold is taken to fail."""
        then, otherwise = self.resolve(choice.then), self.resolve(choice.otherwise)
        if isinstance(then, list) or isinstance(otherwise, list):
            return Sum([then, otherwise])
        return then if self.resolve(choice.test) is True or self.text(choice.test) else otherwise

    def member(self, owner: Value, name: str) -> Value:
        if isinstance(owner, str) and name == "value":  # of an enum
            return owner
        if isinstance(owner, Parameter):
            owner = self.resolve(owner.annotation)
            if not isinstance(owner, Class):
                return None
        if isinstance(owner, Module):
            if owner.dotted == "django.conf.settings":
                return self.resolve(self.django_setting(name))
            file = self.file_of(owner)
            found = self._global(self.outline(file), name) if file else None
            dot = "" if owner.dotted.endswith(".") else "."
            return Module(owner.dotted + dot + name, owner.importer) if found is None else found
        if isinstance(owner, Call):
            owner = self.resolve(owner.callee)
        if isinstance(owner, Class):
            for one in self.lineage(owner):
                if isinstance(one, Class) and name in one.scope.names:
                    return self.resolve(one.scope.names[name])
                setup = one.scope.names.get("__init__") if isinstance(one, Class) else None
                if isinstance(setup, Function) and f"self.{name}" in setup.scope.names:
                    return self.resolve(setup.scope.names[f"self.{name}"])
        return None

    def django_setting(self, name: str) -> Value:
        """A Django setting, from the settings module that names the root URLconf."""
        return next((one.names[name] for one in self.outlines("ROOT_URLCONF") if name in one.names), None)

    def _look_up(self, name: Name) -> Value:
        if name.bound is not None:
            return self.resolve(name.bound)
        scope = name.scope
        while scope.parent and (scope is name.scope or name.name not in scope.names):
            if name.name in scope.names and scope.names[name.name] is None:
                return None
            scope = scope.parent
        return self._global(scope, name.name)

    def _global(self, scope: Scope, name: str) -> Value:
        if name in scope.names and (found := self.resolve(scope.names[name])) is not None:
            return found
        pending, seen = [scope], {scope}
        while pending:
            for file in filter(None, map(self.file_of, pending.pop().stars)):
                if (other := self.outline(file)) not in seen:
                    if name in other.names:
                        return self.resolve(other.names[name])
                    seen.add(other)
                    pending.append(other)
        return None

    def text(self, value: Value, depth: int = 0) -> str | None:
        """The string that a value is, if that can be known."""
        value = self.resolve(value)
        if depth > 10:
            return None
        if isinstance(value, Sum):
            parts = [self.text(part, depth + 1) for part in value.parts]
            return None if None in parts else "".join(map(str, parts))
        if isinstance(value, Parameter):
            return self.text(value.default, depth + 1)
        if isinstance(value, Call):
            return self._text_of_call(value, depth + 1)
        return value if isinstance(value, str) else None

    def _text_of_call(self, call: Call, depth: int) -> str | None:
        """The string that a call returns. What a deployment may change is taken at its default."""
        receiver = last_name(call.receiver)
        if call.name in ("_", "gettext", "gettext_lazy", "Field", "str") and receiver != "env":
            return self.text(call.argument(0, "default"), depth)
        # From the standard library, or from django-environ.
        if call.name in ("getenv", "env") or (receiver, call.name) in (("environ", "get"), ("env", "str")):
            return self.text(call.argument(1, "default"), depth)
        if isinstance(table := self.resolve(call.callee), dict):  # a subscript
            return self.text(table.get(self.text(call.argument(0), depth) or ""), depth)
        if call.name in ("strip", "lstrip", "rstrip"):
            text, ends = self.text(call.receiver, depth), self.text(call.argument(0, default=" "), depth)
            return None if text is None or ends is None else str(getattr(text, call.name)(ends))
        if call.name == "config" or (receiver, call.name) == ("config", "get"):
            written = self._configured(self.text(call.argument(0), depth) or "")
            texts = {self.text(one, depth) for one in written or [call.argument(1, "default")]}
            return texts.pop() if len(texts) == 1 else None
        reader = self.resolve(call.callee)
        if isinstance(reader, Function) and not reader.parameters:
            # An optional base path: its function tidies a variable, and is empty without it.
            return (
                "" if _UNSET_BY_DEFAULT.search(reader.code) and _RETURNS_EMPTY.search(reader.code) else None
            )
        return None

    def _configured(self, key: str) -> list[Value]:
        """The values that Flask loads into `app.config` under this key, from a module or a class."""
        outlines = self.outlines(rf"{re.escape(key)}(?:: \w+)? ?=") if key.isupper() else []
        scopes = outlines + [
            one.scope for top in outlines for one in top.definitions if isinstance(one, Class)
        ]
        return [scope.names[key] for scope in scopes if key in scope.names]

    def items(self, value: Value) -> list[Value]:
        """The members of a list, as written. Anything else is its own only member."""
        found: list[Value] = []
        pending, seen = [value], set()
        while pending:
            resolved = self.resolve(written := pending.pop())
            if not isinstance(resolved, list | Sum | Each):
                found.append(written)
            elif id(resolved) not in seen:
                seen.add(id(resolved))
                if isinstance(resolved, Each):
                    pending.append(resolved.among)
                else:
                    pending.extend(reversed(resolved.parts if isinstance(resolved, Sum) else resolved))
        return found

    def texts(self, value: Value) -> list[str]:
        return [text for item in self.items(value) if (text := self.text(item))]

    def lineage(self, start: Class) -> Iterator[Value]:
        """A class, then its bases, nearest first. Those of libraries are Modules."""
        pending: list[Value] = [start]
        seen = set()
        while pending:
            one = pending.pop()
            if not isinstance(one, Class):
                yield one
            elif one not in seen:
                seen.add(one)
                yield one
                for base in reversed(one.bases):
                    resolved = self.resolve(base)
                    if isinstance(resolved, Call) and isinstance(
                        generic := self.resolve(resolved.callee), Class
                    ):
                        resolved = generic
                    pending.append(base if resolved is None else resolved)

    def kinds(self, value: Value) -> set[str]:
        """The names of the library classes that a class derives from, or that a call makes."""
        value = self.resolve(value)
        if isinstance(value, Call):
            value = self.resolve(value.callee) or value.callee
        bases = self.lineage(value) if isinstance(value, Class) else [value]
        return {last_name(base) for base in bases if not isinstance(base, Class | Function)}


class Imports:
    def __init__(self, names: Iterable[str]) -> None:
        self._files = {name for name in names if name.endswith(".py")}
        # By its path below each folder that might be on the import path, such as src/.
        self._by_tail: dict[str, list[str]] = defaultdict(list)
        for name in self._files:
            path = name.removesuffix(".py").removesuffix("/__init__")
            for folder in folders_above(path):
                if folder and join(folder, "__init__.py") not in self._files:
                    self._by_tail[path[len(folder) + 1 :]].append(name)

    def file_of(self, module: Module) -> str | None:
        """A module's file in the project. None for a library."""
        path = module.dotted.lstrip(".").replace(".", "/")
        folders = list(folders_above(module.importer))
        if level := len(module.dotted) - len(path):
            folders = folders[level - 1 : level]
        else:  # a package's own folder is not on the import path
            folders = [up for up in folders if not up or join(up, "__init__.py") not in self._files]
        for folder in folders:
            stem = join(folder, path).rstrip("/")
            for name in (join(stem, "__init__.py"), f"{stem}.py"):
                if name in self._files:
                    return name
        if level:
            return None
        elsewhere = self._by_tail.get(path, [])
        if len(elsewhere) == 1:
            return elsewhere[0]
        nearby = (join(up, f"{path}.py") for up in folders_above(module.importer))
        return next((name for name in nearby if name in self._files and name != module.importer), None)
