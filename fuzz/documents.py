"""Random JSON in random layouts, and a second reader for it that shares no code with the product."""

import json
import re
from random import Random
from typing import Any

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|//[^\r\n]*|/\*.*?(?:\*/|\Z)|[^\s"/,\[\]{}]+|\S', re.DOTALL)
_GAPS = ("", "", " ", "\n", "\n  ", "\r\n\t", ' /* ", ] */ ', " // }, \n", "/**/", " // é\r\n", "\n\n")
_TEXTS = (
    "",
    "a",
    "é",
    "検索",
    "😀",
    '"',
    "\\",
    "// x",
    "/*",
    ",]",
    "}",
    "\n",
    "\ud800",
    "\u2028",
    ": ",
    "\0",
)
_PLAIN = (None, True, False, 0, 1, -7, 1.5, 1e30, 10**25)


def any_text(random: Random) -> str:
    return "".join(random.choices(_TEXTS, k=random.randint(1, 3)))


def any_value(random: Random, depth: int = 3) -> Any:
    kind, size = random.randrange(4 if depth else 2), range(random.randrange(4))
    if kind == 2:
        return [any_value(random, depth - 1) for _ in size]
    if kind == 3:
        return {any_text(random): any_value(random, depth - 1) for _ in size}
    return any_text(random) if kind else random.choice(_PLAIN)


def saved(random: Random, value: Any) -> bytes:
    """As a program would write it, or with comments, stray gaps and trailing commas."""
    if random.random() < 0.4:
        text = json.dumps(value, indent=random.choice([None, 0, 2, "\t"]))
        text = text.replace("\n", random.choice(["\n", "\r\n"]))
    else:
        text = _untidy(random, value)
    return (random.choice(["", "\ufeff"]) + text).encode(errors="backslashreplace")


def _untidy(random: Random, value: Any) -> str:
    if isinstance(value, dict | list):
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        parts = [
            _untidy(random, member) + (f":{_untidy(random, value[member])}" if opening == "{" else "")
            for member in value
        ]
        comma = random.choice(["", "", ","]) if parts else ""
        text = opening + ",".join(parts) + comma + random.choice(_GAPS) + closing
    else:
        text = json.dumps(value, ensure_ascii=random.random() < 0.5)
    return random.choice(_GAPS) + text + random.choice(_GAPS)


def damaged(random: Random, data: bytes) -> bytes:
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(data) + 1)
        piece = random.choice([b"", b'"', b",", b"[", b"}", b"\\", b"/*", b"//", b"\xff", data[at : at + 20]])
        data = data[:at] + piece * random.choice([1, 1, 1, 2000]) + data[at + random.choice([0, 1, 9]) :]
    return data


def comments(data: bytes) -> list[str]:
    return [token for token in _TOKEN.findall(data.decode("utf-8-sig")) if token.startswith(("//", "/*"))]


def read(data: bytes) -> Any:
    tokens = [
        token for token in _TOKEN.findall(data.decode("utf-8-sig")) if not token.startswith(("//", "/*"))
    ]
    pairs = zip(tokens, [*tokens[1:], ""], strict=True)
    return json.loads(" ".join(token for token, after in pairs if token != "," or after not in ("]", "}")))
