"""The "last good code" control: a check that fails runs again on the code where it last passed.

If it passes there, the code is at fault. If it fails there in the same way, the machine is.
An answer holds for one verification only, since the machine may be mended or break at any time.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from featledger.controls.other_code import Check, OtherCode
from featledger.controls.running_app import running_app
from featledger.controls.scratch import NotSetUp, Scratch
from featledger.git.fingerprint import Code
from featledger.git.scratch.runner import UsersCodeRan
from featledger.git.scratch.saved_changes import base_of, save_changes
from featledger.model.errors import GitError
from featledger.model.runs import PROJECT_CHECK, Cause, Run, Verdict
from featledger.project import Project
from featledger.store.folders import make_folder
from featledger.testsuites.results import CheckResult, Status

_VARYING = re.compile(r"0x[0-9a-f]+|\b[0-9a-f-]{12,}\b|\d+|(?<=/tmp)\S+")


class Fault(Enum):
    CODE = auto()
    MACHINE = auto()
    UNKNOWN = auto()  # the control showed nothing, so the output decides


class Answer(NamedTuple):
    fault: Fault
    note: str  # one sentence for the item's detail, in our own words
    contrast: str = "also on the last good code"  # for the summary of a failure that is the machine's


def keep_code(project: Project, before: Code, after: Code) -> None:
    """Saves what it takes to rebuild the code of a pass. If that fails, the commit has to do."""
    if project.repository is None:
        return
    left_by_the_run = after.hashes.keys() - before.hashes.keys()
    with suppress(GitError, OSError):
        changed = set(project.repository.uncommitted()) - left_by_the_run
        # Git names a submodule or a nested repository as a whole.
        nested = tuple(f"{name.rstrip('/')}/" for name in changed if (project.root / name).is_dir())
        changed |= {name for name in before.hashes if name.startswith(nested)}
        make_folder(project.store.passed_code)
        archive = _archive(project, before.fingerprint)
        save_changes(archive, project.root, project.head().commit, sorted(changed - {project.name}))


def _archive(project: Project, fingerprint: str) -> Path:
    return project.store.passed_code / f"{fingerprint}.tar.gz"


class LastGoodCode:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._project = scratch, scratch.project
        self._machine_faults: dict[str, Answer] = {}  # by reason

    def answer(self, check: Check, keys: Collection[str], failure: CheckResult, code: str) -> Answer | None:
        """Whose fault a failure on `code` is. None if none of these items ever passed this command."""
        if (passed := self._last_pass(check, keys)) is None:
            return None
        cannot_run, reason = failure.judgement.verdict is Verdict.ERROR, failure.judgement.reason
        if cannot_run and reason in self._machine_faults:
            return self._machine_faults[reason]
        answer = self._compare(check, passed, failure, code)
        if cannot_run and answer.fault is Fault.MACHINE:
            self._machine_faults[reason] = answer
        return answer

    def _last_pass(self, check: Check, keys: Collection[str]) -> Run | None:
        with self._project.store.reading() as db:
            runs = [run for key in keys for run in self._project.runs(db).of(key)]
        passes = (run for run in runs if run.command == check.command and run.verdict is Verdict.PASS)
        return max(passes, key=lambda run: run.number, default=None)

    def _compare(self, check: Check, passed: Run, failure: CheckResult, code: str) -> Answer:
        archive, hint = _archive(self._project, passed.code), passed.commit.rstrip("*")
        base = base_of(archive)
        if base is None and not hint:
            return _nothing("the code of its last pass was not kept")
        good = OtherCode(hint) if base is None else OtherCode(base, archive)
        exact = base is not None or hint == passed.commit
        where = f"the last good code ({passed.commit})" if passed.commit else "the last good code"
        try:
            control = self._scratch.run(check, good)
        except NotSetUp as error:
            return _nothing(f"{where} could not be set up: {error}")
        except UsersCodeRan:
            return _nothing(f"on {where}, the check ran today's files")
        if _passes(check, control):
            if code in (passed.code, passed.code_after) and not self._scratch.config.ignore:
                note = "The same code passes in a fresh checkout. Look for left-over files or a flaky check."
                return Answer(Fault.MACHINE, note, "but passes in a fresh checkout")
            return Answer(Fault.CODE, f"It still passes on {where}, so a change since then broke it.")
        if not exact:
            return _nothing("its last pass was on uncommitted code that was not kept")
        if doubt := self._doubt(check, failure, control):
            return _nothing(f"on {where}, {doubt}")
        return Answer(Fault.MACHINE, f"It fails the same way on {where}, so the machine is at fault.")

    def _doubt(self, check: Check, failure: CheckResult, control: CheckResult) -> str | None:
        """Why the control's failure may not be today's."""
        runner, root = self._scratch.runner, self._project.root
        if control.judgement.cause is Cause.SERVER:
            return control.judgement.summary
        if control.outcome.stopped:
            return "the check did not finish"
        if not _alike(failure, control, str(runner.root), str(runner.libraries.folder), str(root)):
            return "it fails for another reason"
        if control.judgement.verdict is Verdict.ERROR:
            return None
        text = control.outcome.text
        if address := running_app(
            root, check.command, self._scratch.config.env, text, ours=self._scratch.ports
        ):
            return f"the check may have reached the app that runs at {address}"
        # A test's report would name what it missed. A plain command may fail without a word.
        for name in runner.lacks():
            if not control.judgement.tests or re.search(rf"\b{re.escape(Path(name).name)}\b", text):
                return f"the ignored {name} is missing. Let `setup` make it"
        return "the folders beside the project are missing" if _leaves(root, check, self._project) else None


def _nothing(why: str) -> Answer:
    return Answer(Fault.UNKNOWN, f"The output decided, since {why}.")


def _passes(check: Check, control: CheckResult) -> bool:
    outcome, judgement = control
    if check.id == PROJECT_CHECK:  # it need not run a test
        return outcome.exit_code == 0 and judgement.verdict is not Verdict.FAIL
    return judgement.verdict is Verdict.PASS


def _alike(failure: CheckResult, control: CheckResult, checkout: str, libraries: str, root: str) -> bool:
    """Whether the control failed in the same way, and in every test that fails today."""

    def plain(text: str) -> str:
        return _VARYING.sub("", text.replace(checkout, "").replace(libraries, "").replace(root, ""))

    def failed(result: CheckResult) -> set[str]:
        bad = (Status.FAILED, Status.ERROR)
        return {test.id.replace(checkout, root) for test in result.judgement.tests if test.status in bad}

    today, then = failure.judgement, control.judgement
    # A long reason is cut short, and the two paths differ in length.
    one, other = sorted((plain(each.reason).rstrip("…") for each in (today, then)), key=len)
    cut = "…" in today.reason + then.reason
    return (
        (today.verdict, failure.outcome.exit_code) == (then.verdict, control.outcome.exit_code)
        and (other.startswith(one) if cut else one == other)
        and failed(failure) <= failed(control)
    )


def _leaves(root: Path, check: Check, project: Project) -> bool:
    """Whether the command names a path above the project."""
    folder = check.folder(project, root)
    paths = re.findall(r"(?<![\w./])(?:\.\./)+", check.command)
    return any(not (folder / path).resolve().is_relative_to(root) for path in paths)
