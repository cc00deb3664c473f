"""Ruby's calls, literals and classes."""

from collections.abc import Iterator
from dataclasses import dataclass

from ast_grep_py import SgNode

from featledger.source.nodes import descendants, field_text, parts

_VISIBILITY = ("public", "protected", "private")


@dataclass(frozen=True, slots=True)
class Call:
    node: SgNode
    name: str
    arguments: list[SgNode]
    options: dict[str, SgNode]
    arrow: tuple[SgNode, SgNode] | None  # as in `get "about" => "pages#about"`
    block: SgNode | None

    def option(self, name: str, default: str | None = None) -> str | None:
        """An option's text, or `default` if it is not given. None for what only running would tell."""
        return literal(self.options[name]) if name in self.options else default

    @property
    def words(self) -> list[str]:
        return [word for argument in self.arguments for word in literals(argument)]

    def admits(self, action: str) -> bool:
        """Whether `only:` and `except:` let an action through."""
        wanted = "only" not in self.options or action in literals(self.options["only"])
        return wanted and action not in literals(self.options.get("except"))


def literal(node: SgNode | None) -> str | None:
    """The text of a string or symbol; None for what only running would tell."""
    if node is None:
        return None
    if node.kind() in ("simple_symbol", "hash_key_symbol"):
        return node.text().lstrip(":")
    quoted = node.kind() in ("string", "bare_string", "bare_symbol", "delimited_symbol")
    if quoted and all(part.kind() != "interpolation" for part in parts(node)):
        return "".join(part.text() for part in parts(node))
    return None


def literals(node: SgNode | None) -> list[str]:
    many = node is not None and node.kind() in ("array", "symbol_array", "string_array")
    return [text for each in (parts(node) if many else [node]) if (text := literal(each)) is not None]


def pairs(node: SgNode | None) -> dict[str, SgNode]:
    found = ((literal(pair.field("key")), pair.field("value")) for pair in parts(node))
    return {key: value for key, value in found if key and value}


def _hash(node: SgNode | None) -> dict[str, SgNode] | None:
    """What is written out of `{only: :show}` or `{only: :show}.merge(options)`; None for no hash."""
    if node and node.kind() == "call" and field_text(node, "method") == "merge":
        first = _hash(node.field("receiver"))
        return None if first is None else first | as_call(node).options
    return pairs(node) if node and node.kind() == "hash" else None


def as_call(node: SgNode) -> Call:
    options: dict[str, SgNode] = {}
    arguments, arrow = [], None
    for part in parts(node.field("arguments")):
        key, value = part.field("key"), part.field("value")
        if (written := _hash(part)) is not None:
            options |= written
        elif part.kind() != "pair":
            arguments.append(part)
        elif key and value and key.kind() in ("string", "constant", "scope_resolution", "call"):
            arrow = arrow or (key, value)
        elif key and value:
            options[literal(key) or ""] = value
    block = node.field("block")
    name = field_text(node, "method") or node.text()  # with no arguments, a call is a bare name
    return Call(node, name, arguments, options, arrow, block and block.field("body"))


def classes(tree: SgNode) -> Iterator[tuple[str, SgNode]]:
    """Each class and module under its full name."""
    for node in descendants(tree, "class", "module"):
        nest = [each for each in (node, *node.ancestors()) if each.kind() in ("class", "module")]
        if node.is_named():  # the keywords are of these kinds too
            yield "::".join(field_text(each, "name").lstrip(":") for each in reversed(nest)), node


def parent_name(node: SgNode) -> str:
    return field_text(node, "superclass").lstrip("< ")


def spellings(name: str, inside: str) -> Iterator[str]:
    """The full names that a constant may stand for in the class `inside`, nearest first."""
    outer = inside
    while outer and not name.startswith("::"):
        outer = outer.rpartition("::")[0]
        if outer and f"{outer}::{name}" != inside:
            yield f"{outer}::{name}"
    yield name.lstrip(":")


def public_methods(body: SgNode | None) -> Iterator[SgNode]:
    hiding = ("private", "protected", "private_class_method")
    calls = (as_call(part) for part in parts(body) if part.kind() == "call")
    hidden = {word for call in calls if call.name in hiding for word in call.words}
    public = True
    for part in parts(body):
        if part.kind() == "identifier" and part.text() in _VISIBILITY:
            public = part.text() == "public"
        elif part.kind() == "singleton_class":
            yield from public_methods(part.field("body"))
        elif part.kind() == "singleton_method" or (part.kind() == "method" and public):
            yield from [part] * (field_text(part, "name") not in hidden)
