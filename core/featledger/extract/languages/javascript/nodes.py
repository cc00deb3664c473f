"""Reading single nodes of JavaScript and TypeScript."""

import re

from ast_grep_py import SgNode

from featledger.extract.languages.definitions import first_sentence
from featledger.source.nodes import descendants, field_text, parts

SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
CLASSES = ("class_declaration", "abstract_class_declaration", "class")

_WRAPPERS = {f"{kind}_expression" for kind in ("parenthesized", "as", "satisfies", "non_null", "await")}
_DECLARING = {
    "variable_declarator",
    "lexical_declaration",
    "variable_declaration",
    "export_statement",
    "expression_statement",
    "assignment_expression",
    "pair",
    "public_field_definition",
    "field_definition",
}
_DESCRIPTION = re.compile(r"^@(?:desc|description|summary)\b\W*(.+)", re.MULTILINE)
_NOT_PROSE = re.compile(r"eslint|biome-|prettier-|TODO|FIXME|[A-Z]+:? +/|.*[;{]$")


def unwrap(node: SgNode) -> SgNode:
    """The expression inside brackets, casts and `await`."""
    while node.kind() in _WRAPPERS and (inner := parts(node)):
        node = inner[0]
    return node


def arguments(call: SgNode) -> list[SgNode]:
    return [unwrap(argument) for argument in parts(call.field("arguments"))]


def callee(node: SgNode) -> SgNode | None:
    """What a call or a `new` calls."""
    called = node.field("function") or node.field("constructor")
    return unwrap(called) if called else None


def method_call(node: SgNode) -> tuple[SgNode, SgNode] | None:
    """The `a` and `b` of `a.b()`."""
    called = callee(node) if node.kind() == "call_expression" else None
    if called and (receiver := called.field("object")) and (method := called.field("property")):
        return unwrap(receiver), method
    return None


def looped_over(node: SgNode) -> SgNode | None:
    """The `list` of `list.forEach(work)`."""
    called = method_call(node)
    return called[0] if called and called[1].text() in ("forEach", "map") and arguments(node) else None


def result_of(function: SgNode) -> SgNode | None:
    """What a function returns in the end."""
    body = function.field("body") if function.kind() in FUNCTIONS else None
    if body is None or body.kind() != "statement_block":
        return body
    returns = (each for each in reversed(parts(body)) if each.kind() == "return_statement")
    return next((value for each in returns for value in parts(each)), None)


def is_parameter(node: SgNode) -> bool:
    parent = node.parent()
    if parent is None:
        return False
    single = parent.field("parameter")
    return parent.kind() == "formal_parameters" or (single is not None and single.range() == node.range())


def string_value(node: SgNode | None) -> str | None:
    """The text of a literal string; None for anything else, a template with a hole included."""
    if node is None or (node := unwrap(node)).kind() not in ("string", "template_string"):
        return None
    if any(part.kind() == "template_substitution" for part in parts(node)):
        return None
    return unescape(node.text()[1:-1])


def unescape(text: str) -> str:
    return re.sub(r"""\\([\\'"`/])""", r"\1", text)


def properties(node: SgNode | None) -> dict[str, SgNode]:
    """The values of an object literal, by key."""
    found = {}
    for part in parts(node) if node and node.kind() == "object" else ():
        if value := part.field("value"):
            found[field_text(part, "key").strip("'\"")] = value
        elif part.kind() != "spread_element":
            found[field_text(part, "name") or part.text()] = part
    return found


def dotted_name(node: SgNode) -> str:
    """`auth.required` for itself and for `auth.required()`; empty for what has no name."""
    while called := callee(node):
        node = called
    text = (
        re.sub(r"\s|^this\.", "", node.text()) if node.kind() not in FUNCTIONS else field_text(node, "name")
    )
    return text if re.fullmatch(r"[\w$.]+", text) else ""


def doc_comment(node: SgNode) -> str:
    """The first sentence of the comment just above a node, or above the statement that declares it."""
    lines: list[str] = []
    while True:
        before = node.prev()
        if before and before.kind() in ("comment", "decorator"):
            if before.kind() == "comment":
                if not _leads(before, node):
                    break
                lines[:0] = [line.strip().strip("/*").strip() for line in before.text().splitlines()]
            node = before
        elif not lines and (parent := node.parent()) and parent.kind() in _DECLARING:
            node = parent
        else:
            break
    text = "\n".join(line for line in lines if not _NOT_PROSE.match(line)).strip()
    described = _DESCRIPTION.search(text)
    prose = described[1] if described else re.split(r"\n\n|(?:^|\n)@", text)[0]
    return first_sentence(prose).strip("-=─ ")


def _leads(comment: SgNode, node: SgNode) -> bool:
    """Whether a comment is about the node below it, and not the end of the line before."""
    place, before = comment.range(), comment.prev()
    trails = before is not None and before.range().end.line == place.start.line
    return not trails and node.range().start.line - place.end.line <= 1


def names_used(node: SgNode) -> tuple[str, ...]:
    """Each name and property in a node, once, in order."""
    names = descendants(node, "identifier", "property_identifier")
    return tuple(dict.fromkeys(name.text() for name in names))
