"""unittest, and Django's `manage.py test`. reporters/featledger_unittest.py reports their results."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from posixpath import join

from featledger.source.trees import Sources
from featledger.testsuites.arguments import CannotTell, Target, split_options
from featledger.testsuites.cases import Case, File
from featledger.testsuites.file_kinds import is_test_file
from featledger.testsuites.named import Name, named_files
from featledger.testsuites.runners._python import PythonRunner, addresses

_HARMLESS = r"-[vqbf]+|--(?:verbose|buffer|failfast)"


class Unittest(PythonRunner):
    name, aliases = "unittest", ("manage.py test",)
    summary = r"^Ran \d++ tests? in [\d.]++s\n\n(?:OK|FAILED|NO TESTS RAN).*+"

    def launch(self, sources: Sources, folder: str, manager: str | None, python: str | None) -> str:
        module = "manage.py test" if join(folder, "manage.py") in sources else "-m unittest"
        return f"{manager} run python {module}" if manager else f"{python or 'python3'} {module}"

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        return [shlex.quote(_dotted(file, path)) for file, path in addresses(cases)]

    def select(self, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
        operands, _ = split_options(arguments, valued=(), harmless=_HARMLESS)
        if not operands or "discover" in operands:
            raise CannotTell
        names = tuple(f"{operand.removesuffix('.py').replace('/', '.')}." for operand in operands)
        cases = (case for file in files if file.folder == folder for case in file.cases)
        return [case for case in cases if f"{_dotted(case.file, case.path)}.".startswith(names)]

    def targets(self, words: list[str], operands: list[str], whole: Target) -> Iterable[Target] | None:
        targets = []
        for word in operands:
            module, *rest = re.split(r"\.(?=[A-Z])", word.removesuffix(".py"), maxsplit=1)
            path, names = module.replace(".", "/") + ".py", tuple(rest[0].split(".") if rest else ())
            if re.fullmatch(r"\w+(?:\.\w+)*|[\w/]+\.py", word) and (names or is_test_file(path)):
                targets.append(whole.at(path)._replace(names=names))
        return targets or None

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        if "discover" in arguments or any(
            word.startswith(("-k", "--tag", "--exclude")) for word in arguments
        ):
            return
        for flag, word in pairwise(["", *arguments]):
            # A label with no class in it may be a folder or an app, whose tests have other names.
            takes_value = flag.startswith("-") and not re.fullmatch(_HARMLESS, flag)
            if not takes_value and re.fullmatch(r"(?:\w++\.)*?[A-Z][\w.]*+", word):
                yield _name(word)
        yield from named_files(arguments, cwd, command, filtered=False)

    def counts(self, summary: str) -> list[tuple[str, int]]:
        ran, *others = (
            (word, int(number)) for word, number in re.findall(r"([a-z]++)[ =](\d{1,9})", summary)
        )
        known = ("skipped" if word == "failures" and "OK" in summary else word for word, _ in others)
        rest = [(word, number) for word, (_, number) in zip(known, others, strict=True)]
        return [("passed", max(0, ran[1] - sum(number for _, number in rest))), *rest]


def _name(label: str) -> Name:
    """A test's id has the module that defines its class, which the label may not."""
    tail = re.sub(r"^(?:[^A-Z]\w*+\.)*+", "", label)
    return Name(label, lambda test: f".{tail}." in f".{test.id}.")


def _dotted(file: File, path: tuple[str, ...]) -> str:
    return ".".join((*file.local.removesuffix(".py").split("/"), *path))


RUNNER = Unittest()
