"""Wordings as a text to edit by hand, and the person's own editor to do it in."""

import json
import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from featledger.curate.editor import run_editor
from featledger.model.errors import UsageError
from featledger.model.text import shorten
from featledger.model.wording import FIELDS, LIST_FIELDS, Wording

_HELP = (
    "Save and close to keep your changes. Lines that start with # are ignored.",
    'Indent a line to continue the one above. In a list, start each entry with "- ".',
)
_BETWEEN = "---"
_INDENT = "  "
_FIELD = re.compile(r"([A-Za-z]+)[ \t]*:(.*)")
_BULLET = re.compile(r"([ \t]*)[-*](?:[ \t](.*))?")
# What an editor would trim, convert or refuse. Such a value is written as ="a JSON string".
_FRAGILE = re.compile(
    '[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ud800-\udfff]|[^\\S\n]\n|\\A\\s|\\s\\Z|\\A="'
)


def to_text(wordings: Sequence[Wording], hints: Iterable[str] = ()) -> str:
    remarks = "".join(f"# {line}\n" for hint in (*hints, *_HELP) for line in hint.splitlines())
    return remarks + "\n" + f"\n{_BETWEEN}\n\n".join(map(_block, wordings))


def _block(wording: Wording) -> str:
    lines = []
    for name in FIELDS:
        value = getattr(wording, name)
        if name in LIST_FIELDS:
            lines += [f"{name}:", *(f"- {_written(part)}" for part in value)]
        else:
            lines.append(f"{name}: {_written(value)}" if value else f"{name}:")
    return "\n".join(lines) + "\n"


def _written(value: str) -> str:
    if not value or _FRAGILE.search(value):
        return "=" + json.dumps(value)
    return re.sub(r"\n(?!\n)", "\n" + _INDENT, value)


def from_text(text: str) -> list[Wording]:
    blocks: list[dict[str, list[list[str]]]] = [{}]  # each field's values, each as its lines
    name, margin = "", None  # the field being read, and the indent of its bullets
    for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        values, line = blocks[-1].get(name, []), line.rstrip()
        field, bullet = _FIELD.fullmatch(line), _BULLET.fullmatch(line)
        if line.startswith("#") or not (line or values):
            continue
        if line == _BETWEEN:
            blocks.append({})
            name = ""
        elif field and field[1].lower() in FIELDS:
            name, margin = field[1].lower(), None
            if name in blocks[-1]:
                raise UsageError(f"Line {number} gives the {name} again. Put {_BETWEEN} between two items.")
            parts = field[2].split(",") if name in ("dependencies", "scope") else [field[2]]
            blocks[-1][name] = [[part] for part in parts]
        elif bullet and name in LIST_FIELDS and (margin is None or len(bullet[1]) <= len(margin)):
            margin = bullet[1]
            values.append([bullet[2] or ""])
        elif values and not line[:1].strip():
            indent = (margin or "") + _INDENT
            values[-1].append(line.removeprefix(indent) if line.startswith(indent) else line.lstrip())
        else:
            raise UsageError(
                f'Line {number}, "{shorten(line, 40)}", is not one of the fields ({", ".join(FIELDS)}). '
                "Indent it if it continues the line above."
            )
    return [_wording(block) for block in blocks if block]


def _wording(block: dict[str, list[list[str]]]) -> Wording:
    fields: dict[str, Any] = {}
    for name, values in block.items():
        texts = tuple(_read(text) for lines in values if (text := "\n".join(lines).strip()))
        fields[name] = texts if name in LIST_FIELDS else "".join(texts)
    return Wording(**fields)


def _read(text: str) -> str:
    if text.startswith('="'):
        with suppress(ValueError):
            return str(json.loads(text[1:]))
    return text


def keep_draft(text: str) -> Path:
    """Writes text that could not be saved to a file that outlives this process."""
    handle, name = tempfile.mkstemp(prefix="featledger-", suffix=".txt")
    with open(handle, "w", encoding="utf-8", errors="replace") as file:
        file.write(text)
    return Path(name)


def edit_in_editor(text: str) -> str | None:
    """Lets the person edit the text in their editor. None if it fails, which is how they back out."""
    path = keep_draft(text)
    failed = run_editor(str(path))
    try:
        edited = None if failed else path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise UsageError(
            f"The editor did not save UTF-8, so nothing was changed. Your draft is in {path}"
        ) from error
    path.unlink(missing_ok=True)
    return edited
