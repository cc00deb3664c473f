"""The tests that a runner was asked for by name, and whether each of them passed."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from featledger.testsuites.arguments import CannotTell, matcher
from featledger.testsuites.results import Status, TestResult

_FILE_ARGUMENT = re.compile(
    r"(?:[^-*?:][^*?:]*)?(?:\btest_[^/*?:]*\.py|_test\.py|[._-](?:test|spec)\.[cm]?[jt]sx?)"
)
# With one of these, a file that is named may rightly give no test.
_LEAVES_OUT = re.compile(
    r"-[mf]$|--(?:lf|project|file|require|import|config|setup|test-only)"
    r"|--.*(?:ignore|exclude|deselect|shard|invert|changed|related|grep|skip|tags)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]|\((?:\?:)?|.", re.DOTALL)
_MOST_ALTERNATIVES = 500


class Name(NamedTuple):
    """A test, or a group of tests, as the arguments spell it."""

    text: str
    picks: Callable[[TestResult], object]
    # Whether it is a test's whole name, and not only a part. Then no other test can stand in for that one.
    spells: Callable[[TestResult], object] = lambda _: False

    def shortfall(self, tests: Sequence[TestResult]) -> str | None:
        """What became of it, unless it passed."""
        picked = list(filter(self.picks, tests))
        picked = list(filter(self.spells, picked)) or picked
        if any(test.status is Status.PASSED for test in picked):
            return None
        return "was skipped" if picked else "did not run"


def option_values(arguments: Sequence[str], flags: Sequence[str]) -> list[str]:
    apart = [value for flag, value in pairwise(arguments) if flag in flags]
    return apart + [
        word.partition("=")[2] for word in arguments if "=" in word and word.split("=")[0] in flags
    ]


def names_in_pattern(pattern: str, titles: Callable[[TestResult], Sequence[str]]) -> Iterator[Name]:
    """A name for each alternative of a regular expression. `titles` gives a test's own title first."""
    for alternative in alternatives(pattern):
        try:
            search, whole = matcher(alternative, re.I), matcher(f"^(?:{alternative})$", re.I)
        except CannotTell:
            continue
        yield _name(alternative, search, whole, titles)


def _name(
    text: str,
    search: Callable[[str], object],
    whole: Callable[[str], object],
    titles: Callable[[TestResult], Sequence[str]],
) -> Name:
    return Name(text, lambda test: any(map(search, titles(test))), lambda test: whole(titles(test)[0]))


def alternatives(pattern: str) -> list[str]:
    """Spells out `^(a|b)$` as `^a$` and `^b$`. A pattern that is more than a list of names stays whole."""
    if re.search(r"\(\?[^:]|\\[pPk\d]|\[\[:", pattern):
        return []  # Python may read these otherwise
    # For each open group: its finished alternatives, and those being read.
    stack: list[tuple[list[str], list[str]]] = [([], [""])]
    tokens = _TOKEN.findall(pattern)
    for token, following in pairwise([*tokens, ""]):
        done, current = stack[-1]
        if token[0] == "(":
            stack.append(([], [""]))
        elif token == "|":
            stack[-1] = (done + current, [""])
        elif token == ")" and len(stack) > 1:
            stack.pop()
            inner = done + current
            # Two lists multiply, and not every combination need be a test.
            is_list = len(stack[-1][1]) == 1 and all(re.search(r"\w", each) for each in inner)
            if following in ("?", "*", "+", "{") or not is_list:
                inner = [f"(?:{'|'.join(inner)})"]
            stack[-1] = (stack[-1][0], [start + end for start in stack[-1][1] for end in inner])
        else:
            stack[-1] = (done, [start + token for start in current])
    found = [*stack[0][0], *stack[0][1]]
    return found if len(stack) == 1 and len(found) <= _MOST_ALTERNATIVES else []


def named_files(arguments: Sequence[str], cwd: str, command: str, *, filtered: bool) -> Iterator[Name]:
    """The test files among the arguments that must each give a pass.

    Those that the command does not spell out may come from a wildcard, and a filter may leave a file no test.
    Such a file counts only if it is gone.
    """
    if any(map(_LEAVES_OUT.match, arguments)):
        return
    for word in filter(is_file_argument, arguments):
        if posixpath.exists(posixpath.join(cwd, word)):
            if word in command and not filtered:
                yield Name(word, in_file(word))
        elif not re.search(r"[\\|^$\[({]", word):  # else it is a pattern
            yield Name(word, in_file(word))


def is_file_argument(word: str) -> bool:
    """Whether a runner takes this word for a file of tests, and not for a name or a pattern."""
    return _FILE_ARGUMENT.fullmatch(word) is not None


def in_file(path: str) -> Callable[[TestResult], bool]:
    """Some runners take a part of a path for the file, and links may rename its folders."""
    name = posixpath.basename(path).lower()
    return lambda test: name in posixpath.basename(test.file).lower()
