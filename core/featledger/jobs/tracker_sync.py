"""Syncing with the person's tracker while a job runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from featledger.config.loader import read_preferences
from featledger.jobs.context import JobContext
from featledger.model.errors import FeatledgerError
from featledger.model.jobs import JobState
from featledger.model.secrets import mask
from featledger.project import open_project


@contextmanager
def syncing(context: JobContext) -> Iterator[None]:
    """Syncs the person's tree every so often, as they might themselves, and once more at the end."""
    if not (seconds := _interval(context)):
        yield
        return
    ended, told = Event(), set[str]()

    def repeat() -> None:
        while not ended.is_set():
            # A job in that tree would take the sync's edits for its agent's.
            if not context.job.setup.in_place or context.job.state is JobState.PARKED:
                _sync(context, ended, told)
            ended.wait(seconds)

    thread = Thread(target=repeat, name="tracker", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
    thread.join()
    _sync(context, context.signal, told)


def _interval(context: JobContext) -> float:
    try:
        if not any(each.every for each in read_preferences().tracker):
            return 0
        from featledger.trackers.sync.run import settings_for  # it loads the clients

        return settings.every if (settings := settings_for(context.home)) else 0
    except FeatledgerError as error:
        context.say("error", f"It does not sync: {error.message}")
        return 0


def _sync(context: JobContext, cancel: Event, told: set[str]) -> None:
    """A tracker's trouble never stops the job, and is told once."""
    from featledger.trackers.sync.run import sync, tracker_for

    try:
        home = open_project(context.home.root, ledger=context.home.ledger)  # this thread's own
        outcome = sync(home, tracker_for(home, cancel))
    except (FeatledgerError, OSError) as error:
        troubles = [str(error)]
    else:
        if outcome.pulled or outcome.pushed:
            context.say(
                "job", f"Synced with the tracker: {len(outcome.pulled)} in, {len(outcome.pushed)} out."
            )
        troubles = [*outcome.problems, *(f"{each.key} changed on both sides." for each in outcome.conflicts)]
        troubles += ["Writes wait for your consent. Run `featledger sync`."] * bool(outcome.held)
    for trouble in dict.fromkeys(troubles):
        if trouble not in told and not cancel.is_set():
            told.add(trouble)
            context.say("error", f"Sync: {mask(trouble)}")
