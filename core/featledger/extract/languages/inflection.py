"""How frameworks derive one name from another, as a table's from a class's. Rails set the custom."""

import re

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women", "quiz": "quizzes"}
_IRREGULAR |= {"medium": "media", "datum": "data", "index": "indices", "analysis": "analyses"}
_UNCOUNTABLE = {"equipment", "information", "money", "species", "series", "fish", "sheep", "news", "metadata"}


def underscore(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).replace("::", "/").lower()


def plural(name: str) -> str:
    last = name.rpartition("_")[2]
    if last in _IRREGULAR:
        return name.removesuffix(last) + _IRREGULAR[last]
    if last in _UNCOUNTABLE or last in _IRREGULAR.values():
        return name
    if re.search(r"(?:x|ch|ss|sh|us|alias)$", name):
        return f"{name}es"
    return name if name.endswith("s") else re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s"


def singular(name: str) -> str:
    last = name.rpartition("_")[2]
    if one := next((one for one, many in _IRREGULAR.items() if many == last), None):
        return name.removesuffix(last) + one
    if last in _UNCOUNTABLE:
        return name
    name = re.sub(r"(?<=[^aeiou])(?<!mov)ies$", "y", name)
    return re.sub(r"(x|ch|ss|sh|status|alias|bus)(?:es)?$|s$", r"\1", name)
