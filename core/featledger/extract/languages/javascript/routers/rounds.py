"""A statement that runs more than once: in a loop, or in a function that is called with a path."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code, Spot
from featledger.extract.languages.javascript.scopes import parameters
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import field_text, parts


def rounds(values: Values, call: Code, router: Spot) -> Iterator[None]:
    """Yields once for each time that a call on `router` runs, with its names bound as they then are."""
    for standing in _times(values, call, router) or [{}]:
        values.standing = standing
        yield
    values.standing = {}


def _times(values: Values, call: Code, router: Spot) -> list[dict[Spot, Code]]:
    for above in call.node.ancestors():
        variable, array = above.field("left"), above.field("right")
        if above.kind() in js.FUNCTIONS:
            array = js.looped_over(next(iter(above.ancestors()[1:]), above))
            if not array:
                return _calls(values, call.at(above)) if _sets_path(call, above, router) else []
            variable = next(iter(parameters(above)), None)
        elif above.kind() != "for_in_statement":
            continue
        if variable and array:
            return [{call.at(variable).spot: each} for each in _elements(values, call.at(array))]
    return []


def _sets_path(call: Code, function: SgNode, router: Spot) -> bool:
    """Whether the function's parameters set the call's path, on a router that it does not make itself."""
    file, start, end = call.at(function.field("body") or function).spot
    if router[0] == file and start <= router[1] < end:
        return False
    taken = {(each.field("pattern") or each.field("left") or each).text() for each in parameters(function)}
    return any(taken.intersection(js.names_used(path)) for path in js.arguments(call.node)[:1])


def _calls(values: Values, function: Code) -> list[dict[Spot, Code]]:
    times: list[list[Code]] = []
    for call in values.calls(function):
        if array := js.looped_over(call.node):
            times += [[each] for each in _elements(values, call.at(array))]
        else:
            times.append(call.arguments)
    spots = [function.at(each).spot for each in parameters(function.node)]
    return [dict(zip(spots, given, strict=False)) for given in times]


def _elements(values: Values, code: Code) -> list[Code]:
    """The elements of an array or a set, with those that its file adds to it."""
    if (whole := values.own(code)) is None:
        return [code]
    if (listing := field_text(whole.node, "function")) in ("Object.entries", "Object.keys", "Object.values"):
        side = {"Object.keys": "key", "Object.values": "value"}.get(listing)
        return _entries(values, whole, side) or [code]
    if field_text(whole.node, "constructor") == "Set":
        elements = [each for array in js.arguments(whole.node) for each in values.items(whole.at(array))]
    elif whole.node.kind() == "array":
        elements = values.items(whole)
    else:
        return [code]
    for node in whole.node.ancestors()[-1].find_all(kind="call_expression", regex=r"^[\w$]+\.(add|push)\("):
        owner = values.own(whole.at(link[0])) if (link := js.method_call(node)) else None
        if owner and owner.spot == whole.spot:
            elements += map(whole.at, js.arguments(node))
    return elements


def _entries(values: Values, listing: Code, side: str | None) -> list[Code]:
    tables = filter(None, (values.own(listing.at(each)) for each in js.arguments(listing.node)))
    return [
        table.at((side and pair.field(side)) or pair)
        for table in tables
        if table.node.kind() == "object"
        for pair in parts(table.node)
    ]
