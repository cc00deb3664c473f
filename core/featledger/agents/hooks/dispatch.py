"""From one hook call to its answer. No fault of ours gets past here: it is logged, and we have no opinion.

Most calls concern nothing of ours and end without opening the project, so heavy imports come late.
"""

from __future__ import annotations

import json
import os

from featledger.agents.hooks.check_watch import CheckWatch
from featledger.agents.hooks.hosts import HOSTS
from featledger.agents.hooks.prefilter import is_same_file, may_be_caught, may_deny, may_start
from featledger.agents.hooks.project_cache import Search
from featledger.store.activity import add_activity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from featledger.agents.hooks.event import Event, ProjectInfo
    from featledger.model.activity import Kind
    from featledger.project import Project

    Step = Callable[["Call", Event, ProjectInfo], str | None]


class Call:
    def __init__(self, host: str, ledger: str | None = None, read_only: bool = False) -> None:
        self.host = host
        self.faults: list[str] = []
        self._ledger = ledger
        self._read_only = read_only
        self._search: Search | None = None
        self._place: ProjectInfo | None = None

    def answer(self, read: Callable[[], bytes | str]) -> dict[str, Any] | None:
        """The host's own JSON for the event that `read` gives, or None for no opinion."""
        try:
            if (host := HOSTS.get(self.host)) is None:
                raise ValueError(f"{self.host!r} is none of {', '.join(HOSTS)} and git")
            payload = json.loads(read())
            if not isinstance(payload, dict):
                raise ValueError("the event is not a JSON object")
            event = host.read(payload)
            if event is None:
                return None
            place = self._enter(event.cwd, afresh=event.phase in ("start", "stop"))
            former = self._search.former if self._search and event.phase == "after" else None
            texts = [self._attempt(Call._catch_displacing, event, former)] if former else []
            texts += [self._attempt(step, event, place) for step in _STEPS[event.phase]] if place else []
            return host.reply(payload, "\n\n".join(filter(None, texts))) if any(texts) else None
        except Exception as error:
            self.fault(error)
            return None

    def refusal_of_commit(self) -> str | None:
        try:
            from featledger.agents.hooks.pre_commit import refuse_commit

            # It may run inside an agent's command, whose own hook needs what was found before.
            place = self._enter(".", afresh=True, keep=False)
            return self._tell("denied", refuse_commit(self._project())) if place else None
        except Exception as error:
            self.fault(error)
            return None

    def fault(self, error: Exception | str) -> None:
        text = error if isinstance(error, str) else f"{type(error).__name__}: {error}"
        self.faults.append(text)
        try:
            if self._search is None:
                self._enter(".")
            self._note("fault", text)
        except Exception as further:
            self.faults.append(f"That could not be logged: {further}")

    def _enter(self, cwd: str, afresh: bool = False, keep: bool = True) -> ProjectInfo | None:
        home = os.environ.get(HOSTS[self.host].home_variable, "") if self.host in HOSTS else ""
        self._search = Search(cwd, self._ledger, home, self._read_only)
        self._place = self._search.place(afresh, keep)
        return self._place

    def _project(self) -> Project:
        project = self._search.project() if self._search else None
        if project is None:
            raise FileNotFoundError("the ledger has gone")
        return project

    def _attempt(self, step: Step, event: Event, place: ProjectInfo) -> str | None:
        """Runs one step and logs any fault, so that the other steps still run."""
        try:
            return step(self, event, place)
        except Exception as error:
            self.fault(error)
            return None

    def _note(self, kind: Kind, text: str, id: str | None = None) -> None:
        if self._place and not self._read_only:
            try:
                add_activity(self._place.activity_log, self.host, kind, text, id)
            except OSError as error:  # a full disk must not cost the answer
                self.faults.append(f"Activity could not be logged: {error}")

    def _tell(self, kind: Kind, text: str | None, id: str | None = None) -> str | None:
        if text:
            self._note(kind, text, id)
        return text

    def _brief(self, event: Event, place: ProjectInfo) -> str | None:
        from featledger.agents.brief import take_brief
        from featledger.agents.hooks.stop import note_session
        from featledger.snapshot.build import take_snapshot

        project = self._project()
        snapshot = take_snapshot(project)
        text = take_brief(project, snapshot)
        if not self._read_only:
            try:
                note_session(project, snapshot, event.conversation)
            except OSError as error:  # a full disk must not cost the brief
                self.fault(error)
        self._note("briefed", "A session began")
        return text

    def _look(self, event: Event, place: ProjectInfo) -> None:
        from featledger.agents.hooks.after_tool import note_what_is_there

        note_what_is_there(self._project())

    def _note_starters(self, event: Event, place: ProjectInfo) -> None:
        """Before a call, notes what is open already. What is open only after it is that call's doing."""
        if self._read_only or not may_start(place, event):
            return
        from featledger.agents.hooks.starters import starters
        from featledger.model.errors import ConfigError, LedgerError
        from featledger.snapshot.build import take_snapshot

        project = self._project()
        try:
            snapshot = take_snapshot(project)
        except (ConfigError, LedgerError):  # the guards tell the agent
            return
        starters(project, snapshot, None if event.phase == "before" else event)

    def _deny(self, event: Event, place: ProjectInfo) -> str | None:
        if not may_deny(place, event):
            return None
        reason = None
        if event.paths:
            from featledger.agents.hooks.before_edit import deny_edit

            reason = deny_edit(self._project(), event)
        if event.command is not None and not reason:
            from featledger.agents.hooks.before_shell import deny_command

            reason = deny_command(self._project(), event)
        return self._tell("denied", reason)

    def _deny_rival(self, event: Event, place: ProjectInfo) -> str | None:
        for path in event.paths:
            if os.path.realpath(path).lower() in place.rivals and not is_same_file(path, place.ledger):
                from featledger.agents.hooks.ledger_file import deny_rival

                if reason := deny_rival(place, event, path):
                    return self._tell("denied", reason)
        return None

    def _catch_displacing(self, event: Event, former: ProjectInfo) -> str | None:
        if self._place and self._place.ledger == former.ledger:
            return None
        from featledger.agents.hooks.ledger_file import caught_displacing

        text = caught_displacing(former, self._place)
        if text and not self._place:
            self._place = former  # its log is the only one there is
        return self._tell("caught", text)

    def _record(self, event: Event, place: ProjectInfo) -> None:
        if event.command is not None and not event.paths:
            self._note("ran", event.command)
        for path in () if event.failed else event.paths:
            self._note("wrote", os.path.realpath(path).removeprefix(f"{place.root}/"))

    def _catch(self, event: Event, place: ProjectInfo) -> str | None:
        if not may_be_caught(place, event):
            return None
        from featledger.agents.hooks.after_tool import caught

        return self._tell("caught", caught(self._project(), event))

    def _watch_tests(self, event: Event, place: ProjectInfo) -> str | None:
        """Before a call, notes how the checks' files stand. After it, tells what they lost."""
        if self._read_only or not (event.paths or event.command is not None or event.phase == "start"):
            return None
        watch, text = CheckWatch(place), None
        known = set(watch.record["stats"])
        if is_due := watch.is_due_for_listing(event):
            from featledger.agents.hooks.accepted_tests import list_watched

            list_watched(self._project(), watch)
        moved = watch.moved(event)
        moved += [
            name for name in watch.written(event) if name in watch.record["stats"] and name not in known
        ]
        if moved and event.phase == "after":
            from featledger.agents.hooks.accepted_tests import losses

            text = losses(self._project(), watch, moved)
        if moved or is_due:
            watch.save()
        return self._tell("caught", text)

    def _lint(self, event: Event, place: ProjectInfo) -> str | None:
        if event.failed or self._read_only or not (place.linted and event.paths):
            return None
        from featledger.agents.hooks.lint_rules import linted_names

        if not (names := linted_names(place.root, event.paths, place.linted)):
            return None
        from featledger.agents.hooks.lint import lint_files

        linting = lint_files(self._project(), names)
        for fault in linting.faults:
            self.fault(fault)
        return self._tell("lint", linting.feedback)

    def _stop(self, event: Event, place: ProjectInfo) -> str | None:
        if self._read_only:  # send-backs could not be counted
            return None
        from featledger.agents.hooks.stop import judge_stop

        stop = judge_stop(self._project(), event.conversation)
        self._note("sent_back" if stop.sent_back else "stopped", stop.text, stop.id)
        return stop.text if stop.sent_back else None


_STEPS: dict[str, tuple[Step, ...]] = {
    "start": (Call._brief, Call._look, Call._watch_tests),
    "before": (Call._note_starters, Call._deny, Call._deny_rival, Call._watch_tests),
    "started": (Call._note_starters,),
    "after": (Call._record, Call._note_starters, Call._catch, Call._watch_tests, Call._lint),
    "stop": (Call._stop,),
}
