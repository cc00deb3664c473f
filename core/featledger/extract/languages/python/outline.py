"""Reads a Python syntax tree into an outline."""

import re

from ast_grep_py import SgNode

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
    docstring_summary,
)
from featledger.source.nodes import field_text, line_of, parts
from featledger.source.trees import Source

RETURNED = "return"  # where a function's scope keeps its result; no variable can have this name

# Most function bodies wire nothing up, and reading them would take most of the time.
_WIRING = re.compile(
    r"^\s*@|Router\(|Blueprint\(|FastAPI\(|Flask\(|Typer\(|Api\(|Settings\(|include_router|register_blueprint"
    r"|return (?:\w+\.)?get_\w+_router\(|(?<![\w.])(?:re_)?path\(|router\.register\(|Namespace\("
    r"|\.route\(|router\.(?:get|post|put|patch|delete)\("
    r"|\.mount\(|\.init_app\(|\.add_(?:\w*route|url_rule|resource|namespace|\w*parsers?|typer|command)\(",
    re.MULTILINE,
)
_COMPOUND = re.compile(r"block|(?:if|try|with|match)_statement|(?:elif|else|finally|case)_clause")
_DEEPEST = 40


def outline(source: Source) -> Scope:
    scope = Scope(source.name)
    _read_block(source.tree, scope)
    return scope


def _read_block(block: SgNode | None, scope: Scope) -> None:
    for node in parts(block):
        kind = node.kind()
        if kind == "expression_statement":
            _read_statement(node.children()[0], scope)
        elif kind in ("function_definition", "class_definition"):
            _define(node, [], scope)
        elif kind == "decorated_definition":
            *decorators, definition = parts(node)
            _define(definition, [_value(parts(one)[0], scope) for one in decorators], scope)
        elif kind in ("import_statement", "import_from_statement"):
            _read_import(node, scope)
        elif kind == "return_statement":
            scope.names[RETURNED] = _value(next(iter(parts(node)), None), scope)
        elif kind == "for_statement":
            _read_loop(node, scope)
        elif _COMPOUND.fullmatch(kind):
            _read_block(node, scope)


def _read_loop(node: SgNode, scope: Scope) -> None:
    """Reads a loop. One over a table of routers and prefixes is read once a row, so each keeps its own."""
    body, among = node.field("body"), _value(node.field("right"), scope)
    targets = re.findall(r"\w+", field_text(node, "left"))
    rows = _rows(among) if len(targets) > 1 and _WIRING.search(field_text(node, "body")) else []
    if not rows or (body and body.find(kind="for_statement")):  # loops within loops would multiply
        scope.names[field_text(node, "left")] = Each(among)
        rows = [[]]
    for row in rows:
        scope.names.update(zip(targets, row, strict=False))
        _read_block(body, scope)


def _rows(among: Value) -> list[list[Value]]:
    table = among.receiver if isinstance(among, Call) and among.name == "items" else among
    table = table.bound if isinstance(table, Name) else table
    if isinstance(table, dict):
        return [[key, value] for key, value in table.items()]
    return [row for row in table if isinstance(row, list)] if isinstance(table, list) else []


def _read_statement(node: SgNode, scope: Scope) -> None:
    kind = node.kind()
    if kind in ("assignment", "augmented_assignment"):
        name, value = field_text(node, "left"), _value(node.field("right"), scope)
        if isinstance(scope.names.get(name), str) and _is_conditional(node):
            return  # a text keeps its default: whether the condition holds is not known
        scope.names[name] = value if kind == "assignment" else Sum([_name(name, scope), value])
    elif kind == "call" and isinstance(call := _value(node, scope), Call):
        owner = call.receiver
        if isinstance(owner, Name) and call.name in ("append", "insert", "extend") and call.arguments:
            added = call.arguments[-1]
            scope.names[owner.name] = Sum([owner, added if call.name == "extend" else [added]])


def _is_conditional(statement: SgNode) -> bool:
    return any(above.kind() in ("if_statement", "case_clause") for above in statement.ancestors()[:3])


def _read_import(node: SgNode, scope: Scope) -> None:
    named = parts(node)
    origin = Module(named.pop(0).text(), scope.file) if node.kind() == "import_from_statement" else None
    for part in named:
        name, alias = part.text(), ""
        if part.kind() == "aliased_import":
            name, alias = field_text(part, "name"), field_text(part, "alias")
        if origin is None:
            name = name if alias else name.partition(".")[0]
            scope.names[alias or name] = Module(name, scope.file)
        elif name == "*":
            scope.stars.append(origin)
        else:
            scope.names[alias or name] = Attribute(origin, name)


def _define(node: SgNode, decorators: list[Value], scope: Scope) -> None:
    name, line, inner = field_text(node, "name"), line_of(node), scope.inner()
    body, code = node.field("body"), field_text(node, "body")
    doc = _docstring(body, scope) if code.lstrip("ru").startswith(("'", '"')) else ""
    definition: Function | Class
    if node.kind() == "class_definition":
        bases, keywords = _arguments(node.field("superclasses"), scope, 0)
        definition = Class(name, line, doc, decorators, inner, code, bases, keywords)
    else:
        parameters = [_parameter(one, scope) for one in parts(node.field("parameters"))]
        inner.names.update({one.name: one for one in parameters})
        signature = field_text(node, "parameters")
        returns = _value(node.field("return_type"), scope)
        definition = Function(name, line, doc, decorators, inner, f"{code}\n{signature}", parameters, returns)
    scope.definitions.append(definition)
    if isinstance(definition, Class) or _WIRING.search(code):
        _read_block(body, inner)
    if isinstance(definition, Class):
        for method in inner.names.values():
            if isinstance(method, Function) and isinstance(own := method.scope.names.get("self"), Parameter):
                own.annotation = definition
    scope.names[name] = definition


def _docstring(body: SgNode | None, scope: Scope) -> str:
    text = _value(parts(body)[0].children()[0], scope)
    return docstring_summary(text) if isinstance(text, str) else ""


def _parameter(node: SgNode, scope: Scope) -> Parameter:
    name = re.split(r"[\s:=]", node.text(), maxsplit=1)[0]
    return Parameter(name, _value(node.field("type"), scope), _value(node.field("value"), scope))


def _name(name: str, scope: Scope) -> Name:
    return Name(name, scope, scope.names.get(name))


def _arguments(node: SgNode | None, scope: Scope, depth: int) -> tuple[list[Value], dict[str, Value]]:
    arguments, keywords = [], {}
    for part in parts(node):
        if part.kind() == "keyword_argument":
            keywords[field_text(part, "name")] = _value(part.field("value"), scope, depth)
        elif part.kind() != "dictionary_splat":
            arguments.append(_value(part, scope, depth))
    return arguments, keywords


def _formatted(template: Value, gap: str, given: Value) -> Value:
    fillings = given if isinstance(given, list) else [given]
    if not isinstance(template, str) or template.count(gap) != len(fillings):
        return None
    return Sum([part for pair in zip(template.split(gap), [*fillings, ""], strict=True) for part in pair])


def _string(node: SgNode, scope: Scope, depth: int) -> Value:
    """A string literal's text, or the sum of an f-string's pieces."""
    start, *inside, _ = node.children()
    pieces = [
        _value(part.field("expression"), scope, depth) if part.kind() == "interpolation" else part.text()
        for part in inside
    ]
    if start.text().lower().strip("r").startswith("f"):
        return Sum(["", *(re.sub(r"([{}])\1", r"\1", p) if isinstance(p, str) else p for p in pieces)])
    return "".join(map(str, pieces))


def _value(node: SgNode | None, scope: Scope, depth: int = 0) -> Value:
    if node is None or depth > _DEEPEST:
        return None

    def read(part: SgNode | None) -> Value:
        return _value(part, scope, depth + 1)

    match node.kind():
        case "identifier":
            return _name(node.text(), scope)
        case "attribute":
            return Attribute(read(node.field("object")), field_text(node, "attribute"))
        case "string":
            return _string(node, scope, depth + 1)
        case "call":
            callee = read(node.field("function"))
            arguments, keywords = _arguments(node.field("arguments"), scope, depth + 1)
            if isinstance(callee, Attribute) and callee.name == "format" and not keywords:
                return _formatted(callee.owner, "{}", arguments)
            scope.calls.append(call := Call(callee, arguments, keywords, scope.file, line_of(node)))
            return call
        case "true" | "false":
            return node.kind() == "true"
        case "none":
            return ""
        case "list" | "tuple" | "set" | "expression_list" | "type_parameter":
            return [read(part) for part in parts(node)]
        case "subscript" | "generic_type":  # Annotated[User, Depends(x)] reads as a call
            head, *rest = map(read, parts(node))
            inside = rest[0] if len(rest) == 1 and isinstance(rest[0], list) else rest
            return Call(head, inside, {}, scope.file, line_of(node))
        case "dictionary":
            pairs = ((read(pair.field("key")), pair) for pair in parts(node))
            return {key: read(pair.field("value")) for key, pair in pairs if isinstance(key, str)}
        case "binary_operator" if field_text(node, "operator") in ("+", "|"):
            return Sum([read(node.field("left")), read(node.field("right"))])
        case "binary_operator" if field_text(node, "operator") == "%":
            return _formatted(read(node.field("left")), "%s", read(node.field("right")))
        case "boolean_operator" if field_text(node, "operator") == "or":
            return Either(first := read(node.field("left")), first, read(node.field("right")))
        case "conditional_expression":
            then, test, otherwise = map(read, parts(node))
            return Either(test, then, otherwise)
        case "concatenated_string" | "list_splat":
            return Sum([read(part) for part in parts(node)])
        case "parenthesized_expression" | "type":
            return read(next(iter(parts(node)), None))
        case "assignment":
            scope.names[field_text(node, "left")] = value = read(node.field("right"))
            return value
    return None
