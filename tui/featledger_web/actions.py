"""All that the page can change. An agent could read the token, so nothing here proves, accepts or binds."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException

from featledger.gate import backlog
from featledger.jobs import control
from featledger.jobs.asking import questions_of_jobs
from featledger.jobs.preflight import cautions
from featledger.jobs.remote_start import start_as_agreed
from featledger.model.errors import Refused
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger_web.pages import question_id
from featledger_web.site import Site

Form = Mapping[str, str]


def answer(site: Site, form: Form, number: int) -> str:
    project = site.project(number)
    # Read afresh, so that a form that is sent twice answers once.
    own = [(project, entry) for entry in read_backlog(find_backlog(project.root, project.ledger)).entries]
    for tree, entry in (*own, *questions_of_jobs(project, control.jobs_of(project))):
        if entry.question and not entry.done and question_id(entry) == form.get("question"):
            backlog.answer(tree, entry, form.get("text", ""))
            return "Answered."
    raise Refused("That question was answered, reworded or removed meanwhile, so nothing was changed.")


def steer(site: Site, form: Form, number: int, job: int, action: str) -> str:
    project = site.project(number)
    match action:
        case "note":
            control.note(project, job, form.get("text", ""))
            outcome = "has your note for the agent's next turn"
        case "pause":
            control.pause(project, job)
            outcome = "pauses when this step ends"
        case "resume":
            control.resume(project, job)
            outcome = "goes on"
        case "stop":
            outcome = "has ended" if control.stop(project, job).state.has_ended else "is stopping"
        case _:
            raise HTTPException(404, "A job can be paused, resumed, stopped or given a note.")
    return f"Job {job} {outcome}."


def start(site: Site, form: Form, number: int) -> str:
    if not site.may_start:
        raise HTTPException(403, "This server starts no jobs. `featledger serve --allow-start` does.")
    project = site.project(number)
    job = start_as_agreed(project, site.allowed_setups.get(number), form.get("description", ""))
    return " ".join([f"Job {job.number} has started.", *cautions(project, job.setup)])
