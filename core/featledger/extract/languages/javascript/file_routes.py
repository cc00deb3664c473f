"""What frameworks that route by file name share: reading an entrance, and the checks in its body."""

import re
from collections.abc import Iterator
from typing import TypedDict

from ast_grep_py import SgNode

from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.handlers import guard_name
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import descendants, field_text, line_of, parts

_DEMANDS = re.compile(
    r"(?:require|ensure|assert|protect|verify)\w*(?:Auth|Admin|User|Login|Logged|Session|Role|Permission)\w*"
    r"|auth\.protect"
)
_IDENTITY = re.compile(
    r"auth(?!or(?!i[sz]))|session(?!_?id)|user(?!name)|admin|role|logged|signed|permission|^(?-i:can[A-Z])",
    re.IGNORECASE,
)
_TURNS_AWAY = re.compile(r"redirect|<Navigate|\b40[13]\b|unauth|forbidden|not auth|router\.", re.IGNORECASE)
_GUARD_TAG = re.compile(r"<(\w*Guard|Protected\w*|Require[A-Z]\w*)\b")
_WAYS_IN = re.compile(r"[(_](?:auth|login|sign-?in|unauth\w*)\)?")


class EntranceFields(TypedDict):
    """An entrance's fields, read before it is known to be a route, a page or an action."""

    file: str
    line: int
    handler: str
    doc: str
    guards: tuple[str, ...]
    uses: tuple[str, ...]


def read_entrance(values: Values, place: Code, code: Code | None = None) -> EntranceFields:
    """Reads the function or component that `place` names, or `code`. Wrappers around it count as guards."""
    code = code or values.own(place) or place
    uses = js.names_used(code.node)
    guards: list[str] = []
    seen = set()
    while code.node.kind() == "call_expression" and code.spot not in seen:
        seen.add(code.spot)
        given = [each for node in js.arguments(code.node) if (each := values.own(code.at(node)))]
        functions = [each for each in given if each.node.kind() in js.FUNCTIONS]
        if not given or any(each.node.kind() != "object" for each in given):  # settings alone wrap nothing
            guards.append(js.dotted_name(code.node) or _name(code.node))
        # A call after other arguments is as likely a schema; alone, it is one more wrapper.
        code = (functions or (given if len(js.arguments(code.node)) == 1 else []) or [code])[-1]
    named = place.node.kind() == "identifier"
    return EntranceFields(
        file=place.file,
        line=line_of(place.node),
        handler=field_text(code.node, "name") or (place.node.text() if named else ""),
        doc=js.doc_comment(place.node) or js.doc_comment(code.node),
        guards=tuple(dict.fromkeys((*filter(None, guards), *checks_in(code.node)))),
        uses=tuple(dict.fromkeys(uses + js.names_used(code.node))),
    )


def groups_in(segments: list[str]) -> list[str]:
    """Groups and pathless layouts, but not `(auth)` and its like, which hold the pages for signing in."""
    return [each for each in segments if each.startswith(("_", "(")) and not _WAYS_IN.fullmatch(each)]


def checks_in(node: SgNode) -> tuple[str, ...]:
    """A node's access checks: a `requireAdmin()`, an `<AuthGuard>`, or a test that turns callers away."""
    names: list[str] = []
    for each in descendants(node, "call_expression", "if_statement"):
        if condition := each.field("condition"):
            # A `notFound()` hides a page from the wrong people, but more often reports a missing row.
            refusal = field_text(each, "consequence")
            hides = "notFound" in refusal and re.search("(?i)session|admin|role", condition.text())
            if hides or _TURNS_AWAY.search(refusal):
                names += filter(_IDENTITY.search, _required(condition))
        elif _DEMANDS.fullmatch(called := field_text(each, "function")):
            has_words = js.string_value(next(iter(js.arguments(each)), None))
            names.append(guard_name(Code("", each)) if has_words else called)
    if tags := _GUARD_TAG.findall(node.text()):
        names += filter(js.names_used(node).__contains__, tags)  # not those in a comment
    # Marked, since a name such as `session` does not say by itself that it keeps anyone out.
    return tuple(f"auth check: {name}" for name in dict.fromkeys(names))


def _required(condition: SgNode) -> Iterator[str]:
    """The names that a condition negates. `if (user) redirect()` negates none, and guards nothing."""
    pending = [condition]
    while pending:
        node = js.unwrap(pending.pop())
        operator, sides = field_text(node, "operator"), parts(node)
        if operator in ("||", "&&"):
            pending += reversed(sides)
        elif operator == "!":
            yield _name(sides[0])
        elif operator in ("!=", "!==") and sides[-1].kind() not in ("null", "undefined"):
            name, wanted = _name(sides[0]), js.string_value(sides[-1]) or _name(sides[-1])
            yield f"{name}({wanted})" if name and wanted else name


def _name(node: SgNode) -> str:
    """The expression's name. Empty for one that is more than a name or a call."""
    text = js.unwrap(node).text().replace("?.", ".").partition("(")[0].strip()
    return text if re.fullmatch(r"[\w$.]+", text) else ""
