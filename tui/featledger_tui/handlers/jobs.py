"""Starting a job, steering it, and settling its lessons."""

from typing import TYPE_CHECKING

from featledger_tui.panes.run import open_job

if TYPE_CHECKING:
    from featledger.model.jobs import Job
    from featledger_tui.dialogs.new_job import Typed
    from featledger_tui.screen import MainScreen


class Steering:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen, self._app, self._session = screen, screen.app, screen.session
        self._typed: Typed | None = None
        self._notes: list[str] = []

    @property
    def _job(self) -> "Job":
        job = open_job(self._screen.snapshot)
        assert job
        return job

    async def do_new_job(self) -> None:
        from featledger_tui.dialogs.new_job import NewJob, typed_from, usual_setup

        def closed(started: bool | None) -> None:
            if started:
                self._typed = None
                self._screen.deck.run.turn_to(0)

        snapshot = self._screen.snapshot
        assert snapshot
        configured = snapshot.config.run
        self._typed = self._typed or typed_from(usual_setup(snapshot))
        await self._app.push_screen(NewJob(self._session, configured, self._typed), closed)

    def do_pause_job(self) -> None:
        if self._job.awaits_resume:
            self._control("resume", outcome="goes on")
        else:
            self._control("pause", outcome="pauses when this step ends")

    async def do_stop_job(self) -> None:
        from featledger_tui.dialogs.confirm import Confirm

        def answered(yes: bool | None) -> None:
            if yes:
                self._control("stop", outcome="is stopping")

        job = self._job
        sequel = "Its agent is ended now. Finished items stay, and unfinished work is set aside on a branch."
        await self._app.push_screen(Confirm("Stop the job", f"Stop job {job.number}?", sequel), answered)

    async def do_note_job(self) -> None:
        from featledger_tui.dialogs.reply import Reply

        def leave(text: str) -> None:
            self._notes.append(text)
            self._control("note", text, outcome="has your note for the agent's next turn")

        heading = ("Note", "What should the agent know?", "It goes into the prompt of its next turn.")
        await self._app.push_screen(Reply(heading, "", self._notes, leave))

    def _control(self, verb: str, *details: str, outcome: str) -> None:
        def work() -> None:
            from featledger.jobs import control

            job = getattr(control, verb)(self._session.project, *details)
            self._session.done(f"Job {job.number} {'has ended' if job.state.has_ended else outcome}.")

        self._session.submit(work)

    def do_accept_lesson(self) -> None:
        self._settle("accept_insight", "Accepted: every later brief has it.")

    def do_reject_lesson(self) -> None:
        self._settle("reject_insight", "Rejected.")

    def _settle(self, verb: str, outcome: str) -> None:
        tab = self._screen.deck.run
        lesson = tab.lesson
        assert lesson
        # At once, so that a quick second key is for the next lesson.
        tab.move(1)

        def work() -> None:
            from featledger.agents import lessons

            getattr(lessons, verb)(self._session.project, lesson.number)
            self._session.done(outcome)

        self._session.submit(work)
