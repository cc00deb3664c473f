"""Starting a job for a caller who may be an agent: nothing can be chosen or agreed to, but a description."""

from dataclasses import replace

from featledger.jobs import consent, control
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import Refused
from featledger.model.jobs import Job, Setup
from featledger.project import Project
from featledger.snapshot.build import take_snapshot


def start_as_agreed(project: Project, allowed: Setup | None, description: str) -> Job:
    """Starts a detached job with the accepted `[run]` table, within the rights that a person allowed before.

    `allowed` is that table as it was when the person allowed such starts. Review covers only its commands,
    and an edit of its phases or limits must not take effect from here either.
    """
    snapshot = take_snapshot(project)
    if not snapshot.config_accepted:
        raise Refused(f"An edit of {CONFIG_NAME} waits for review. Accept or restore it in the terminal.")
    if snapshot.config.run != allowed:
        raise Refused(f"[run] in {CONFIG_NAME} has changed since the server started. Restart it to agree.")
    if job := control.open_job(project):
        raise Refused(f"Job {job.number} is {job.state}, and only the terminal can start a second one.")
    if not snapshot.config.run.agent:
        raise Refused(f"No agent is named. Set `agent` under [run] in {CONFIG_NAME}.")
    setup = control.startable(project, replace(snapshot.config.run, description=description.strip()))
    terms = consent.terms_to_ask(project, setup)
    if terms.question:
        open_terms = " ".join(filter(None, (*terms.about_rights, terms.pushing)))
        raise Refused(f"{open_terms} That needs your yes in the terminal: run `featledger run` there once.")
    job = control.create(project, setup)
    consent.put_in_feed(project, job.number, terms)
    control.launch(project, job.number)
    return job
