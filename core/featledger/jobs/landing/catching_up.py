"""Keeping the job's branch and the person's in step: their commits come in, and the job's go out."""

import time
from contextlib import suppress
from dataclasses import replace

from featledger.gate import jobs
from featledger.gate.writes import read_if_there
from featledger.git import picks
from featledger.git.commits import is_ancestor, list_commits, read_commit
from featledger.git.fast_forward import move_ref
from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.landing import checkpoints, records
from featledger.jobs.landing.candidates import Candidate, Deferred, Landed, Outcome, SentBack
from featledger.jobs.landing.delivery import (
    Delivery,
    Waits,
    about_submodules,
    deliver,
    last_delivered,
    target_of,
    tree_of_target,
)
from featledger.jobs.landing.stacking import code_of
from featledger.jobs.landing.train import Train
from featledger.jobs.progress import Stuck
from featledger.model.errors import ConfigError, LedgerError, WriteError
from featledger.model.items import State, digest
from featledger.model.snapshot import Head
from featledger.model.text import plural, shorten
from featledger.project import Project

_ROUNDS = 3  # a person may commit again while their last commit is taken in
_RETRY_SECONDS = 30.0  # between rechecks that gave no verdict


def synchronise(context: JobContext, home: Project) -> dict[str, SentBack]:
    """Rebases and delivers. Gives the commits that had to go, by their hashes. The caller holds the lock."""
    known, root = context.progress.landing, context.project.root
    dropped: dict[str, SentBack] = {}
    reason, before = "Your branch keeps moving.", known.model_copy()
    for _ in range(_ROUNDS * 2):
        tip, theirs = _tip(context), target_of(home, context.job)
        if theirs is None:
            gone = context.job.from_branch
            reason = (
                f"The branch {gone} is gone." if gone else "Your tree has left the commit that it was on."
            )
            break
        if theirs == tip:
            known.base, reason = tip, ""
            _tell_home(context, home)
            break
        # Commits that the person took off their branch are not delivered again.
        if is_ancestor(root, theirs, tip) and is_ancestor(root, _base(context), theirs):
            known.base = theirs
            outcome = deliver(home, context.job, theirs, tip)
            if isinstance(outcome, Waits):
                reason = outcome.reason
                break
            if outcome is Delivery.DONE:
                count = plural(len(list_commits(root, f"{theirs}..{tip}")), "commit")
                known.base = tip
                said = f"Delivered {count} to {context.job.from_branch or 'your tree'}."
                context.say("job", " ".join([said, *about_submodules(home, context.job, theirs)]))
        elif problem := _rebase(context, home, theirs, dropped):
            reason = problem
            break
    _report(context, home, reason)
    if known != before:
        context.save()
    return dropped


def recall_delivery(context: JobContext) -> None:
    """Notes a delivery that a kill kept off the record. The person may have rewritten its commits since."""
    root, commit = context.project.root, last_delivered(context.home, context.job)
    if commit and is_ancestor(root, _base(context), commit) and is_ancestor(root, commit, _tip(context)):
        context.progress.landing.base = commit


def _tip(context: JobContext) -> str:
    assert context.project.repository and context.job.branch
    return context.project.repository.tip(context.job.branch) or "HEAD"


def _base(context: JobContext) -> str:
    """The last commit that the person's branch and the job's are known to have shared."""
    return context.progress.landing.base or context.job.from_commit or _tip(context)


def _undelivered(context: JobContext, theirs: str | None) -> list[str]:
    """Oldest first."""
    others = (f"^{each}" for each in (_base(context), theirs) if each)
    return list_commits(context.project.root, _tip(context), *others, first_parent=True)[::-1]


def _report(context: JobContext, home: Project, reason: str) -> None:
    job = context.job
    count = len(_undelivered(context, target_of(home, job))) if reason else 0
    reason = reason if count else ""
    if reason and reason != job.waiting:
        context.say(
            "job", f"{plural(count, 'commit')} {'waits' if count == 1 else 'wait'} on {job.branch}. {reason}"
        )
    if (reason, count) != (job.waiting, job.undelivered):
        context.save(waiting=reason, undelivered=count)


def _tell_home(context: JobContext, home: Project) -> None:
    """Gives the person's tree what no commit carries: the store's marks, and records that git ignores."""
    project, known = context.project, context.progress.landing
    texts = (read_if_there(project.root / name) or b"" for name in records.record_names(project))
    edition = digest(known.base, *(text.decode("latin-1") for text in texts))
    if edition != known.told and (tree := tree_of_target(home, context.job)):
        with suppress(LedgerError, ConfigError, WriteError):  # they are in the middle of an edit
            if tree.head().branch == context.job.from_branch:
                records.deliver_records(tree, project, known.base, known.base)
                known.told = edition


def _rebase(context: JobContext, home: Project, theirs: str, dropped: dict[str, SentBack]) -> str | None:
    """Puts the undelivered commits on the person's, each rechecked. If it cannot, it says why."""
    project, known = context.project, context.progress.landing
    if context.task:
        return "They go onto your newer commits once the work in hand is done."
    if (
        known.stuck
        and known.stuck.commit == theirs
        and time.time() < known.stuck.until
        and not context.progress.ending
    ):
        return known.stuck.reason
    if broken := _broken_record(project, theirs):
        return f"Your branch's last commit has a fault: {broken}"
    line = [_as_candidate(context, commit) for commit in _undelivered(context, theirs)]
    same_code = bool(line) and _asks_nothing_new(project, line[0].base, theirs)
    records.take_curation(home, project)
    with checkpoints.trial(context):
        picks.reset_hard(project.root, theirs)
        records.take_curation(home, project)
        train = Train(context, checkpoints.take(project), same_code=same_code)
        outcomes: list[Outcome] = []
        for outcome in train.run(line):
            if isinstance(outcome, Deferred):
                known.stuck = Stuck(commit=theirs, reason=outcome.reason, until=time.time() + _RETRY_SECONDS)
                break
            outcomes.append(outcome)
        else:
            lost = {each.candidate.commit: each for each in outcomes if isinstance(each, SentBack)}
            _take_back(context, {each.candidate.key for each in lost.values() if not each.is_duplicate})
            point = checkpoints.take(project) if lost else train.point
            _note(context, outcomes)
            known.base, known.stuck = theirs, None
            checkpoints.keep(context, point)
            dropped |= lost
            return None
    records.take_curation(home, project)
    return known.stuck.reason


def _asks_nothing_new(project: Project, old: str, new: str) -> bool:
    """Whether the newer commit has the same code, and marks no other check as passing."""

    def passes(commit: str) -> set[str]:
        data = project.committed(Head(None, commit), project.name)
        items = project.parse(data).items if data is not None else ()
        return {item.spec_hash for item in items if item.state is State.PASSING and item.command}

    return not code_of(project, old, new) and not _broken_record(project, old) and passes(new) <= passes(old)


def _broken_record(project: Project, commit: str) -> str | None:
    try:
        if (data := project.committed(Head(None, commit), project.name)) is not None:
            project.parse(data)
    except LedgerError as error:
        return error.message
    return None


def _as_candidate(context: JobContext, commit: str) -> Candidate:
    """A commit that has landed, as one that is to land again."""
    arrivals = {each.commit: each for each in context.progress.landing.landed.values()}
    keys = {each.commit: each.key for each in arrivals.values()}
    keys |= {work.commit: work.key for work in context.job.work if work.commit}
    work = next((each for each in context.job.work if each.key == keys.get(commit)), None)
    read = read_commit(context.project.root, commit)
    return Candidate(
        worker=0,
        key=keys.get(commit, ""),
        id=work.id if work else shorten(read.subject, 40),
        base=read.parents[0],
        commit=commit,
        branch=context.job.branch or "",
        result=(work and work.result) or (arrivals[commit].result if commit in arrivals else ""),
    )


def _take_back(context: JobContext, keys: set[str]) -> None:
    """A ledger that git does not track still has the passes of commits that went."""
    entries = context.snapshot().entries if keys else ()
    if gone := [entry.key for entry in entries if entry.key in keys and entry.state is State.PASSING]:
        jobs.take_back(context.project, dict.fromkeys(gone, State.NOT_STARTED), ())


def _note(context: JobContext, outcomes: list[Outcome]) -> None:
    """Gives the job's record the new hashes, and sets aside what no longer fits, for the next save."""
    project, known = context.project, context.progress.landing
    moved = {each.candidate.commit: each.commit for each in outcomes if isinstance(each, Landed)}
    work = [replace(each, commit=moved.get(each.commit or "", each.commit)) for each in context.job.work]
    for lost in (each for each in outcomes if isinstance(each, SentBack)):
        commit, key = lost.candidate.commit, lost.candidate.key
        is_closed = any(each.commit == commit for each in work)
        awaited = [name for name, each in known.landed.items() if each.commit == commit]
        for name in awaited:
            del known.landed[name]
        if awaited and not is_closed:
            continue  # its worker still has it, and gets it back
        aside = commits.free_branch(project, f"job-{context.job.number}-{commit[:7]}")
        move_ref(project.root, f"refs/heads/{aside}", commit, "", "featledger: set aside")
        why = f"After the person's newer commits, {lost.cause}."
        context.say(
            "sent_back", f"{lost.candidate.id} no longer fits your branch: {lost.cause}. It is on {aside}."
        )
        work = [
            replace(each, result="set_aside", commit=None, aside=aside) if each.commit == commit else each
            for each in work
        ]
        if key and not lost.is_duplicate:
            advice = f"You built this before. {why} Start from that work: `git cherry-pick -n {aside}`."
            context.progress.answers.setdefault(key, []).append(f"{advice}\n{lost.output}".strip())
    for each in known.landed.values():
        each.commit = moved.get(each.commit, each.commit)
    context.job = replace(context.job, work=tuple(work))
