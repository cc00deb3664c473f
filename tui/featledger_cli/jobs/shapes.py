"""A job as `--json` gives it."""

from dataclasses import asdict

from featledger.harness.jobs.git.worktree import parting_commands
from featledger.model.jobs import Job


def job(job: Job) -> dict[str, object]:
    shape = asdict(job)
    vcr = {name: shape.pop(name) for name in ("proven", "activated")}
    return shape | {
        "vcr": vcr,
        "cost": job.cost,
        "tries": job.tries(),
        "work": [asdict(work) | {"tries": job.tries(work.key)} for work in job.work],
        "commands": parting_commands(job),
    }
