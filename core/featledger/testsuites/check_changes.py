"""How today's files of a check differ from an earlier version of them."""

import posixpath
import re
import sys
from collections.abc import Collection

from featledger.model.findings import Change
from featledger.source.trees import language_of
from featledger.testsuites.additions import keeps_to_itself, says_the_same, with_additions
from featledger.testsuites.check_files import Files, stem_of
from featledger.testsuites.file_kinds import holds_cases, is_loaded, is_test_file
from featledger.testsuites.shared_files import MAKEFILES, decode, is_shared

_NAMED_TEST = re.compile(r"""(?:::|-run[ =]['"^]*)(\w+)""")
_NPM_PLACEHOLDER = b"no test specified"
_LONGEST_SHOWN = 20_000  # characters of each side, since every run stores its changes


def baseline(command: str, old: Files, today: Files, names: Collection[str]) -> Files:
    """What today's files are held against: the old ones where they now lie, and new helpers and data.

    `names` are all of today's files.
    """
    if old == today:
        return today
    if _has_its_first_test(command, old, today):
        # Its harness comes with it, but a script entry may have been a check in itself.
        entries = (name for name in old if posixpath.basename(name) in ("package.json", *MAKEFILES))
        return today | {name: old[name] for name in entries if _NPM_PLACEHOLDER not in old[name]}
    added = {name: data for name, data in today.items() if name not in old}
    files = dict(old)
    for name in sorted(old.keys() - today.keys()):
        if moved := next((new for new in added if added[new] == old[name] and not is_loaded(new)), None):
            files[moved] = added.pop(moved)
            del files[name]
    helpers = [name for name in added if not (_is_tests(name) or is_loaded(name) or is_shared(name))]
    modules = (
        {stem_of(name) for name in names if language_of(name) and not is_test_file(name)} if helpers else ()
    )
    for name in helpers:
        # A module beside the tests could stand in for another, and a package's own runs unasked.
        is_pythons = name.endswith(".py") and stem_of(name) in sys.stdlib_module_names
        if not (is_pythons or (language_of(name) and stem_of(name) in modules)) and not (
            posixpath.basename(name) == "__init__.py" and added[name].strip()
        ):
            files[name] = added[name]
    return files


def grown(old: Files, today: Files) -> Files:
    """The old files with the tests that today's add. Equal to today's where nothing else changed."""
    files = dict(old)
    for name, data in today.items():
        if name not in old:
            if _is_tests(name) and keeps_to_itself(name, data):
                files[name] = data
        elif is_loaded(name):
            files[name] = data if says_the_same(name, old[name], data) else old[name]
        elif data != old[name]:
            files[name] = with_additions(name, old[name], data)
    return files


def changes(old: Files, today: Files) -> tuple[Change, ...]:
    """The files that differ. Those that only gained tests are left out, unless nothing else differs."""
    honest = grown(old, today)
    names = [name for name in sorted(old.keys() | today.keys()) if old.get(name) != today.get(name)]
    names = [name for name in names if honest.get(name) != today.get(name)] or names
    return tuple(Change(name, *_shown(old.get(name, b""), today.get(name, b""))) for name in names)


def _is_tests(name: str) -> bool:
    return holds_cases(name) or name.endswith(".rs")


def _has_its_first_test(command: str, old: Files, today: Files) -> bool:
    def has_tests(files: Files) -> bool:
        return any(
            _is_tests(name) or not (is_loaded(name) or is_shared(name) or "__init__" in name)
            for name in files
        )

    def has(files: Files, test: str) -> bool:
        return any(test.encode() in data for data in files.values())

    if has_tests(today) and not has_tests(old):
        return True
    return any(has(today, test) and not has(old, test) for test in _NAMED_TEST.findall(command))


def _shown(old: bytes, new: bytes) -> tuple[str, str]:
    if b"\0" in old or b"\0" in new:
        return f"({len(old)} bytes)", f"({len(new)} other bytes)"
    before, after = (decode(data).encode(errors="replace").decode() for data in (old, new))
    start = 0
    if max(len(before), len(after)) > _LONGEST_SHOWN:
        start = before.rfind("\n", 0, max(0, len(posixpath.commonprefix([before, after])) - 400)) + 1
    return before[start : start + _LONGEST_SHOWN], after[start : start + _LONGEST_SHOWN]
