"""Name the commit at which an item's check began to fail, or say why that cannot be told."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from threading import Event

from featledger import gate
from featledger.gate.draft import require_writable
from featledger.harness.bisection import FEWEST_REPEATS, Bisection, Break, Flaky
from featledger.harness.checkout import scratch_folder
from featledger.harness.trials import Cancelled, Check, Trials, UsersCodeRan
from featledger.history import passing_commits
from featledger.model import rules
from featledger.model.errors import StoreError
from featledger.model.runs import Blame, Verdict
from featledger.model.text import one_line, plural, printable, shorten
from featledger.model.view import Entry, Snapshot
from featledger.repo.git import Repository, git_output, run_git, split_names
from featledger.runner import Judgement, cannot_fail
from featledger.snapshot import Project, take_snapshot

_MOST_NAMED = 6
_MOST_FILES_TRACED = 200


def blame(
    project: Project,
    reference: str,
    *,
    listener: gate.Listener | None = None,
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
        answer = _answer(project, snapshot, entry, check, listener or gate.Listener(), cancel or Event())
    except Cancelled:
        return Blame("Cancelled before it could tell.")
    except Flaky as flaky:
        answer = Blame(f"Cannot tell: the check is flaky. Its verdict at {flaky.args[0][:7]} did not hold.")
    except UsersCodeRan as ran:
        answer = Blame(f"Cannot tell: the check runs {one_line(ran.args[0])}, not each commit's own copy.")
    gate.record_blame(project, entry.key, answer)
    return answer


def _answer(
    project: Project, snapshot: Snapshot, entry: Entry, check: Check, listener: gate.Listener, cancel: Event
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
            return _describe(repository, found, parents, search.verdicts)
        return _no_pass(repository, judged, len(parents), trials.borrowed.left_out)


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


def _no_pass(
    repository: Repository, judged: Mapping[str, Judgement], total: int, left_out: Sequence[str]
) -> Blame:
    failed = Counter(judgement.verdict for judgement in judged.values())[Verdict.FAIL]
    where = "at any commit" if len(judged) == total else f"at the {len(judged)} of {total} commits tried"
    message = f"Cannot tell: the check never passed {where}"
    message += f" ({len(judged) - failed} could not run it)." if failed < len(judged) else "."
    if (repository.common_dir / "shallow").exists():
        message += " The clone is shallow: `git fetch --unshallow` brings the older commits."
    if left_out:
        message += f" If it needs the ignored {one_line(_some(left_out))}, let the command make that."
    return Blame(message)


def _describe(
    repository: Repository,
    found: Break,
    parents: Mapping[str, Sequence[str]],
    verdicts: Mapping[str, Verdict],
) -> Blame:
    commit, *skipped = found.suspects
    if skipped:
        suspects = found.suspects[::-1]
        return Blame(
            f"Cannot tell which of {len(suspects)} commits broke it: {_some([each[:7] for each in suspects])}"
            f". The check passes at {found.good[:7]}, fails at {commit[:7]}, and could not run between them.",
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
    files = [printable(name) for name in _changed(repository, found.good, commit)]
    return Blame(message, commit, subject, float(committed), files)


def _changed(repository: Repository, old: str, new: str) -> list[str]:
    return split_names(git_output(repository.root, "diff-tree", "-r", "-z", "--name-only", old, new, "--"))


def _related(repository: Repository, commit: str, head: str) -> set[str]:
    files = [f":(literal){name}" for name in _changed(repository, f"{commit}^", commit)[:_MOST_FILES_TRACED]]
    listing = run_git(repository.root, "rev-list", "--first-parent", f"{commit}..{head}", "--", *files).stdout
    return set(os.fsdecode(listing).split())


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
