"""Codex's `apply_patch` format: which files a patch touches, and the text that it leaves."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

_HEADER = re.compile(r"\*\*\* (Add|Delete|Update) File: (.+)")
_MOVE = "*** Move to: "

# Models type plain punctuation where the file has typographic, and the edit tools forgive that.
PLAIN_PUNCTUATION = {
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " "),
}
# Codex takes the first place that fits, at the strictest of these that fits anywhere.
_LOOSENINGS: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(PLAIN_PUNCTUATION),
)


@dataclass
class _Chunk:
    after: str = ""  # the line named behind "@@"
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    at_end: bool = False


@dataclass
class FilePatch:
    action: str  # Add, Delete or Update
    path: str
    move_to: str | None = None
    chunks: list[_Chunk] = field(default_factory=lambda: [_Chunk()])

    def applied_to(self, text: str) -> str | None:
        """The text with the patch applied, or None where it does not fit and Codex will refuse it."""
        lines = text.removesuffix("\n").split("\n") if self.action == "Update" else []
        result: list[str] = []
        appended: list[str] = []
        copied = start = 0
        for chunk in self.chunks:
            if chunk.after:
                if (anchor := _seek(lines, [chunk.after], start)) is None:
                    return None
                start = anchor + 1
            old, new = chunk.old, chunk.new
            if not old:
                appended += new
                continue
            found = _seek(lines, old, max(start, len(lines) - len(old)) if chunk.at_end else start)
            if found is None and old[-1] == "":  # it stood for the file's last line break
                old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
                found = _seek(lines, old, start)
            if found is None:
                return None
            result += [*lines[copied:found], *new]
            copied = start = found + len(old)
        return "\n".join([*result, *lines[copied:], *appended, ""])


def read_patch(text: str) -> list[FilePatch]:
    """Parses a Codex patch. The text may be a whole shell command that holds it."""
    files: list[FilePatch] = []
    for line in text.replace("\r\n", "\n").partition("*** Begin Patch")[2].split("\n"):
        if line.strip() == "*** End Patch" or line.startswith("*** End Patch"):
            break
        if header := _HEADER.fullmatch(line.strip()):
            files.append(FilePatch(header[1], header[2]))
        elif files:
            _read_line(files[-1], line)
    return files


def _read_line(file: FilePatch, line: str) -> None:
    chunk = file.chunks[-1]
    if line.startswith(_MOVE):
        file.move_to = line.removeprefix(_MOVE).strip()
    elif line.startswith("@@"):
        file.chunks.append(_Chunk(after=line[3:]))
    elif line.rstrip() == "*** End of File":
        chunk.at_end = True
    else:
        if not line.startswith("+"):
            chunk.old.append(line[1:])
        if not line.startswith("-"):
            chunk.new.append(line[1:])


def _seek(lines: Sequence[str], wanted: Sequence[str], start: int) -> int | None:
    for loosen in _LOOSENINGS:
        have, want = list(map(loosen, lines)), list(map(loosen, wanted))
        for at in range(start, len(have) - len(want) + 1):
            if have[at : at + len(want)] == want:
                return at
    return None
