"""The settings of a project, and those of a person."""

from typing import Literal

from featledger.model.items import digest
from featledger.model.jobs import Setup
from featledger.model.records import record

CONFIG_NAME = ".featledger.toml"
LESSONS_NAME = "LESSONS.md"
REVIEWED_LISTS = ("ignore", "lint", "protect")  # with `check`, the settings whose edits wait for a person
RUN_COMMANDS = ("agent", "planner", "reviewer", "evaluator")  # and these, under [run]


@record
class Config:
    check: str | None = None
    timeout: float = 600.0
    gate: Literal["flow", "strict"] = "flow"
    ignore: tuple[str, ...] = ()
    stall: float = 900.0  # seconds without activity before an alarm; 0 for never
    lint: tuple[str, ...] = ()  # commands for a file that an agent wrote, each perhaps behind "PATTERN: "
    protect: tuple[str, ...] = ()  # what an agent may not edit, as .gitignore patterns
    run: Setup = Setup()

    @property
    def run_commands(self) -> dict[str, str]:
        return {name: getattr(self.run, name) for name in RUN_COMMANDS}

    @property
    def spec_hash(self) -> str:
        """Names the settings that decide what a pass is worth, and what holds an agent to the rules."""
        guards = [f"\n{name} {each}" for name in ("lint", "protect") for each in getattr(self, name)]
        guards += [f"\nrun.{name} {command}" for name, command in self.run_commands.items() if command]
        return digest("config", self.check or "", *self.ignore, *guards)


@record
class Preferences:
    """Kept outside every project, since these commands run without review."""

    notify: str = ""
    assistant: str = ""
    lessons: str = ""  # a file that projects share; a project may not name one, since we write to it
