"""The files that judge a check: the tests that its command runs, and their harness.

`file_kinds.py` says which files can be such. This reads any tree through a list of names and a function,
and runs nothing.
"""

import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from featledger.model.hashing import sha256
from featledger.model.items import digest
from featledger.shell.launchers import programs
from featledger.shell.script import Command, parse
from featledger.source.paths import folders_above, is_within, resolve
from featledger.source.trees import language_of
from featledger.testsuites import doctests, rust_tests
from featledger.testsuites.compiled import sources_of
from featledger.testsuites.file_kinds import (
    CHECK_WORD,
    EXPECTED,
    IN_TEST_FOLDER,
    LOADED,
    SOURCE_SUFFIX,
    holds_cases,
    is_loaded,
    is_test_file,
    serves_tests,
)
from featledger.testsuites.runner import all_runners, call_of
from featledger.testsuites.shared_files import (
    MAKEFILES,
    SHARED_NAMES,
    decode,
    is_shared,
    make_entries,
    package_scripts,
    part_of,
    with_part,
)

Read = Callable[[str], bytes | None]  # a file's content by its path from the root; None if there is none
Files = dict[str, bytes]  # by path. A file that is also product stands here with its test part alone

LARGEST_FILE = 10_000_000

_SETTINGS = {
    "python": r"pyproject\.toml|setup\.cfg|tox\.ini",
    "javascript": r"package\.json|vite\.config\.\w+",
}
_CHECK_ENTRY = re.compile(
    rf"(?i)test|spec\b|(?:\b|_|type){CHECK_WORD}(?:\b|_)|\b(?:ci|lint|cov|coverage|unit)\b"
)
_RUNS_A_SUITE = re.compile(
    r"tests?|rspec|phpunit|pest|tox|nox|ctest|bats|behave|cucumber|cypress|ava|tap|nextest"
)
# To these, a test file is the subject and not the judge.
_READERS = {"cd", "grep", "rg", "test", "[", "[[", "ls", "wc", "echo", "printf"}
_READERS |= {"ruff", "eslint", "mypy", "git"}
_NO_TARGET = ("-c", "--config", "--ignore", "--deselect", "--require", "--import", "-p", "--cov", "--rootdir")
_CHOOSES_FOLDER = ("-C", "--prefix", "--cwd", "--dir", "--directory", "--root")
_PACKAGE_TOOLS = ("npm", "pnpm", "yarn", "bun", "turbo", "run-s", "run-p", "npm-run-all")
_DEEPEST = 6


def check_files(command: str, folder: str, names: Collection[str], read: Read) -> Files:
    """The files that judge a command which runs in `folder` ("" is the root), in the tree of `names`."""
    search = _Search(names, read)
    search.follow(command, folder, _DEEPEST)
    return search.finish()


def read_file(root: Path, name: str) -> bytes | None:
    """A file of the working tree. None for one that is missing, huge or unreadable."""
    path = root / name
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= LARGEST_FILE:
            return path.read_bytes()
    return None


def files_digest(files: Mapping[str, bytes]) -> str:
    return digest(*(f"{name}:{sha256(files[name]).hexdigest()}" for name in sorted(files)))


def overlay(
    tests: Mapping[str, bytes], own: Mapping[str, bytes], read: Read
) -> tuple[tuple[str, bytes | None], ...]:
    """What to write, or to delete (None), so that a tree has `tests` in place of its `own`.

    Both are what `check_files` gave, and `read` reads that tree. A shared file keeps its product part.
    """
    writes: list[tuple[str, bytes | None]] = []
    for name in sorted(tests.keys() | own.keys()):
        if tests.get(name) == own.get(name):
            continue
        are_doctests = doctests.is_part(tests.get(name) or own.get(name, b""))
        whole = read(name) if are_doctests or is_shared(name) else None
        if whole is None:
            writes.append((name, tests.get(name)))
        elif are_doctests:
            writes.append((name, doctests.with_part(whole, tests.get(name, b""))))
        else:
            writes.append((name, with_part(name, whole, own.get(name, b""), tests.get(name, b""))))
    return tuple(writes)


def _language(name: str) -> str:
    language = language_of(name) or ""
    return "javascript" if language in ("typescript", "tsx") else language if language != "ruby" else ""


def stem_of(name: str) -> str:
    """The word by which another file would ask for this one."""
    folder, base = posixpath.split(name)
    stem = posixpath.splitext(base)[0]
    return posixpath.basename(folder) if stem in ("index", "__init__", "mod") else stem


@lru_cache(maxsize=2048)
def words_in(data: bytes) -> frozenset[str]:
    text = data.decode(errors="replace")
    dotted = set(re.findall(r"[\w-]++(?:\.[\w-]++)+", text))
    return frozenset((*re.findall(r"[\w-]+", text), *dotted, *(each.rpartition(".")[0] for each in dotted)))


class _Search:
    def __init__(self, names: Collection[str], read: Read) -> None:
        self._names, self._read = names, read
        self._tests = [name for name in names if is_test_file(name)]
        self._found: set[str] = set()
        self._entries: dict[str, set[str]] = {}  # the scripts or targets in use, by shared file
        self._with_doctests: set[str] = set()  # product files, of which only the doctests judge
        self._runs: set[tuple[str, str]] = set()  # the language and the folder of each runner

    def follow(self, text: str, folder: str, depth: int) -> None:
        started = set()
        for command in programs(parse(text)) if depth else ():
            started.add(command.words[0])
            if command.words[0] in _READERS and command.words[0] not in ("test", "["):
                continue
            words = [
                part for word in command.words for part in (word.split("=", 1) if word[:1] == "-" else [word])
            ]
            here = resolve(folder, "" if "$" in command.folder else command.folder)
            here = next((resolve(here, to) for flag, to in pairwise(words) if flag in _CHOOSES_FOLDER), here)
            if words[0] == "make":
                self._follow_make(words[1:], here, depth)
            elif not self._follow_scripts(words, here, depth) and words[0] not in _READERS:
                self._follow_program(command, words, here, depth)
                for name in doctests.run_by(words, here, self._names, self._read):
                    is_product = name.endswith(".py") and not is_test_file(name)
                    (self._with_doctests if is_product else self._found).add(name)
        # A script's own path is lost in `programs`, and so are redirections.
        paths = re.findall(r"(?:^|[;&|(<\n]|\b(?:then|do|if|exec|env|\d+s?|\w+=\S*) )\s*([\w./-]+)", text)
        paths += [word for word in re.findall(r"[\w./-]+", text) if posixpath.basename(word) in started]
        for word in paths:
            for here in {folder, *(resolve(folder, to) for to in re.findall(r"\bcd +([\w./-]+)", text))}:
                if depth and (name := resolve(here, word)) in self._names and is_test_file(name):
                    self._take(name, here, depth)

    def _take(self, name: str, folder: str, depth: int) -> None:
        if name in self._found:
            return
        self._found.add(name)
        data = self._read(name) or b""
        if name.endswith((".sh", ".bash")) or re.match(rb"#!.*\b(?:ba|z|da)?sh\b", data):
            self.follow(decode(data), folder, depth - 1)

    def _follow_scripts(self, words: Sequence[str], folder: str, depth: int) -> bool:
        """Follows a call of package.json's scripts. `programs` has dropped a leading pnpm or yarn."""
        is_tool = words[0] in _PACKAGE_TOOLS
        if words[0] in all_runners() and tuple(words[:2]) != ("bun", "run"):
            return False
        packages = [
            path
            for up in folders_above(f"{folder}/x")
            if (path := resolve(up, "package.json")) in self._names
        ]
        packages = packages[:1]
        if re.search(r"\bturbo\b|\bworkspaces?\b|--filter| -[wrF]\b", " ".join(words)):
            packages = [name for name in self._names if posixpath.basename(name) == "package.json"]
            is_tool = True
        followed = False
        for package in packages:
            scripts = package_scripts(self._read(package) or b"")
            for at, word in enumerate(words if is_tool else words[:1]):
                name = "test" if word == "t" else word
                if name not in scripts or (
                    not is_tool and words[1:2] and words[1] in ("-f", "-e", "-d", "-s")
                ):
                    continue
                rest = shlex.join(each for each in words[at + 1 :] if each != "--")
                for each, more in ((f"pre{name}", ""), (name, rest), (f"post{name}", "")):
                    line = f"{scripts.get(each, '')} {more}"
                    self._follow_entry(package, each, line, posixpath.dirname(package), depth)
                followed = True
        return followed

    def _follow_make(self, words: Sequence[str], folder: str, depth: int) -> None:
        makefile = next((path for name in MAKEFILES if (path := resolve(folder, name)) in self._names), None)
        if makefile is None:
            return
        entries = make_entries(decode(self._read(makefile) or b""))
        values = {"MAKE": "make"} | {
            names[0]: block.partition("=")[2].strip()
            for names, block in entries
            if re.match(r"[^:]*:*=", block)
        }
        rules = [(names, block) for names, block in entries if names[0] not in values]
        self._entries.setdefault(makefile, set()).update((".IGNORE", "MAKEFLAGS"))
        known = {name for names, _ in rules for name in names}
        goals = [word for word in words if word in known] or [n[0] for n, _ in rules if n[0][0] != "."][:1]
        for goal in goals:
            for block in (block for names, block in rules if goal in names):
                head, *recipe = block.replace("\\\n", " ").split("\n")
                needs, _, inline = head.partition(":")[2].partition(";")
                goals += [each for each in needs.split() if each in known and each not in goals]
                text = "\n".join(line.lstrip("\t @+-") for line in (inline, *recipe))
                used = re.findall(r"\$[({](\w+)[)}]", text)
                self._entries[makefile].update(filter(_CHECK_ENTRY.search, used))
                text = re.sub(r"\$[({](\w+)[)}]", lambda found: values.get(found[1], ""), text)
                self._follow_entry(makefile, goal, text.replace("$$", "$"), folder, depth)

    def _follow_entry(self, file: str, entry: str, text: str, folder: str, depth: int) -> None:
        """An entry that only builds or starts the product is no part of the check."""
        before = len(self._found), len(self._runs)
        self.follow(text, folder, depth - 1)
        if _CHECK_ENTRY.search(entry) or before != (len(self._found), len(self._runs)):
            self._entries.setdefault(file, set()).add(entry)

    def _follow_program(self, command: Command, words: Sequence[str], folder: str, depth: int) -> None:
        call = call_of(command, aliases=True)
        languages = {"javascript"} if call and not call.runner.languages else set()
        languages |= (
            {"javascript" if "script" in each or each == "tsx" else each for each in call.runner.languages}
            if call
            else set()
        )
        self._runs.update((language, folder) for language in languages)
        is_suite = bool(call) or any(map(_RUNS_A_SUITE.fullmatch, words[:2]))
        name_flags = {flag for runner in all_runners().values() for flag in runner.name_flags}
        places, names_file = [], False
        for before, word in pairwise(["", *words]):
            if word.startswith("-") or (call and (before in name_flags or word == call.runner.subcommand)):
                continue
            is_target = before not in _NO_TARGET
            for name in self._named(word, folder, bool(call and before)):
                self._take(name, folder, depth)
                names_file |= is_target
            path = resolve(folder, word.removesuffix("..."))
            if before and is_target and any(is_within(name, path) for name in self._tests):
                places.append(path)
            elif call and before and is_target and re.search(rf"{SOURCE_SUFFIX}|::", word):
                names_file = True  # one that is yet to be written
        if "rust" in languages:
            self._take_rust(words, folder)
        elif is_suite:
            self._take_suites(places or [folder] * (not names_file), languages)
        else:
            self._found.update(
                name
                for name in self._tests
                for place in places
                if is_test_file(f"{place}/x") and is_within(name, place)
            )

    def _named(self, word: str, folder: str, by_runner: bool) -> Iterator[str]:
        """The files that a word names: by path, by a wildcard, or as a Python module."""
        word = re.sub(r"::.*|:\d+$", "", word, flags=re.DOTALL)
        word = re.sub(r"^\$(?:\(.*\)|\{?\w+\}?)/", "", word)
        path = resolve(folder, word)
        if "*" in word:
            yield from (
                n for n in self._tests if fnmatchcase(n, path) or fnmatchcase(n, path.replace("**/", ""))
            )
        elif path in self._names:
            if is_test_file(path) or (by_runner and language_of(path) not in (None, "go", "rust")):
                yield path
        elif by_runner and language_of(path) == "javascript":
            yield from sources_of(path, self._tests)
        elif re.fullmatch(r"\w+(?:\.\w+)*", word):
            parts = word.split(".")
            modules = (resolve(folder, "/".join(parts[:end]) + ".py") for end in range(len(parts), 0, -1))
            yield from [name for name in modules if name in self._names and serves_tests(name)][:1]

    def _take_suites(self, places: Iterable[str], languages: Collection[str]) -> None:
        self._found.update(
            name
            for place in places
            for name in self._tests
            if is_within(name, place)
            and (not languages or _language(name) in languages)
            and (
                holds_cases(name)
                or (
                    _language(name) != "python" and re.search(rf"(?:^|/)_*test_*s?_*/.*{SOURCE_SUFFIX}", name)
                )
            )
        )

    def _take_rust(self, words: Sequence[str], folder: str) -> None:
        names, entries = rust_tests.run_by(words, folder, self._names, self._read)
        self._found.update(names)
        for name in names:
            self._entries.setdefault(name, set()).update(entries)

    def finish(self) -> Files:
        self._add_loaded()
        parts = {name: doctests.part_of(self._read(name) or b"") for name in self._with_doctests}
        files = {name: part for name, part in parts.items() if part}
        waiting = (self._found | self._entries.keys()) - self._with_doctests
        others = {
            name: _asked_for_as(name) for name in self._tests if serves_tests(name) or name.endswith(".sh")
        }
        while waiting:
            words: set[str] = set()
            for name in waiting:
                others.pop(name, None)
                data = self._read(name)
                if data is not None and is_shared(name):
                    data = part_of(name, data, self._entries.get(name, ())) or None
                if data is not None:
                    files[name] = data
                    words |= {stem_of(name), posixpath.basename(name)}
                    if (
                        re.search(SOURCE_SUFFIX, name)
                        or is_shared(name)
                        or is_loaded(name)
                        or data[:2] == b"#!"
                    ):
                        words |= words_in(data)
            waiting = {name for name, asked in others.items() if not words.isdisjoint(asked)}
        return files

    def _add_loaded(self) -> None:
        """Adds what the runners load beside the tests: settings, and the rest of a Go package."""
        places = {(language, f"{folder}/x".lstrip("/")) for language, folder in self._runs}
        places |= {(_language(name), name) for name in self._found if serves_tests(name)}
        above = {(language, up) for language, name in places for up in folders_above(name)}
        packages = {posixpath.dirname(name) for name in self._found if name.endswith("_test.go")}
        languages = {language for language, _ in places}
        shared = {
            path for _, up in above for base in SHARED_NAMES if (path := resolve(up, base)) in self._names
        }
        for name in (*self._tests, *shared) if places else ():
            folder, _, base = name.rpartition("/")
            for language in languages:
                if (language, folder) in above and _is_setting(language, name, base):
                    self._found.add(name)
            if (folder in packages and base.endswith("_test.go")) or (
                "javascript" in languages and "__mocks__/" in name
            ):
                self._found.add(name)


def _is_setting(language: str, name: str, base: str) -> bool:
    if base == "__init__.py":
        return language == "python" and serves_tests(name)
    loaded, shared = LOADED.get(language), _SETTINGS.get(language)
    return bool((loaded and loaded.fullmatch(base)) or (shared and re.fullmatch(shared, base)))


@lru_cache(maxsize=65_536)
def _asked_for_as(name: str) -> tuple[str, ...]:
    """The words that draw a file into a check. Data is often read by its folder."""
    if is_loaded(name) or is_shared(name):
        return ()
    if re.search(SOURCE_SUFFIX, name) and "testdata/" not in name:
        return () if stem_of(name) in ("test", "tests") else (stem_of(name),)
    folders = [
        up for up in folders_above(name) if IN_TEST_FOLDER.search(f"{up}/") or EXPECTED.search(f"{up}/")
    ]
    words = [posixpath.basename(up).removesuffix("-snapshots") for up in folders]
    # These libraries name a file after its test, which never spells that name.
    if re.search(r"\.(?:approved|verified)\.", name):
        words.append(posixpath.basename(name).partition(".")[0])
    elif re.search(r"(?:^|/)snapshots/.*\.snap$", name):
        words.append("insta")
    return (stem_of(name), *(word for word in words if word not in ("test", "tests", "__tests__")))
