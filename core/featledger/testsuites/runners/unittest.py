"""unittest, and Django's `manage.py test`. The summary is "Ran 3 tests" and the verdict below it."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from posixpath import join

from featledger.source.trees import Sources
from featledger.testsuites.arguments import TEST_FILE, CannotTell, Target, split_options
from featledger.testsuites.cases import Case, File
from featledger.testsuites.runners._python import PythonRunner, addresses
from featledger.testsuites.tally import NUMBER, Tally, lines

_SUMMARY = lines(
    rf"^(?:(?P<marks>[.sxuFE]++)\n-{{70}}\n)?Ran (?P<ran>{NUMBER}) tests? in (?P<took>[\d.]++s)\n\n"
    r"(?:OK|FAILED|NO TESTS RAN)(?P<details> \(.*+)?$"
)
_DETAIL = re.compile(rf"[(,] ?([a-z ]{{1,30}})=({NUMBER})")


class Unittest(PythonRunner):
    name, aliases = "unittest", ("manage.py test",)
    failure = r"^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): "

    def launch(self, sources: Sources, folder: str, manager: str | None, python: str | None) -> str:
        module = "manage.py test" if join(folder, "manage.py") in sources else "-m unittest"
        return f"{manager} run python {module}" if manager else f"{python or 'python3'} {module}"

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        return [shlex.quote(_dotted(file, path)) for file, path in addresses(cases)]

    def select(self, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
        operands, _ = split_options(arguments, valued=(), harmless=r"-[vqbf]+|--(?:verbose|buffer|failfast)")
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
            if re.fullmatch(r"\w+(?:\.\w+)*|[\w/]+\.py", word) and (names or TEST_FILE.search(path)):
                targets.append(whole.at(path)._replace(names=names))
        return targets or None

    def read(self, text: str) -> Iterator[Tally]:
        for found in _SUMMARY.finditer(text):
            n = Counter({name: int(number) for name, number in _DETAIL.findall(found["details"] or "")})
            failed, skipped = n["failures"] + n["unexpected successes"], n["skipped"] + n["expected failures"]
            # A skipped class or subtest counts as skipped but not as run, so the dots may know better.
            passed = max(int(found["ran"]) - n.total(), (found["marks"] or "").count("."))
            yield Tally(found.start(), passed, failed, n["errors"], skipped, took=found["took"])


def _dotted(file: File, path: tuple[str, ...]) -> str:
    return ".".join((*file.local.removesuffix(".py").split("/"), *path))


RUNNER = Unittest()
