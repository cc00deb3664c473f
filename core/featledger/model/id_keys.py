"""An item's id as tests write it: F-13 may be `test_f13`, `TestF13` or "F_13"."""

import re
from collections.abc import Container

from featledger.model.items import Item

# A number keeps a lone letter that follows it, since F13B is not F13.
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:[A-Za-z](?![A-Za-z]))?|[^\W_]")
_LONGEST_ID = 8  # tokens


def id_key(item: Item) -> str:
    """The item's id as it is looked for in tests. Empty for "7" or "login", which turn up by chance."""
    tokens = _TOKEN.findall(item.own_id or "")
    return "".join(tokens).lower() if len(tokens) > 1 and any(map(str.isalpha, tokens)) else ""


def keys_in(text: str, known: Container[str]) -> set[str]:
    """Those of the known keys that the text has."""
    found = set()
    for chunk in re.findall(r"[\w.-]+", text):
        tokens = [token.lower() for token in _TOKEN.findall(chunk)]
        for start in range(len(tokens)):
            keys = ("".join(tokens[start:end]) for end in range(start + _LONGEST_ID, start, -1))
            # The longest only: AUTH-1-2 is not AUTH-1.
            if key := next((key for key in keys if key in known), None):
                found.add(key)
    return found
