"""A runner is added by one file."""

import sys

import pytest

from featledger.model.config import Config
from featledger.model.runs import Verdict
from featledger.process.command import Outcome
from featledger.snapshot.findings.bound_tests import harms_between
from featledger.source.folder import Folder
from featledger.source.trees import Sources
from featledger.testsuites import runners
from featledger.testsuites.runner import all_runners
from featledger.testsuites.suite import Suite
from featledger.testsuites.targets import targets_of
from featledger.testsuites.verdict import judge
from featledger.testsuites.versions import read_tests

TOY = r"""
from featledger.source.nodes import field_text, line_range
from featledger.testsuites.cases import Case, File
from featledger.testsuites.runner import Runner


class Toy(Runner):
    name, languages, files, skip_mark = "toy", ("ruby",), r"_spec\.rb$", r"\bomit\b"
    name_flags, list_flags, summary = ("--only",), ("--names",), r"^toy: .*"

    def locate(self, sources, source):
        return File(source.name, self.name, launch="toy")

    def find(self, file, source):
        for node in source.nodes("method"):
            yield Case(file, (field_text(node, "name"),), "", "", node.text(), (line_range(node),))

    def selectors(self, cases, files):
        return ["--only", cases[0].name]

    def select(self, arguments, folder, files):
        return [case for file in files for case in file.cases if case.name in arguments]



RUNNER = Toy()
"""
SPEC = "def adds\n  check 1\nend\ndef removes\n  check 2\nend\n"


@pytest.fixture(autouse=True)
def toy(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("runners")
    (folder / "toy.py").write_text(TOY)
    monkeypatch.setattr(runners, "__path__", [*runners.__path__, str(folder)])
    all_runners.cache_clear()
    yield
    all_runners.cache_clear()
    sys.modules.pop(f"{runners.__name__}.toy", None)


def test_its_tests_are_found_and_selected(tmp_path):
    (tmp_path / "cart_spec.rb").write_text(SPEC)
    suite = Suite(Sources(Folder(tmp_path, False), Config()))
    assert suite.command(suite.cases[1:]) == "toy --only removes"
    assert suite.select("timeout 5 toy --only removes") == suite.cases[1:]


@pytest.mark.parametrize(
    ("command", "text", "verdict"),
    [
        ("toy", "toy: 1 passed", Verdict.PASS),
        ("make check", "toy: 1 skipped", Verdict.EMPTY),
        ("toy --names", "adds", Verdict.EMPTY),
    ],
)
def test_its_runs_are_judged(tmp_path, command, text, verdict):
    assert judge(command, Outcome(0, None, 1.0, text), tmp_path).verdict is verdict


def test_a_skip_in_its_bound_test_is_noticed():
    [target] = targets_of("toy --only adds")
    old, new = (read_tests("cart_spec.rb", text.encode()) for text in (SPEC, SPEC.replace("check", "omit")))
    assert [(harm.what, harm.test) for harm in harms_between(target, "", old, new)] == [
        ("skipped", ("adds",))
    ]
