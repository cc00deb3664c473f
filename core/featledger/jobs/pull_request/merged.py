"""The sweep after a merge, in the job's own worktree: the base may have moved since the branch was proven."""

from featledger.gate.verification import verify_all
from featledger.git.worktrees import force_checkout
from featledger.jobs.context import JobContext
from featledger.model.errors import NothingToRun
from featledger.model.runs import Proof, Verdict
from featledger.model.text import plural, shorten
from featledger.snapshot.build import take_snapshot


def sweep_merged(context: JobContext, commit: str) -> tuple[bool, str]:
    """Sweeps this commit. Gives whether all that is passing there holds, and what was found."""
    context.progress.visiting = commit
    context.save()
    _switch(context, commit)
    try:
        results = verify_all(context.project, cancel=context.cancel).results
        context.raise_if_stopped()
        verified = sum(entry.proof is Proof.VERIFIED for entry in take_snapshot(context.project).entries)
    except NothingToRun:
        return True, "no passing item has a command to run"
    finally:
        return_to_branch(context)
    bad = [result for result in results if result.verdict is not Verdict.PASS]
    if not bad:
        return True, f"{plural(verified, 'item')} verified, and nothing broke"
    if bad[0].verdict is Verdict.CHECK_FAILED:
        return False, "the project check fails"
    return False, shorten(", ".join(f"{each.id} does not pass ({each.verdict})" for each in bad), 300)


def return_to_branch(context: JobContext) -> None:
    """Checks the job's branch out again after the sweep, or after a kill during it."""
    if context.job.branch and context.progress.visiting:
        _switch(context, context.job.branch)
        context.progress.visiting = None
        context.save()


def _switch(context: JobContext, target: str) -> None:
    """Checks out by force, which drops the sweep's own demotions. All of the job's work is committed."""
    force_checkout(context.project.root, target)
