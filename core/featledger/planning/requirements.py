"""A requirements text: reading it, dividing it into parts, and finding the parts that no item covers."""

import codecs
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from featledger.curate.similarity import Index, Rarity
from featledger.model.errors import UsageError
from featledger.model.plans import Part
from featledger.model.text import one_line, printable
from featledger.model.wording import Wording
from featledger.model.words import words_of

_MOST_BYTES = 400 * 1024  # about what a model can read and still answer at length
_COVERED = 0.4  # the share of a part's words, weighted by rarity, that one item must have
_SAYS_NOTHING = frozenset(words_of("user able must shall should want"))
_BLOCK = re.compile(
    r"""^[ ]*(?P<fence>```|~~~)(?s:.*?)(?:^[ ]*(?P=fence).*|\Z)
    | ^[ ]*<!--(?s:.*?)(?:-->|\Z)
    | ^.+\n[ ]*(?:={3,}|-{3,}|\|[-:|\ ]+)$  # an underlined heading, or a table's head
    | ^(?P<level>\#{1,6})[ ]+(?P<heading>.+)
    | ^[ ]*(?P<row>\|.+)
    | ^[ >]*(?:(?:[-*+•]|\d{1,3}[.)])[ ]+(?:\[.\][ ]+)?)?
      (?P<prose>\S.*(?:\n(?![ ]*(?:[-*+•][ ]|\d{1,3}[.)][ ]|[\#|]|```|~~~|$)).+)*)""",
    re.MULTILINE | re.VERBOSE,
)
_SENTENCE = re.compile(r"\S.*?(?:(?<!e\.g)(?<!i\.e)(?<!\d)[.!?](?=\s+[^a-z\s])|[.!?](?=\n)|。|\Z)", re.DOTALL)
_NEXT_HEADING = re.compile(r"\s*(?:(#{1,6}) |\Z)")


class Requirements(NamedTuple):
    marked: str  # the whole text, with each part's number before it
    parts: list[Part]


def read_requirements(path: Path) -> Requirements:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Could not read {path}: {error.strerror}.") from error
    if len(data) > _MOST_BYTES:
        raise UsageError(
            f"{path} is over {_MOST_BYTES // 1024} KB, which is more than a planner can read. "
            "Divide it, and plan one file after another: each adds to the ledger."
        )
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. Save it as plain text or Markdown, in UTF-8.")
    requirements = divide(printable("\n".join(map(str.rstrip, text.splitlines()))))
    if not requirements.parts:
        raise UsageError(f"{path} holds no requirements. Write in it what the product should do.")
    return requirements


def divide(text: str) -> Requirements:
    parts: list[Part] = []
    marked, done, line = [], 0, 1
    for start, words in _parts(text):
        if re.search(r"\w", words):
            line += text.count("\n", done, start)
            parts.append(Part(len(parts) + 1, line, one_line(words)))
            marked.append(f"{text[done:start]}[{len(parts)}] ")
            done = start
    return Requirements("".join(marked) + text[done:], parts)


def _parts(text: str) -> Iterator[tuple[int, str]]:
    """Where each part starts, and its words. What only introduces or illustrates others is no part."""
    for block in _BLOCK.finditer(text):
        if block["heading"]:
            following = _NEXT_HEADING.match(text, block.end())
            if following and len(following[1] or "") <= len(block["level"]):
                yield block.start("heading"), block["heading"]
        elif block["row"]:
            yield block.start("row"), block["row"]
        elif block["prose"]:
            for sentence in _SENTENCE.finditer(block["prose"]):
                if not (sentence[0].endswith(":") and len(sentence[0].split()) < 6):
                    yield block.start("prose") + sentence.start(), sentence[0]


def uncovered(parts: Sequence[Part], named: Collection[int], items: Sequence[Wording]) -> list[Part]:
    """The parts that are not `named` by the planner, and whose words none of `items` shares."""
    words = {part: words_of(part.text) - _SAYS_NOTHING for part in parts}
    rarity = Rarity(words.values())
    texts = (" ".join((item.title, item.description, *item.steps)) for item in items)
    index = Index({place: dict.fromkeys(words_of(text), 1.0) for place, text in enumerate(texts)})

    def is_worded(part: Part) -> bool:
        weights = {word: rarity(word) for word in words[part]}
        return any(shared >= _COVERED * sum(weights.values()) for shared in index.likeness(weights).values())

    return [part for part in parts if part.number not in named and not is_worded(part)]
