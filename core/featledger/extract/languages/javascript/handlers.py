"""What a route's handler and middleware say about it."""

import re
from typing import NamedTuple

from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import field_text, parts

# Names such as authLimiter and loginLogger would make an open route look guarded.
_BYSTANDER = re.compile(r"limit|throttl|logger|logging|morgan|^describeRoute$", re.IGNORECASE)
_CHECK = re.compile(r"(?:is)?[aA]uthenticate|authorize|(?:require|ensure|verify)\w*(?:Auth|User|Admin|Token)")


class Handler(NamedTuple):
    name: str = ""
    doc: str = ""
    uses: tuple[str, ...] = ()


def read_handler(values: Values, code: Code) -> Handler:
    """Reads a handler, looking inside wrappers such as `catchErrors(list)` and `this.list.bind(this)`."""
    while code.node.kind() == "call_expression" and (given := js.arguments(code.node)):
        called = js.method_call(code.node)
        inner = called[0] if called and called[1].text() == "bind" else given[-1]
        if inner.kind() not in (*js.FUNCTIONS, "identifier", "member_expression", "call_expression"):
            break
        code = code.at(inner)
    name, uses = js.dotted_name(code.node).rpartition(".")[2], js.names_used(code.node)
    declared = values.own(code)
    if declared is None or declared.spot == code.spot:
        return Handler(name, "", uses)
    uses = tuple(dict.fromkeys(uses + js.names_used(declared.node)))
    return Handler(name or field_text(declared.node, "name"), js.doc_comment(declared.node), uses)


def guard_name(code: Code) -> str:
    """A guard's name with the words that it is given, since `allow(admin)` says more than `allow`."""
    name = js.dotted_name(code.node)
    if not name and code.node.kind() in js.FUNCTIONS:  # it goes by the check that it calls
        return next(filter(_CHECK.match, js.names_used(code.node)), "")
    if _BYSTANDER.search(name):
        return ""
    given = js.arguments(code.node) if js.callee(code.node) else []
    given = [item for each in given for item in (parts(each) if each.kind() == "array" else [each])]
    words = [js.string_value(each) or js.dotted_name(each) for each in given]
    # A validator's schema is often named after a user or a login, and guards nothing.
    if "valid" in name.lower() or not any(words):
        return name
    return name and f"{name}({', '.join(filter(None, words))})"
