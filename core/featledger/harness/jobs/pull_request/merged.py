"""The sweep after a merge, in the job's own worktree: the base may have moved since the branch was proven."""

from featledger import gate
from featledger.harness.jobs.state.shift import Shift
from featledger.model.errors import NothingToRun
from featledger.model.runs import Proof, Verdict
from featledger.model.text import plural, shorten
from featledger.repo.git import git_output
from featledger.snapshot import take_snapshot


def sweep_merged(shift: Shift, commit: str) -> tuple[bool, str]:
    """Whether all that is passing there holds, and what was found."""
    shift.progress["visiting"] = commit
    shift.save()
    _switch(shift, commit)
    try:
        results = gate.verify_all(shift.project, cancel=shift.cancel).results
        shift.heed()
        verified = sum(entry.proof is Proof.VERIFIED for entry in take_snapshot(shift.project).entries)
    except NothingToRun:
        return True, "no passing item has a command to run"
    finally:
        return_to_branch(shift)
    bad = [result for result in results if result.verdict is not Verdict.PASS]
    if not bad:
        return True, f"{plural(verified, 'item')} verified, and nothing broke"
    if bad[0].verdict is Verdict.CHECK_FAILED:
        return False, "the project check fails"
    return False, shorten(", ".join(f"{each.id} does not pass ({each.verdict})" for each in bad), 300)


def return_to_branch(shift: Shift) -> None:
    """Also after a kill during the sweep."""
    if shift.job.branch and "visiting" in shift.progress:
        _switch(shift, shift.job.branch)
        del shift.progress["visiting"]
        shift.save()


def _switch(shift: Shift, target: str) -> None:
    """By force, for the sweep's own demotions. The job has committed all of its work by now."""
    git_output(shift.project.root, "checkout", "--quiet", "--force", target, "--")
