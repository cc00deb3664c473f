"""Asking the planner, in a copy of the project, so that nothing that it changes reaches the user's folder."""

import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from featledger.agents.clients.presets import agent_in, command_for
from featledger.agents.clients.run import run_agent
from featledger.agents.clients.stream import Reply
from featledger.git.repository import init_repository
from featledger.jobs.turns.answers import UNREADABLE_PLAN, read_plan
from featledger.jobs.turns.prompts import fill
from featledger.model.config import Config
from featledger.model.errors import ExitCode, FeatledgerError, GitError
from featledger.model.jobs import Ending, Phase, Setup
from featledger.process.temporary import temporary_folder
from featledger.project import Project

_MOST_BYTES = 200 * 1024 * 1024  # of the copy, which takes the smallest files first
_RELATIVE_PATH = re.compile(r"(?<!\S)(?<!> )[\w.][\w./-]*(?!\S)")


class NoPlan(FeatledgerError):
    code = "no_plan"
    exit_code = ExitCode.FAILED


@dataclass(frozen=True, slots=True)
class Planner:
    project: Project
    config: Config
    setup: Setup
    cancel: Event
    say: Callable[[str], None]

    def ask(self, texts: dict[str, str], tries: int) -> str:
        """An answer that holds a plan. `texts` fill the prompt's placeholders."""
        template = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
        log, problem = self.project.store.folder / "plans" / "planner.log", ""
        for _ in range(tries):
            if problem:
                self.say(f"{problem} Asking again.")
                texts = texts | {"comments": f"Your last answer was of no use. {problem}"}
            reply = self._run(fill(template, texts), log)
            if reply.ending is Ending.EXITED and read_plan(reply.message):
                return reply.message
            problem = reply.problem or UNREADABLE_PLAN
            if reply.ending not in (Ending.EXITED, Ending.FAILED):
                break
        raise NoPlan(f"The planner gave no usable plan. {problem.rstrip('.')}. Its output is in {log}")

    def _run(self, prompt: str, log: Path) -> Reply:
        with temporary_folder() as folder:
            copy = folder / (self.project.root.name or "project")
            self._copy_to(copy)
            agent = _with_files_found(agent_in(self.setup, Phase.PLAN), copy)
            return run_agent(
                command_for(agent, copy, self.project.store.folder, read_only=True),
                prompt,
                cwd=copy,
                env={"FEATLEDGER_ITEM": Phase.PLAN, "FEATLEDGER_PHASE": Phase.PLAN},
                timeout=self.setup.turn_minutes * 60,
                cancel=self.cancel,
                on_event=lambda kind, text: None,
                log=log,
            )

    def _copy_to(self, copy: Path) -> None:
        """Copies the code and the ledger. A link becomes a file, since it would lead back."""
        copy.mkdir()
        with suppress(GitError):
            init_repository(copy)  # Codex starts in no other folder
        files, room = self.project.code_files(self.config), _MOST_BYTES
        for name in (self.project.name, *sorted(files, key=lambda name: files[name].st_size)):
            source = self.project.root / name
            with suppress(OSError):
                if source.is_file() and not self.cancel.is_set() and source.stat().st_size <= room:
                    room -= source.stat().st_size
                    (copy / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(source, copy / name)


def _with_files_found(command: str, copy: Path) -> str:
    """Gives in full the paths of files that the copy lacks, as in `../planner.sh`."""

    def found(word: re.Match[str]) -> str:
        is_lacking = "/" in word[0] or "." in word[0]
        is_lacking = is_lacking and Path(word[0]).is_file() and not (copy / word[0]).exists()
        return shlex.quote(str(Path(word[0]).absolute())) if is_lacking else word[0]

    return _RELATIVE_PATH.sub(found, command)
