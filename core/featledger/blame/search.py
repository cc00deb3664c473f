"""Finding the commit that broke an item, and saying what was found."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from threading import Event

from featledger.blame.bisection import FEWEST_REPEATS, Bisection, Break, Flaky
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import NotSetUp, Scratch
from featledger.gate.listener import Listener
from featledger.gate.transaction import require_writable
from featledger.gate.transitions import record_blame
from featledger.git.commits import list_commits, read_commit, read_commits
from featledger.git.diffs import changed_files
from featledger.git.repository import Repository
from featledger.git.scratch.runner import UsersCodeRan
from featledger.history.queries import passing_commits
from featledger.model import rules
from featledger.model.errors import StoreError
from featledger.model.runs import Blame, Result, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import name_some, one_line, plural, printable, shorten
from featledger.project import Project
from featledger.shell.infallible import cannot_fail
from featledger.snapshot.build import take_snapshot
from featledger.testsuites.results import Judgement

_MOST_FILES_TRACED = 200
_MOST_NAMED = 6


class _Cancelled(Exception):
    pass


@dataclass(frozen=True, slots=True)
class _Check:
    """The item's check, to run at any commit."""

    entry: Entry
    check: Check
    listener: Listener
    scratch: Scratch

    def run(self, commit: str, uncommitted: Sequence[str] = ()) -> Judgement:
        code = OtherCode(commit, uncommitted=tuple(uncommitted))
        if self.scratch.cancel.is_set():
            raise _Cancelled
        try:
            judgement = self.scratch.run_again(self.check, code).judgement
        except NotSetUp as error:
            judgement = Judgement(Verdict.ERROR, str(error))
        if judgement.verdict is Verdict.CANCELLED:
            raise _Cancelled
        label = f"{self.entry.id} at {code.name}"
        self.listener.finished(
            Result(self.entry.key, label, judgement.verdict, judgement.summary, reason=judgement.reason)
        )
        return judgement


def blame(
    project: Project,
    reference: str,
    *,
    listener: Listener | None = None,
    cancel: Event | None = None,
    timeout: float | None = None,
) -> Blame:
    """Finds the commit that broke the item, and saves the answer with it unless the search was cancelled.

    `timeout` is for each run. The listener hears each start and finish,
    under a label such as "F17 at 47e722a".
    """
    require_writable(project)
    snapshot = take_snapshot(project)
    entry = snapshot.find(reference)
    if refusal := rules.refusal("verify", entry, snapshot):
        raise refusal
    if snapshot.store_problem:
        raise StoreError(snapshot.store_problem)
    assert entry.item.command is not None
    timeout = timeout or entry.item.timeout or snapshot.config.timeout
    listener = listener or Listener()
    scratch = Scratch(project, snapshot.config, cancel or Event(), listener.started, listener.output)
    with closing(scratch):
        check = Check(entry.id, entry.item.command, timeout, entry.item.cwd)
        answer = search(snapshot, entry, check, scratch, listener)
    if answer is None:
        return Blame("Cancelled before it could tell.")
    record_blame(project, entry.key, answer)
    return answer


def search(
    snapshot: Snapshot, entry: Entry, check: Check, scratch: Scratch, listener: Listener
) -> Blame | None:
    """Finds where any check broke, bound or not, and saves nothing. None if it was cancelled."""
    try:
        return _answer(scratch.project, snapshot, _Check(entry, check, listener, scratch))
    except _Cancelled:
        return None
    except Flaky as flaky:
        return Blame(f"Cannot tell: the check is flaky. Its verdict at {flaky.args[0][:7]} did not hold.")
    except UsersCodeRan as ran:
        return Blame(f"Cannot tell: the check runs {one_line(ran.args[0])}, not each commit's own copy.")


def _answer(project: Project, snapshot: Snapshot, check: _Check) -> Blame:
    repository, head = project.repository, snapshot.head.commit
    if repository is None:
        return Blame("Cannot tell: the project is not in a git repository.")
    if head is None:
        return Blame("Cannot tell: nothing has been committed yet.")
    if reason := cannot_fail(check.check.command):
        return Blame(f"Cannot tell: {reason}.")
    parents = {commit.hash: commit.parents for commit in reversed(read_commits(repository.root, head))}
    # An estimate: out to a pass, back to the break, and both ends again.
    check.listener.planned(2 * len(parents).bit_length() + 2 * FEWEST_REPEATS)
    judged: dict[str, Judgement] = {}

    def run(commit: str) -> Verdict:
        judged[commit] = check.run(commit)
        return judged[commit].verdict

    hints = _hints(project, repository, check.entry, parents)
    search = Bisection(parents, run, hints, lambda commit: _related(repository, commit, head))
    if search.verdict(head) is not Verdict.FAIL:
        uncommitted = repository.uncommitted() if project.has_uncommitted_code(snapshot.config) else []
        return _no_failure_at(head, judged[head], uncommitted, check.run)
    if found := search.find(head):
        search.confirm(found)
        return describe_break(repository, found, parents, search.verdicts)
    return never_passed(repository, judged, len(parents), check.scratch.runner.left_out)


def _hints(
    project: Project, repository: Repository, entry: Entry, parents: Mapping[str, Sequence[str]]
) -> list[str]:
    """Commits at which it may pass. Each is run before it is believed."""
    with project.store.reading() as db:
        runs = project.runs(db).of(entry.key)
    passed = [run.commit.rstrip("*") for run in runs if run.verdict is Verdict.PASS and run.commit]
    in_ledger = passing_commits(
        repository, project.name, project.read_ledger().items, project.store.cache_folder
    )
    hinted = tuple(filter(None, (*passed[:1], in_ledger.get(entry.item.position))))
    return [commit for commit in parents if commit.startswith(hinted)]


def _no_failure_at(
    head: str, judgement: Judgement, uncommitted: Sequence[str], run: Callable[..., Judgement]
) -> Blame:
    if judgement.verdict is not Verdict.PASS:
        advice = " Commit what it needs first." if uncommitted else ""
        return Blame(f"Cannot tell: the check gives no verdict at {head[:7]}: {judgement.line}.{advice}")
    if not uncommitted or run(head, uncommitted).verdict is not Verdict.FAIL:
        return Blame(f"The check does not fail: it passes in a fresh checkout of {head[:7]}.")
    if run(head).verdict is not Verdict.PASS or run(head, uncommitted).verdict is Verdict.PASS:
        raise Flaky(head)
    return Blame(
        f"No commit broke it: the check passes at {head[:7]} and fails only with the uncommitted changes.",
        files=[printable(name) for name in uncommitted],
    )


def _related(repository: Repository, commit: str, head: str) -> set[str]:
    """The later commits that touch one of this commit's files."""
    files = changed_files(repository.root, commit)[:_MOST_FILES_TRACED]
    return set(list_commits(repository.root, f"{commit}..{head}", first_parent=True, paths=files))


def never_passed(
    repository: Repository, judged: Mapping[str, Judgement], total: int, left_out: Sequence[str]
) -> Blame:
    failed = sum(judgement.verdict is Verdict.FAIL for judgement in judged.values())
    if failed == total and not (left_out or repository.shallow_commits()):
        return Blame("Never worked: the check never passed at any commit.")
    where = "at any commit" if len(judged) == total else f"at the {len(judged)} of {total} commits tried"
    message = f"Cannot tell: the check never passed {where}"
    message += f" ({len(judged) - failed} could not run it)." if failed < len(judged) else "."
    if repository.shallow_commits():
        message += " The clone is shallow: `git fetch --unshallow` brings the older commits."
    if left_out:
        named = one_line(name_some(left_out, _MOST_NAMED))
        message += f" If it needs the ignored {named}, let `setup` make that."
    return Blame(message)


def describe_break(
    repository: Repository,
    found: Break,
    parents: Mapping[str, Sequence[str]],
    verdicts: Mapping[str, Verdict],
) -> Blame:
    commit, *skipped = found.suspects
    if skipped:
        suspects = found.suspects[::-1]
        named = name_some([each[:7] for each in suspects], _MOST_NAMED)
        return Blame(
            f"Cannot tell which of {len(suspects)} commits broke it: {named}. "
            f"The check passes at {found.good[:7]}, fails at {commit[:7]}, and could not run between them.",
            suspects=suspects,
        )
    broke = read_commit(repository.root, commit)
    subject = one_line(broke.subject)
    message = f"Broke in {commit[:7]} “{shorten(subject, 100)}”"
    message += f", merged in {found.merge[:7]}." if found.merge else "."
    if len(parents[commit]) > 1:
        alone = all(verdicts.get(parent) is Verdict.PASS for parent in parents[commit])
        message += " It is a merge, and " + (
            "each side passes alone." if alone else "no commit on either side can be told to have done it."
        )
    if found.untried:
        message += f" It was not run at {plural(found.untried, 'later commit')}."
    files = [printable(name) for name in changed_files(repository.root, commit, found.good)]
    return Blame(message, commit, subject, broke.time, files)
