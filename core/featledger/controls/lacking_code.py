"""The kinds of code that lack an item's feature. Each has today's tests, ledger and notes."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from featledger.controls.named_code import Function, How
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.own_functions import Emptied, emptied, named_functions, without
from featledger.controls.own_request import own_request
from featledger.controls.own_work import OwnWork, own_work
from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.git.objects import Blobs, read_tree
from featledger.git.trees import Tree
from featledger.model.errors import FeatledgerError
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, plural
from featledger.testsuites.check_files import Files, check_files, overlay
from featledger.testsuites.file_kinds import holds_cases, is_test_file
from featledger.testsuites.folder import NoSuchFolder
from featledger.testsuites.forcing import may_force

_LABEL = "without its feature"
# A test runner does not start without these, whatever its tests need.
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|[jt]sconfig[\w.]*\.json|(?:vite|babel)\.config\.\w+|\.babelrc|go\.(?:mod|sum|work)"
    r"|Cargo\.toml|pyproject\.toml|requirements[\w-]*\.txt|Gemfile|[\w-]+[.-]lock(?:\.json|\.yaml)?)$"
)


class Kind(Enum):
    BEFORE = auto()  # the code before the item's own work
    EMPTIED = auto()  # today's, with the item's own functions emptied
    BROKEN = auto()  # today's, behind a proxy that breaks the item's own request
    BLANK = auto()  # today's with its files emptied, for work that changed no function
    BARE = auto()  # none of the project's code


class Lacking(NamedTuple):
    kind: Kind
    code: OtherCode
    words: str  # to follow "fails" or "passes"
    absent: frozenset[str] = frozenset()  # the files of today's code that it does not have


class LackingCode:
    """Builds that code for the trials of one tree. A kind is None where the item has none of it."""

    def __init__(self, scratch: Scratch, names: frozenset[str]) -> None:
        self._scratch, self._project, self._names = scratch, scratch.project, names
        self._works: dict[str, OwnWork] = {}
        self._read: Callable[[str], bytes | None] = cache(self._read_today)

    def before(self, trial: Trial) -> Lacking | None:
        return self._at(trial, self.work(trial))

    def at(self, trial: Trial, commit: str) -> Lacking | None:
        """The code of a commit that is known to be from before the item's work, such as a branch's base."""
        return self._at(trial, OwnWork(before=commit))

    def emptied(self, trial: Trial) -> Lacking | None:
        work = self.work(trial)
        if not work.changed and (named := self.without_named(trial)):
            return named
        return self._emptied(emptied(self._project, _bound(trial), work), "its functions")

    def named(self, trial: Trial) -> dict[Function, How]:
        """The functions that the item names, and no other item has a better right to."""
        return named_functions(self._project, trial.entry, self._tests(trial))

    def without_named(self, trial: Trial, least: How = How.SPELLED) -> Lacking | None:
        found = {function: how for function, how in self.named(trial).items() if how >= least}
        names = dict.fromkeys(each.name or each.file for each in sorted(found, key=lambda each: -found[each]))
        return self._emptied(without(self._project, found), name_some(list(names), 2))

    def _emptied(self, files: Emptied, what: str) -> Lacking | None:
        code = self._today._replace(files=files)
        return Lacking(Kind.EMPTIED, code, f"with {what} emptied") if files else None

    def broken(self, trial: Trial, check: Check) -> Lacking | None:
        """It runs the check once, to see its requests. Raises FeatledgerError if that run does not pass."""
        if not self._scratch.is_served(check):
            return None
        code = self._today._replace(proxied=True)
        requests = self._scratch.requests_of(check, code._replace(label="with its requests recorded"))
        if requests is None:
            raise FeatledgerError("The check does not pass in a checkout.")
        breakage = own_request(trial.entry.item, requests)
        return breakage and Lacking(
            Kind.BROKEN, code._replace(breakage=breakage), f"when {breakage.route} is broken"
        )

    def blank(self, trial: Trial) -> Lacking:
        kept = self._needed_by_tests(trial)
        files = tuple((name, kept.get(name, b"")) for name in self._product)
        return Lacking(Kind.BLANK, self._today._replace(files=files), "with the project's files emptied")

    def bare(self, trial: Trial) -> Lacking:
        files = tuple(self._needed_by_tests(trial).items())
        code = OtherCode("", uncommitted=self._all_but_product, files=files, label=_LABEL)
        return Lacking(Kind.BARE, code, "with none of the project's code")

    def may_force(self, trial: Trial) -> bool:
        return may_force(self._tests(trial))

    def _at(self, trial: Trial, work: OwnWork) -> Lacking | None:
        if work.before:
            with suppress(FeatledgerError, NoSuchFolder), Blobs(self._project.root) as blobs:
                return self._before(trial, work, Tree(blobs, read_tree(self._project.root, work.before)))
        return None

    def _before(self, trial: Trial, work: OwnWork, then: Tree) -> Lacking:
        def read(name: str) -> bytes | None:
            return then.read(name) if then.real_name(name) else None

        differing = {name for name, _ in then.files.items() ^ self._head.items()}.union(
            self._today.uncommitted
        )
        todays = {name for name in differing if is_test_file(name) or self._project.is_record(name)}
        own = check_files(trial.check.command, self._folder(trial), then.files, read)
        parts = tuple(each for each in overlay(self._tests(trial), own, read) if each[0] not in todays)
        code = OtherCode(work.before, uncommitted=tuple(sorted(todays)), files=parts, label=_LABEL)
        absent = frozenset(name for name in self._product if name not in then.files)
        return Lacking(Kind.BEFORE, code, f"without {_named(work)}", absent)

    def _needed_by_tests(self, trial: Trial) -> Files:
        """What a check's tests need of the product's files in order to start, unless it is their subject."""
        with suppress(NoSuchFolder):
            tests = self._tests(trial)
            needed = {name: data for name, data in sorted(tests.items()) if not is_test_file(name)}
            cases = [data for name, data in tests.items() if holds_cases(name)]
            for name in self._manifests if cases else ():
                base = name.rpartition("/")[2].encode(errors="surrogateescape")
                if not any(base in data for data in cases):
                    needed[name] = self._read(name) or b""
            return needed
        return {}

    def work(self, trial: Trial) -> OwnWork:
        if trial.entry.key not in self._works:
            self._works[trial.entry.key] = own_work(self._project, _bound(trial))
        return self._works[trial.entry.key]

    def _tests(self, trial: Trial) -> Files:
        return check_files(trial.check.command, self._folder(trial), self._names, self._read)

    def _folder(self, trial: Trial) -> str:
        root = self._project.root
        folder = trial.check.folder(self._project, root)
        return "/".join(folder.relative_to(root).parts) if folder.is_relative_to(root) else ""

    def _read_today(self, name: str) -> bytes | None:
        with suppress(OSError):
            return (self._project.root / name).read_bytes()
        return None

    @cached_property
    def _today(self) -> OtherCode:
        code = self._scratch.todays_code()
        return code._replace(uncommitted=(*code.uncommitted, self._project.name), label=_LABEL)

    @cached_property
    def _head(self) -> dict[str, tuple[str, str]]:
        return read_tree(self._project.root, self._today.commit) if self._today.commit else {}

    @cached_property
    def _product(self) -> list[str]:
        return sorted(name for name in self._names if not is_test_file(name))

    @cached_property
    def _manifests(self) -> list[str]:
        return list(filter(_MANIFEST.search, self._product))

    @cached_property
    def _all_but_product(self) -> tuple[str, ...]:
        records = filter(self._project.is_record, (*self._head, *self._today.uncommitted))
        return tuple(sorted(self._names.difference(self._product).union(records)))


def _bound(trial: Trial) -> Entry:
    """The entry with the command on trial, which may not be bound yet."""
    return replace(trial.entry, item=replace(trial.entry.item, command=trial.check.command))


def _named(work: OwnWork) -> str:
    if not work.commits:
        return f"its work since {work.before[:7]}"
    first, *later = work.commits
    return first[:7] + f" and {plural(len(later), 'later commit')}" * bool(later)
