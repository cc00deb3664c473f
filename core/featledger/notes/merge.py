"""The three-way merge of a backlog or a journal. Both grow by whole entries, so additions never clash."""

import codecs
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple


class _Hunk(NamedTuple):
    start: int
    end: int  # of the base's lines that it replaces
    lines: list[bytes]


def merge_notes(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Our text with their changes since `base`. Where both rewrote a line, ours stays. Safe to repeat."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    old, our, their = (data.removeprefix(codecs.BOM_UTF8).splitlines(True) for data in (base, ours, theirs))
    ending = b"\r\n" if b"\r\n" in (ours or theirs) else b"\n"
    our_hunks = _hunks(old, our)
    places = _places(our_hunks, len(old))
    result = [[line] for line in our] + [[]]
    added: dict[int, list[bytes]] = {}
    for hunk in _hunks(old, their):
        near = [each for each in our_hunks if each.start <= hunk.end and hunk.start <= each.end]
        rewritten = {at for each in near if each.lines for at in range(each.start, each.end)}
        lines = [line.rstrip(b"\r\n") + ending for line in hunk.lines]
        # Their version of a line that we rewrote goes, but not what they added beside it.
        for at in sorted(rewritten & set(range(hunk.start, hunk.end))):
            _drop_version_of(old[at], lines)
        for at in range(hunk.start, hunk.end):
            if at in places:
                result[places[at]].clear()
        rest = _not_yet_in([line for each in near for line in each.lines], lines, is_new_file=not old)
        lines = [] if any(_copies(each, our) > _copies(each, old) for each in (lines, rest)) else rest
        # In the place of a line that it replaces, or else after all that we added there.
        following = (places[at] for at in range(hunk.start, len(old)) if at in places)
        added.setdefault(next(following, len(our)), []).extend(lines)
    flat = [line for at, kept in enumerate(result) for line in (*added.get(at, ()), *kept)]
    ended = [line if line.endswith((b"\n", b"\r")) else line + ending for line in flat[:-1]]
    return codecs.BOM_UTF8 * ours.startswith(codecs.BOM_UTF8) + b"".join([*ended, *flat[-1:]])


def _hunks(base: Sequence[bytes], lines: list[bytes]) -> list[_Hunk]:
    old, new = ([line.rstrip(b"\r\n") for line in each] for each in (base, lines))
    # Entries share many lines, so what is plainly one insertion must not be matched piecemeal.
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    tail *= head + tail == min(len(old), len(new))
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    return [
        _Hunk(head + start, head + end, lines[head + first : head + last])
        for kind, start, end, first, last in matcher.get_opcodes()
        if kind != "equal"
    ]


def _shared(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    """How many lines the two begin with alike."""
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _places(hunks: list[_Hunk], length: int) -> dict[int, int]:
    """Where each line of the base that is still there has gone."""
    places: dict[int, int] = {}
    done = shift = 0
    for start, end, lines in [*hunks, _Hunk(length, length, [])]:
        places |= {at: at + shift for at in range(done, start)}
        done, shift = end, shift + len(lines) - (end - start)
    return places


def _drop_version_of(line: bytes, lines: list[bytes]) -> None:
    if lines and line.strip():
        lines.remove(max(lines, key=lambda each: SequenceMatcher(None, line, each).quick_ratio()))


def _copies(part: list[bytes], lines: list[bytes]) -> int:
    """How often the lines hold this run of lines, apart from blank ones."""
    wanted, text = (
        b"".join(b"\0%s\n" % line.strip() for line in each if line.strip()) for each in (part, lines)
    )
    return text.count(wanted) if wanted else 0


def _not_yet_in(ours: list[bytes], theirs: list[bytes], is_new_file: bool) -> list[bytes]:
    """Their lines, without those at the start that we have too: an earlier merge's, or a new file's title."""
    our = [line.strip() for line in ours if line.strip()]
    written = [at for at, line in enumerate(theirs) if line.strip()]
    their = [theirs[at].strip() for at in written]
    known = 0
    for start in (at for at, line in enumerate(our) if [line] == their[:1]):
        length = _shared(our[start:], their)
        if start + length == len(our) or (is_new_file and start == 0):
            known = max(known, length)
    if not known:
        return theirs
    return theirs[written[known - 1] + 1 :]
