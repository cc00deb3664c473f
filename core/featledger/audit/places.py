"""The line of a test file that a finding points to."""

from collections.abc import Iterator

from featledger.testsuites.check_files import Files, Read
from featledger.testsuites.file_kinds import holds_cases, is_test_file
from featledger.testsuites.targets import targets_of
from featledger.testsuites.versions import read_tests

Place = tuple[str, int | None]  # a path from the root, and a line from 1
_LEDGER: Place = ("", None)


def place_of_change(command: str, old: Files, new: Files, read: Read) -> Place:
    """The first changed line: of a test that the command names, else of its harness or other tests."""
    changed = [name for name in sorted(new) if new[name] != old.get(name)]
    for name, path, text, line in _named_tests(command, changed, read):
        before = read_tests(name, old.get(name, b"")).tests.get(path)
        if before and before.text != text:
            return name, _find(read(name), _first_new_line(before.text, text), line)
    for name in sorted(changed, key=lambda name: name not in old):
        then, now = (each.get(name, b"").decode(errors="replace") for each in (old, new))
        if not is_test_file(name):  # it stands here with its test part alone
            return name, _find(read(name), _first_new_line(then, now), 1)
        pairs = zip([*then.splitlines(), None], now.splitlines(), strict=False)
        differing = (number for number, (was, line) in enumerate(pairs, 1) if was != line)
        return name, next(differing, len(now.splitlines()) or 1)
    return _LEDGER


def place_of_test(command: str, files: Files, read: Read) -> Place:
    """The first test that the command names, else its first test file or script."""
    for name, _, _, line in _named_tests(command, sorted(files), read):
        return name, line
    named = [name for name in sorted(files) if holds_cases(name) or name.rpartition("/")[2] in command]
    return (named[0], 1) if named else _LEDGER


def _named_tests(
    command: str, names: list[str], read: Read
) -> Iterator[tuple[str, tuple[str, ...], str, int]]:
    """The file, path, text and first line of each. A command that names no test runs them all."""
    targets = targets_of(command)
    for name in filter(holds_cases, names):
        data, line = read(name), 1
        for path, test in read_tests(name, data or b"").tests.items():
            line = _find(data, test.text.partition("\n")[0], line)
            if not targets or any(target.selects(name, path) for target in targets):
                yield name, path, test.text, line


def _first_new_line(old: str, new: str) -> str:
    had = set(old.splitlines())
    return next((line for line in new.splitlines() if line not in had), "")


def _find(data: bytes | None, text: str, start: int) -> int:
    """The first line from `start` on that holds the text; `start` if none does."""
    lines = (data or b"").decode("utf-8-sig", errors="replace").split("\n")[start - 1 :]
    wanted = text.strip().rstrip(",")
    return next((number for number, line in enumerate(lines, start) if wanted in line), start)
