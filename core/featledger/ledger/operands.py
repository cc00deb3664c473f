"""What may follow a program whose name is also an everyday word: `wait $!` is shell, `wait 5s` is not."""

import re
from functools import cache

_EXPANDED = r'"?[$`].*'
_FLAGGED = r"(?:.* )?--?\w.*"
_NAMES_A_FILE = r".*(?:[/*]|\w\.\w).*"
_NOT_ONLY_WORDS = r".*[^\w ].*|.*[\d_].*"

_FORMS = {
    "true false pwd": r"-.*",
    "exit return shift": rf"\d+|{_EXPANDED}",
    "sleep": rf"[\d.]+[smhd]?|infinity|{_EXPANDED}",
    "wait": rf"[-%].*|{_EXPANDED}",
    "kill": rf"(?:-s \w+ |-\S+ )*(?:[\d%][\d ]*|-\d+|{_EXPANDED})",
    "set": r"[-+][a-z-].*",
    "export local unset": r"-.*|\w+=.*|[A-Z_][A-Z\d_ ]*",
    "type date file watch install cut": rf"[-+]\S.*|[\"']\+.*|{_EXPANDED}",
    "find": rf"{_FLAGGED}|[./~].*|{_EXPANDED}",
    "sort head tail tar": rf"{_FLAGGED}|{_NAMES_A_FILE}|{_EXPANDED}",
    "test": r'(?:.* )?[-=!"$].*',
    "read": r"(?:(?:[^\W\d]\w*+|[\W\d]\S*+)(?: |$))*+",
    # A capital marks a label on the screen.
    "touch": r"(?![\"']?[A-Z][a-z]+[\"']?(?: |$)).*",
    "sed nc": _NOT_ONLY_WORDS,
    "grep egrep": rf"\S+ .+|{_NOT_ONLY_WORDS}",
}
_OPERANDS = {name: f"(?s){form}" for names, form in _FORMS.items() for name in names.split()}
_compiled = cache(re.compile)  # on first use, since a ledger needs few of them


def fits(program: str, arguments: list[str]) -> bool | None:
    """None where the program has no rule here, or there is nothing to judge."""
    form = _OPERANDS.get(program)
    return bool(_compiled(form).fullmatch(" ".join(arguments))) if form and arguments else None
