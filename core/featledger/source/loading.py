"""Which functions run while their code loads. Without them, a check would fail before it tests anything."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from featledger.source.functions import functions_around, name_of, statements
from featledger.source.nodes import field_text
from featledger.source.trees import Source, language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CALLS = {
    "python": ("call", "decorator"),
    "go": ("call_expression",),
    "rust": ("call_expression",),
}
_CALLS_AT_ONCE = re.compile(r"(?:^|\.)(?:map|flatMap|filter|reduce|forEach|from|create|createStore)$")
_KEEPERS = (
    *("assignment", "assignment_expression", "variable_declarator", "export_statement", "decorator"),
    *("var_spec", "const_item", "static_item"),
)
_DECLARATIONS = ("init", "__init_subclass__", "__class_getitem__", "__set_name__")


def needed_to_load(sources: Sequence[Source]) -> Callable[[SgNode], bool]:
    """Tells whether a function of these files is a decorator, or makes a value at a file's top level."""
    called_by: dict[str | None, set[str]] = {}
    for source in sources:
        for caller, name in _calls(source):
            called_by.setdefault(caller, set()).add(name)
    needed = set(called_by.get(None, ()))
    waiting = list(needed)
    while waiting:
        found = called_by.get(waiting.pop(), set()) - needed
        needed |= found
        waiting += found

    def is_needed(function: SgNode) -> bool:
        name = name_of(function)
        if not name:
            return _runs_at_once(function) and not functions_around(function)
        is_hook = name in _DECLARATIONS and (name != "init" or _is_go(function))
        return is_hook or name in needed or _is_decorator(function)

    return is_needed


def _calls(source: Source) -> Iterator[tuple[str | None, str]]:
    """Each call by a plain name whose result is used, with its caller: None at the top level."""
    for call in source.nodes(*_CALLS.get(language_of(source.name) or "", ("call_expression", "decorator"))):
        name = call.text()[1:] if call.kind() == "decorator" else field_text(call, "function")
        holder = call.parent()
        if not name.isidentifier() or name == "main" or (holder and holder.kind() == "expression_statement"):
            continue
        if around := functions_around(call):
            yield name_of(around[0]), name
        elif _is_kept(call) and not any(map(_is_for_scripts, call.ancestors())):
            yield None, name


def _is_kept(call: SgNode) -> bool:
    """Whether a call's result gets a name, as opposed to being printed by a script."""
    return any(each.kind() in _KEEPERS for each in (call, *call.ancestors()))


def _is_for_scripts(node: SgNode) -> bool:
    condition = field_text(node, "condition") if node.kind() == "if_statement" else ""
    return re.search(r"__main__|require\.main|import\.meta", condition) is not None


def _is_go(function: SgNode) -> bool:
    return function.get_root().root().kind() == "source_file" and function.kind() == "function_declaration"


def _runs_at_once(function: SgNode) -> bool:
    holder = function.parent()
    call = holder and holder.parent()
    if not holder or not call or call.kind() != "call_expression":
        return False
    return holder.kind() != "arguments" or _CALLS_AT_ONCE.search(field_text(call, "function")) is not None


def _is_decorator(function: SgNode) -> bool:
    """Whether it is a Python function that returns a function of its own making."""
    if function.kind() != "function_definition":
        return False
    body = statements(function.field("body"))
    inner = {name_of(each.field("definition") or each) for each in body if each.kind().endswith("definition")}
    return bool(body) and body[-1].text().removeprefix("return ") in inner
