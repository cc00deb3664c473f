"""The tests pass: each test's name, read as a behaviour."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from featledger.extract.codebase import Codebase
from featledger.extract.english import split_words
from featledger.extract.finds import Find
from featledger.testsuites.cases import HOLE, Case
from featledger.testsuites.suite import Suite

_RUBY_FILE = re.compile(r"_(?:test|spec)\.rb$")
_RUBY_TEST = re.compile(
    r"""^[ \t]*(?:(?:test|it|scenario|specify)[ (]+(["'])(?P<title>.+)\1|def (?P<name>test_\w+))""",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Behaviour(Find):
    name: str  # as the source has it
    text: str  # in words
    case: Case | None  # None where we cannot build its command


def behaviours(codebase: Codebase, suite: Suite) -> Iterator[Behaviour]:
    own = set(codebase.names)
    for file in suite.files:
        if file.name not in own:
            continue
        text, start, line = codebase.text(file.name), 0, 1
        for case in file.cases:
            # Cases come in the file's order, except inherited ones.
            if (found := text.find(case.body, start)) < 0:
                start, line, found = 0, 1, max(text.find(case.body), 0)
            line, start = line + text.count("\n", start, found), found
            yield Behaviour(file=file.name, line=line, name=case.name, text=_in_words(case.name), case=case)
    for name in filter(_RUBY_FILE.search, codebase.names):
        for line, text in enumerate(codebase.text(name).split("\n"), 1):
            if test := _RUBY_TEST.match(text):
                title = test["title"] or test["name"]
                yield Behaviour(file=name, line=line, name=title, text=_in_words(title), case=None)


def _in_words(name: str) -> str:
    if " " in name:
        return name.replace(HOLE, "").strip()
    words = split_words(name)
    return " ".join(words[1:] if words[:1] == ["test"] else words)
