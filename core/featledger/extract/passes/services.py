"""The public functions and methods of service modules. A method is named `Class.method`."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Service
from featledger.extract.languages import ruby
from featledger.extract.languages.definitions import comment_above, names_in, summary_of
from featledger.extract.languages.javascript.nodes import CLASSES
from featledger.source.nodes import descendants, field_text, line_of
from featledger.source.trees import language_of

_ROLE = r"(?:services?|crud|use[-_]?cases?|interactors?)"
_FOLDER = re.compile(rf"(?:^|/){_ROLE}/")
_FILE = re.compile(rf"(?:^|[/._-]){_ROLE}\.\w+$|(?:^|/)crud_\w+\.py$|[a-z]Service\.\w+$")
# A monorepo keeps whole programs in services/, so only the nearest folders count.
_FOLDERS_UP = 2
_PROGRAM = ("package.json", "pyproject.toml", "requirements.txt", "Gemfile", "Dockerfile")
_NO_SERVICE = re.compile(
    r"(?:^|[/._-])(?:d|types?|dto|module|controller|routes?|router|schemas?|models?|config|utils?|errors?)\.\w+$"
    r"|(?:^|/)(?:app|pages)/(?:.*/)?(?:page|layout)\.\w+$"
)
_PLUMBING = re.compile(r"[_#]|(?:constructor|initialize|to_s|inspect)$|(?:on(?:Module|Application)|ngOn)\w+$")
_FUNCTIONS = ("arrow_function", "function_expression")

_Definition = tuple[str, SgNode, str]  # its name, its node and its summary


def find(codebase: Codebase) -> Iterator[Service]:
    for name in codebase.files(".py", ".rb", ".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"):
        if not _is_service_module(codebase, name) or not (source := codebase.parse(name)):
            continue
        language = (language_of(name) or "").replace("typescript", "javascript")
        read = _python if language == "python" else _ruby if language == "ruby" else _javascript
        for called, node, doc in read(source.tree):
            if not _PLUMBING.match(called.rpartition(".")[2]):
                uses = names_in(node.field("body") or node, language)
                yield Service(file=name, line=line_of(node), name=called, doc=doc, uses=uses)


def _is_service_module(codebase: Codebase, name: str) -> bool:
    if _FILE.search(name):
        return True
    if not _FOLDER.search(name) or _NO_SERVICE.search(name):
        return False
    inside = name.removeprefix(codebase.sources.nearest(name, *_PROGRAM) or "")
    return bool(
        _FOLDER.search(inside if name.endswith(".rb") else "/".join(inside.split("/")[-_FOLDERS_UP - 1 :]))
    )


def _python(block: SgNode, owner: str = "") -> Iterator[_Definition]:
    for statement in block.named_children():
        node = statement.field("definition") or statement
        name, body = field_text(node, "name"), node.field("body")
        decorators = " ".join(each.text() for each in statement.children() if each.kind() == "decorator")
        if (
            body is None
            or name.startswith("_")
            or re.search(r"property|\.setter|overload|validator", decorators)
        ):
            continue
        if node.kind() == "class_definition" and not owner:
            yield from _python(body, f"{name}.")
        elif node.kind() == "function_definition":
            first = body.named_children()[:1]
            quoted = first and re.fullmatch(r"[ru]?(\"\"\"|'''|\"|')(.*)\1", first[0].text(), re.DOTALL)
            yield owner + name, node, summary_of(quoted[2]) if quoted else comment_above(statement)


def _ruby(tree: SgNode) -> Iterator[_Definition]:
    for name, owner in ruby.classes(tree):
        if name.endswith("Error"):
            continue
        for node in ruby.public_methods(owner.field("body")):
            method = field_text(node, "name")
            whole = comment_above(owner) if method in ("call", "perform", "execute", "run") else ""
            yield f"{name.rpartition('::')[2]}.{method}", node, comment_above(node) or whole


def _javascript(tree: SgNode) -> Iterator[_Definition]:
    statements = tree.named_children()
    exported = {name for statement in statements for name in _exported_names(statement)}
    for statement in statements:
        is_export = statement.kind() == "export_statement"
        declared = statement.field("declaration") or statement.field("value") or statement
        several = declared.kind() in ("lexical_declaration", "variable_declaration", "expression_statement")
        for node in declared.named_children() if several else [declared]:
            name, value = field_text(node, "name"), node.field("value") or node.field("right") or node
            if assigned := re.fullmatch(r"(?:module\.)?exports(?:\.(\w+))?", field_text(node, "left")):
                name = assigned[1] or field_text(value, "name")
            if not (is_export or assigned or name in exported):
                continue
            if name and value.kind() in ("function_declaration", *_FUNCTIONS):
                yield name, value, comment_above(statement)
            elif value.kind() in (*CLASSES, "object"):
                yield from _members(value.field("body") or value, f"{name}." if name else "")


def _exported_names(statement: SgNode) -> Iterator[str]:
    """The names in `export {a}`, `export default a`, `module.exports = {a}` or `export const a = ...`."""
    if re.match(
        r"export\s+(?:default\b|\{|=|const\s+\w+\s*=\s*new\b)|(?:module\.)?exports\b", statement.text()
    ):
        for name in descendants(statement, "identifier", "shorthand_property_identifier"):
            if all(above.kind() not in ("statement_block", *_FUNCTIONS) for above in name.ancestors()):
                yield name.text()


def _members(body: SgNode, owner: str) -> Iterator[_Definition]:
    for member in body.named_children():
        node = member.field("value") or member
        hidden = any(
            part.text() in ("private", "protected") or part.kind() in ("get", "set")
            for part in member.children()
        )
        if node.kind() in ("method_definition", *_FUNCTIONS) and not hidden:
            name = field_text(member, "name") or field_text(member, "key") or field_text(member, "property")
            yield owner + name.strip("'\""), node, comment_above(member)
