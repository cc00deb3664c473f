"""Taking our lines back out of a text that others have written to since."""

import codecs
from difflib import SequenceMatcher

from featledger.model.text import shorten


def revert_lines(before: bytes, after: bytes, now: bytes, name: str, clashes: list[str]) -> bytes:
    was, ours, lines = (_lines(data) for data in (before, after, now))
    kept, places = _places(ours, was), _places(ours, lines)
    result = [[line] for line in lines] + [[]]
    done = restored = 0
    for at, origin in [*kept.items(), (len(ours), len(was))]:
        for index in range(done, at):
            if index in places:
                result[places[index]].pop()
            elif text := ours[index].decode(errors="replace").strip():
                clashes.append(f"the line “{shorten(text, 50)}” of {name} has changed")
        if restored < origin:
            # Where our line was, or else after the nearest one above that is still there.
            above = next((places[index] + 1 for index in range(done - 1, -1, -1) if index in places), 0)
            spot = result[places.get(done, above) if done < at else above]
            spot[:0] = was[restored:origin]
        done, restored = at + 1, origin + 1
    flat = [line for group in result for line in group]
    ending = b"\r\n" if b"\r\n" in now else b"\n"
    ended = [line if line.endswith((b"\n", b"\r")) else line + ending for line in flat[:-1]]
    return codecs.BOM_UTF8 * now.startswith(codecs.BOM_UTF8) + b"".join([*ended, *flat[-1:]])


def _lines(data: bytes) -> list[bytes]:
    return data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)


def _places(old: list[bytes], new: list[bytes]) -> dict[int, int]:
    """For each line that both have, in order: its index in `new`, by its index in `old`."""
    old, new = ([line.rstrip(b"\r\n") for line in lines] for lines in (old, new))
    # These files grow at the end, so of two equal lines the first is the old one.
    differing = (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    same = next(differing, min(len(old), len(new)))
    blocks = SequenceMatcher(None, old[same:], new[same:]).get_matching_blocks()
    return {index: index for index in range(same)} | {
        same + a + offset: same + b + offset for a, b, size in blocks for offset in range(size)
    }
