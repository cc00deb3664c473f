"""Asking the person at the terminal before a job starts."""

from typing import Any

from featledger.jobs import consent, control
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import Refused
from featledger.model.jobs import Job
from featledger.project import Project
from featledger_cli.terminal import ask, can_ask, tell


def start_with_consent(project: Project, chosen: dict[str, Any], *, yes: bool) -> tuple[Job, bool]:
    """Says the job's terms, asks what is open, and creates or resumes it. A script is asked nothing."""
    if agent_marker() or not (yes or can_ask()):
        job, resumed = control.create_or_resume(project, **chosen)
        tell("\n".join(consent.terms_of(project, job.setup, job).lines))
        return job, resumed
    terms = consent.terms_to_ask(project, *control.intended(project, **chosen))
    tell("\n".join(terms.lines))
    if terms.question and not (yes or ask(terms.question)):
        raise Refused("Not allowed, so no job was started.")
    return control.create_or_resume(project, **chosen | consent.agree(project, terms))
