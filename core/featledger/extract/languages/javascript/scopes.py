"""The names that one block of JavaScript declares, and those that a file exports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from featledger.extract.languages.javascript.nodes import FUNCTIONS, string_value
from featledger.source.nodes import field_text, parts

SCOPES = {"program", "statement_block", "for_in_statement", *FUNCTIONS}
WHOLE = "module.exports"

_COMMON_EXPORT = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")


class Binding(NamedTuple):
    """A name stands for `node`, or for the module that `node` names, and then for these properties of it."""

    node: SgNode
    keys: tuple[str, ...] = ()
    imported: bool = False


def parameters(function: SgNode) -> list[SgNode]:
    single = function.field("parameter")
    return [single] if single else parts(function.field("parameters"))


def declared(scope: SgNode) -> dict[str, Binding]:
    if scope.kind() in FUNCTIONS:
        return {name: bound for each in parameters(scope) for name, bound in _pattern(each, Binding(each))}
    if variable := scope.field("left"):
        return dict(_pattern(variable, Binding(variable)))
    return {name: bound for statement in parts(scope) for name, bound in _declarations(statement)}


def _declarations(statement: SgNode) -> Iterator[tuple[str, Binding]]:
    statement = statement.field("declaration") or statement
    if statement.kind() == "import_statement":
        yield from _imports(statement)
    elif statement.kind() in ("lexical_declaration", "variable_declaration"):
        for declarator in parts(statement):
            if name := declarator.field("name"):
                yield from _pattern(name, Binding(_first_value(declarator) or declarator))
    elif name := statement.field("name"):
        yield name.text(), Binding(statement)


def _first_value(declarator: SgNode) -> SgNode | None:
    """A variable's first value, also for a `let app;` that is assigned once, later."""
    value, name = declarator.field("value"), field_text(declarator, "name")
    if value and value.kind() not in ("null", "undefined"):
        return value
    later = declarator.ancestors()[1].find_all(kind="assignment_expression", regex=rf"^{re.escape(name)}\s*=")
    return later[0].field("right") if len(later) == 1 else None


def _pattern(pattern: SgNode, bound: Binding) -> Iterator[tuple[str, Binding]]:
    pattern = pattern.field("pattern") or pattern.field("left") or pattern
    if pattern.kind() == "array_pattern":
        for position, part in enumerate(parts(pattern)):
            yield from _pattern(part, bound._replace(keys=(*bound.keys, str(position))))
        return
    if pattern.kind() != "object_pattern":
        yield pattern.text(), bound
        return
    for part in parts(pattern):
        key = field_text(part, "key") or field_text(part, "left") or part.text()
        yield from _pattern(part.field("value") or part, bound._replace(keys=(*bound.keys, key)))


def _imports(statement: SgNode) -> Iterator[tuple[str, Binding]]:
    clause = parts(statement)[0]
    source = statement.field("source") or clause.field("source")
    for part in parts(clause) if source else ():
        assert source
        if part.kind() == "identifier":
            yield part.text(), Binding(source, ("default",), imported=True)
        elif part.kind() == "namespace_import":
            yield parts(part)[0].text(), Binding(source, imported=True)
        elif part.kind() == "named_imports":
            for each in parts(part):
                name = field_text(each, "name")
                yield field_text(each, "alias") or name, Binding(source, (name,), imported=True)


def exported(program: SgNode) -> tuple[dict[str, Binding], list[str]]:
    """A file's exports by name, and the modules whose exports it passes on."""
    names: dict[str, Binding] = {}
    passed_on = []
    for statement in parts(program):
        if statement.kind() == "export_statement":
            source, inner = statement.field("source"), parts(statement)
            if marks := {"default", "="} & {child.kind() for child in statement.children()}:
                names[WHOLE if "=" in marks else "default"] = Binding(inner[-1])
            elif statement.field("declaration"):
                names.update(_declarations(statement))
            elif source and len(inner) == 1:
                passed_on.append(string_value(source) or "")
            elif inner:
                names.update(_export_clause(inner[0], source))
        elif statement.kind() == "expression_statement":
            node = parts(statement)[0]
            while node.kind() == "assignment_expression" and (value := node.field("right")):
                if target := _COMMON_EXPORT.fullmatch(field_text(node, "left")):
                    names[target[1] or WHOLE] = Binding(value)
                node = value
    return names, passed_on


def _export_clause(clause: SgNode, source: SgNode | None) -> Iterator[tuple[str, Binding]]:
    for each in parts(clause):
        if name := each.field("name"):
            bound = Binding(source, (name.text(),), imported=True) if source else Binding(name)
            yield field_text(each, "alias") or name.text(), bound
        elif source:
            yield each.text(), Binding(source, imported=True)


def class_member(node: SgNode, key: str) -> SgNode | None:
    """A method, or the value that a field is first given."""
    for part in parts(node.field("body")):
        if key in (field_text(part, "name"), field_text(part, "property")):
            if part.kind() == "method_definition":
                return part
            if (value := part.field("value")) and value.kind() not in ("undefined", "null"):
                return value
    targets = (f"this.{key}", f"{field_text(node, 'name')}.{key}")
    assignments = node.find_all(kind="assignment_expression")
    return next((each.field("right") for each in assignments if field_text(each, "left") in targets), None)
