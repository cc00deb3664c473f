"""One search, from the item to the saved answer."""

import os
from collections.abc import Mapping, Sequence
from threading import Event

from featledger.blame.bisection import FEWEST_REPEATS, Bisection, Break, Flaky
from featledger.blame.checkout import scratch_folder
from featledger.blame.trials import Cancelled, Check, Trials, UsersCodeRan
from featledger.gate.checks import Listener
from featledger.gate.transaction import require_writable
from featledger.gate.transitions import record_blame
from featledger.git.objects import changed_between, shallow_commits
from featledger.git.repository import Repository, git_output, run_git
from featledger.history.queries import passing_commits
from featledger.model import rules
from featledger.model.errors import StoreError
from featledger.model.excerpts import name_some
from featledger.model.runs import Blame, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import one_line, plural, printable, shorten
from featledger.project import Project
from featledger.shell.infallible import cannot_fail
from featledger.snapshot.build import take_snapshot
from featledger.testsuites.verdict import Judgement

_MOST_FILES_TRACED = 200
_MOST_NAMED = 6


def blame(
    project: Project,
    reference: str,
    *,
    listener: Listener | None = None,
    cancel: Event | None = None,
    timeout: float | None = None,
) -> Blame:
    """Blocks. `timeout` is for each run. The answer is saved with the item, unless it was cancelled.

    The listener hears each run start and finish, under a label such as "F17 at 47e722a".
    """
    require_writable(project)
    snapshot = take_snapshot(project)
    entry = snapshot.find(reference)
    if refusal := rules.refusal("verify", entry, snapshot):
        raise refusal
    if snapshot.store_problem:
        raise StoreError(snapshot.store_problem)
    assert entry.item.command is not None
    check = Check(
        entry.key, entry.id, entry.item.command, timeout or entry.item.timeout or snapshot.config.timeout
    )
    try:
        answer = _answer(project, snapshot, entry, check, listener or Listener(), cancel or Event())
    except Cancelled:
        return Blame("Cancelled before it could tell.")
    except Flaky as flaky:
        answer = Blame(f"Cannot tell: the check is flaky. Its verdict at {flaky.args[0][:7]} did not hold.")
    except UsersCodeRan as ran:
        answer = Blame(f"Cannot tell: the check runs {one_line(ran.args[0])}, not each commit's own copy.")
    record_blame(project, entry.key, answer)
    return answer


def _answer(
    project: Project, snapshot: Snapshot, entry: Entry, check: Check, listener: Listener, cancel: Event
) -> Blame:
    repository, head = project.repository, snapshot.head.commit
    if repository is None:
        return Blame("Cannot tell: the project is not in a git repository.")
    if head is None:
        return Blame("Cannot tell: nothing has been committed yet.")
    if reason := cannot_fail(check.command):
        return Blame(f"Cannot tell: {reason}.")
    listing = git_output(repository.root, "rev-list", "--parents", head, "--").decode()
    parents = {commit: rest for commit, *rest in map(str.split, listing.splitlines())}
    # An estimate: out to a pass, back to the break, and both ends again.
    listener.planned(2 * len(parents).bit_length() + 2 * FEWEST_REPEATS)
    with scratch_folder(outside=repository.root) as scratch:
        trials = Trials(repository, scratch, check, listener, cancel)
        judged: dict[str, Judgement] = {}

        def run(commit: str) -> Verdict:
            judged[commit] = trials.run(commit)
            return judged[commit].verdict

        hints = _hints(project, repository, entry, parents)
        search = Bisection(parents, run, hints, lambda commit: _related(repository, commit, head))
        if search.verdict(head) is not Verdict.FAIL:
            uncommitted = repository.uncommitted() if project.has_uncommitted_code(snapshot.config) else []
            return _no_failure_at(head, judged[head], uncommitted, trials)
        if found := search.find(head):
            search.confirm(found)
            return describe_break(repository, found, parents, search.verdicts)
        return never_passed(repository, judged, len(parents), trials.borrowed.left_out)


def _hints(
    project: Project, repository: Repository, entry: Entry, parents: Mapping[str, Sequence[str]]
) -> list[str]:
    """Commits at which it may pass. Each is run before it is believed."""
    with project.store.reading() as db:
        runs = project.runs(db).of(entry.key)
    passed = [run.commit.rstrip("*") for run in runs if run.verdict is Verdict.PASS and run.commit]
    in_ledger = passing_commits(repository, project.name, project.read_ledger().items, project.store.folder)
    hinted = tuple(filter(None, (*passed[:1], in_ledger.get(entry.item.position))))
    return [commit for commit in parents if commit.startswith(hinted)]


def _no_failure_at(head: str, judgement: Judgement, uncommitted: Sequence[str], trials: Trials) -> Blame:
    if judgement.verdict is not Verdict.PASS:
        advice = " Commit what it needs first." if uncommitted else ""
        return Blame(f"Cannot tell: the check gives no verdict at {head[:7]}: {judgement.summary}.{advice}")
    if not uncommitted or trials.run(head, uncommitted).verdict is not Verdict.FAIL:
        return Blame(f"The check does not fail: it passes in a fresh checkout of {head[:7]}.")
    if trials.run(head).verdict is not Verdict.PASS or trials.run(head, uncommitted).verdict is Verdict.PASS:
        raise Flaky(head)
    return Blame(
        f"No commit broke it: the check passes at {head[:7]} and fails only with the uncommitted changes.",
        files=[printable(name) for name in uncommitted],
    )


def _related(repository: Repository, commit: str, head: str) -> set[str]:
    """The later commits that touch one of this commit's files."""
    changed = changed_between(repository.root, f"{commit}^", commit)
    files = [f":(literal){name}" for name in changed[:_MOST_FILES_TRACED]]
    listing = run_git(repository.root, "rev-list", "--first-parent", f"{commit}..{head}", "--", *files).stdout
    return set(os.fsdecode(listing).split())


def never_passed(
    repository: Repository, judged: Mapping[str, Judgement], total: int, left_out: Sequence[str]
) -> Blame:
    failed = sum(judgement.verdict is Verdict.FAIL for judgement in judged.values())
    where = "at any commit" if len(judged) == total else f"at the {len(judged)} of {total} commits tried"
    message = f"Cannot tell: the check never passed {where}"
    message += f" ({len(judged) - failed} could not run it)." if failed < len(judged) else "."
    if shallow_commits(repository):
        message += " The clone is shallow: `git fetch --unshallow` brings the older commits."
    if left_out:
        named = one_line(name_some(left_out, _MOST_NAMED))
        message += f" If it needs the ignored {named}, let the command make that."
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
    facts = git_output(repository.root, "log", "-1", "--no-show-signature", "--format=%ct %s", commit, "--")
    committed, _, subject = one_line(facts.decode(errors="replace")).partition(" ")
    message = f"Broke in {commit[:7]} “{shorten(subject, 100)}”"
    message += f", merged in {found.merge[:7]}." if found.merge else "."
    if len(parents[commit]) > 1:
        alone = all(verdicts.get(parent) is Verdict.PASS for parent in parents[commit])
        message += " It is a merge, and " + (
            "each side passes alone." if alone else "no commit on either side can be told to have done it."
        )
    if found.untried:
        message += f" It was not run at {plural(found.untried, 'later commit')}."
    files = [printable(name) for name in changed_between(repository.root, found.good, commit)]
    return Blame(message, commit, subject, float(committed), files)
