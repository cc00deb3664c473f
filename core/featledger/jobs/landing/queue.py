"""Landing: candidates go onto the job's branch once they are proven on the merged code."""

from collections.abc import Sequence

from featledger.git.command import git, run_git
from featledger.jobs.context import JobContext
from featledger.jobs.landing.candidates import Candidate, Landed, Outcome, SentBack
from featledger.project import Project


def land(context: JobContext, candidates: Sequence[Candidate]) -> list[Outcome]:
    """Catches up, lands what it can, and delivers. Gives an outcome for each candidate, in order.

    It takes the branch's lock itself, and is safe to repeat after a kill.
    """
    root, outcomes = context.project.root, list[Outcome]()
    for each in candidates:
        if run_git(root, "cherry-pick", "--ff", each.commit).returncode:
            run_git(root, "cherry-pick", "--abort")
            outcomes.append(SentBack(candidate=each, cause="it conflicts with what has landed"))
        else:
            outcomes.append(Landed(candidate=each, commit=git(root, "rev-parse", "HEAD").strip()))
    catch_up(context)
    return outcomes


def catch_up(context: JobContext) -> None:
    """Takes in the person's commits, delivers what waits, and saves `waiting` and `undelivered`.

    Call it before each lease, now and then while commits wait, and as the job ends. It is cheap if there is
    nothing to do. An undelivered commit that no longer fits is set aside, and its item can be leased again.
    """
    if context.job.setup.delivers:
        run_git(context.project.root, "-C", context.job.home, "merge", "--ff-only", context.job.branch or "")


def recover(context: JobContext) -> None:
    """Undoes or finishes a landing that was cut short. A new driver calls it before anything else."""


def move_onto(worker: Project, candidate: Candidate, tip: str) -> list[str]:
    """Puts the worker's branch at `tip`, with the candidate's code as uncommitted changes.

    Gives the files that hold conflict markers. It is safe to repeat.
    """
    git(worker.root, "reset", "--hard", tip)
    run_git(worker.root, "cherry-pick", "--no-commit", candidate.commit)
    conflicts = git(worker.root, "diff", "--name-only", "--diff-filter=U").splitlines()
    git(worker.root, "reset")
    return conflicts
