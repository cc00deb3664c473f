"""Handlers that start and steer a job, and settle its lessons."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from featledger.model.jobs import Job
    from featledger.project import Project
    from featledger_tui.workspace import Workspace


async def new(ui: "Workspace") -> None:
    from featledger_tui.dialogs.new_job import NewJob, typed_from, usual_setup

    def closed(started: bool | None) -> None:
        if started:
            ui.job_form = None
            ui.deck.run.follow(None)

    ui.job_form = ui.job_form or typed_from(usual_setup(ui.shown))
    if marked := ui.deck.features.marked:
        ui.job_form["only"] = ", ".join(entry.id for entry in marked)
    await ui.app.push_screen(NewJob(ui.session, ui.shown.config.run, ui.job_form), closed)


def pause(ui: "Workspace") -> None:
    """Pause the job, or resume it."""
    from featledger.jobs import control

    assert ui.job
    if ui.job.awaits_resume:
        _control(ui, control.resume, ui.job.number, "goes on")
    else:
        _control(ui, control.pause, ui.job.number, "pauses when this step ends")


async def stop(ui: "Workspace") -> None:
    from featledger.jobs import control
    from featledger_tui.dialogs.dialog import Confirm

    assert ui.job
    number = ui.job.number
    sequel = "Its agents are ended now. Finished items stay, and unfinished work is set aside on a branch."
    dialog = Confirm("Stop the job", f"Stop job {number}?", sequel, destroys=True)
    await ui.app.push_screen(
        dialog, lambda yes: _control(ui, control.stop, number, "is stopping") if yes else None
    )


async def note(ui: "Workspace") -> None:
    from featledger.jobs import control
    from featledger_tui.dialogs.ask import Reply

    assert ui.job
    number = ui.job.number

    def leave(text: str) -> None:
        ui.replies["note_job"].append(text)
        _control(ui, partial(control.note, text=text), number, "has your note for the agent's next turn")

    heading = ("Note", "What should the agent know?", "It goes into the prompt of its next turn.")
    await ui.app.push_screen(Reply(heading, "", ui.replies["note_job"], leave))


def _control(ui: "Workspace", verb: "Callable[[Project, int], Job]", number: int, outcome: str) -> None:
    def work() -> None:
        job = verb(ui.project, number)
        ui.session.done(f"Job {job.number} {'has ended' if job.state.has_ended else outcome}.")

    ui.session.submit(work)


def accept_lesson(ui: "Workspace") -> None:
    from featledger.agents.lessons import accept_insight

    _settle(ui, accept_insight, "Accepted: every later brief has it.")


def reject_lesson(ui: "Workspace") -> None:
    from featledger.agents.lessons import reject_insight

    _settle(ui, reject_insight, "Rejected.")


def _settle(ui: "Workspace", verb: "Callable[[Project, int], object]", outcome: str) -> None:
    lesson = ui.deck.run.lesson
    assert lesson
    ui.deck.run.move(1)  # at once, so that a quick second key is for the next lesson
    ui.session.write(verb, lesson.number, outcome=outcome)
