"""What an item and the tests say of each other outright: ids, names, paths and commands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from featledger.model.id_keys import id_key, keys_in
from featledger.model.items import Item, is_about_tests
from featledger.shell.prose import is_command
from featledger.testsuites.cases import Case, File, are_whole_files
from featledger.testsuites.suite import Suite

_CALL = re.compile(
    r"((?:cd [\w./-]+ && )?\b(?:pytest|unittest|jest|vitest(?: run\b)?|playwright test|node --test|go test"
    r"|cargo test|(?:npm|pnpm|yarn) (?:run )?test))([^`\n]{0,400})"
)
_PROSE_FOLLOWS = re.compile(r" [a-z]+(?:[.:]?(?:\s|$)|[,;)])")
_SETS_UP = re.compile(r"\b(?:install|configure|set ?up|add|use|using|with|and|for|to) $", re.IGNORECASE)
_QUOTE_OPENS = re.compile(r"""[`'"](?:[\w./-]+ ){0,4}$""")
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s,;()])+""")
_PATH = re.compile(r"[\w@./-]+")
_MOST_TEXT = 20_000


class Statement(NamedTuple):
    cases: list[Case]
    why: str
    is_aside: bool = False  # only a comment says so, which may be about a small part of the item


class Hints:
    def __init__(self, suite: Suite, items: Sequence[Item]) -> None:
        self._suite = suite
        self._ids = {key for item in items if (key := id_key(item))}
        self._cases_by_id: dict[str, list[Case]] = {}
        self._files_by_id: dict[str, list[File]] = {}
        self._by_name: dict[str, list[Case]] = {}
        self._by_path: dict[str, list[File]] = {}
        for file in suite.files:
            parts = file.name.split("/")
            for start in range(len(parts)):
                self._by_path.setdefault("/".join(parts[start:]), []).append(file)
            self._learn(file)
        self._namers: dict[File, list[int]] = {}
        for item in items:
            for file in self.named_files(item):
                self._namers.setdefault(file, []).append(item.position)

    def statements(self, item: Item) -> list[Statement]:
        """The tests that are outright the item's, each lot with its reason, the plainest first."""
        # "The file still passes" is asked of many items, and does not say which of its tests are whose.
        runs = [
            cases for cases in self._named_runs(item) if is_about_tests(item) or not are_whole_files(cases)
        ]
        files = self.named_files(item) if is_about_tests(item) else []
        carrying = self._carrying_id(item)
        found = [
            Statement(self._named_tests(item), "the item names these tests"),
            *(Statement(cases, "its steps run these tests") for cases in runs),
            Statement(carrying, f"the tests mention {item.id}", not self.are_titled(item, carrying)),
            Statement([case for file in files for case in file.cases], "the item names these files"),
        ]
        return [each for each in found if each.cases]

    def are_titled(self, item: Item, cases: Iterable[Case]) -> bool:
        """Whether the item's id is in the title of one of these tests, or in its file's name."""
        titles = ("\n".join((case.file.name.rpartition("/")[2], *case.path)) for case in cases)
        return any(id_key(item) in self._ids_in(title) for title in titles)

    def namers(self, file: File) -> list[int]:
        """The positions of the items that name a file."""
        return self._namers.get(file, [])

    def _learn(self, file: File) -> None:
        in_name = self._ids_in(file.name.rpartition("/")[2])
        in_header = self._ids_in(file.header)
        marked = set()
        for case in file.cases:
            for key in self._ids_in("\n".join((*case.path, case.about, case.section))) - in_name:
                self._cases_by_id.setdefault(key, []).append(case)
                marked.add(key)
            for name in case.path:
                if re.fullmatch(r"test_\w{3,}|Test[A-Z_]\w+", name):
                    self._by_name.setdefault(name, []).append(case)
        # A header that lists several ids does not say which tests are whose.
        for key in in_name | (in_header - marked if len(in_header) == 1 else set()):
            self._files_by_id.setdefault(key, []).append(file)

    def _ids_in(self, text: str) -> set[str]:
        return keys_in(text, self._ids)

    def _carrying_id(self, item: Item) -> list[Case]:
        key = id_key(item)
        whole = [case for file in self._files_by_id.get(key, ()) for case in file.cases]
        return list(dict.fromkeys([*whole, *self._cases_by_id.get(key, ())]))

    def named_files(self, item: Item) -> list[File]:
        paths = (
            path.rstrip(".").removeprefix("./") for path in _PATH.findall(text_of(item).replace("\\", "/"))
        )
        return list(dict.fromkeys(file for path in paths for file in self._by_path.get(path, ())))

    def _named_tests(self, item: Item) -> list[Case]:
        files = self.named_files(item)
        cases: list[Case] = []
        for name in re.findall(r"\w++(?!\.py)", text_of(item)):
            found = self._by_name.get(name, [])
            is_clear = len({case.file for case in found}) == 1
            cases += [case for case in found if is_clear or case.file in files]
        return list(dict.fromkeys(cases))

    def _named_runs(self, item: Item) -> Iterator[list[Case]]:
        """What each command in its steps selects. The command itself is prose, and is never offered."""
        for text in dict.fromkeys(_calls("\n".join((item.description, *item.steps))[:_MOST_TEXT])):
            ends = [word.end() for word in _WORD.finditer(text)][:20]
            commands = (text[:end].rstrip(".:") for end in reversed(ends))
            command = next((command for command in commands if is_command(command, named=True)), "")
            if cases := self._suite.select(command):
                yield cases


def _calls(text: str) -> Iterator[str]:
    """Each call of a runner, up to the end of its line. In "Configure vitest in CI", `in` is no filter."""
    for found in _CALL.finditer(text):
        before = text[max(0, found.start() - 60) : found.start()]
        if _QUOTE_OPENS.search(before) or not _PROSE_FOLLOWS.match(found[2] or " end"):
            yield found[0]
        elif not _SETS_UP.search(before):
            yield found[1]


def text_of(item: Item) -> str:
    """What all of the item's fields say."""
    texts, values = [], list(item.fields.values())
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, list | dict):
            values += value.values() if isinstance(value, dict) else value
    return "\n".join(texts)[:_MOST_TEXT]
