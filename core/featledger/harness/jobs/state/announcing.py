"""Calling the person when a job ends or needs them. The driver does it, since no workbench may be open."""

import time
from pathlib import Path

from featledger.harness.alarms import notify
from featledger.model.alarms import job_alarm
from featledger.model.jobs import Job


def announce(before: Job, job: Job) -> str | None:
    """For each save of a job. Says why the person's command failed, if it did."""
    alarm = job_alarm(before, job)
    return notify(Path(job.home), alarm, time.time()) if alarm else None
