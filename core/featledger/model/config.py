"""The settings of a project, and those of a person."""

from dataclasses import dataclass
from typing import Literal

from featledger.model.items import digest

CONFIG_NAME = ".featledger.toml"
REVIEWED_LISTS = ("ignore", "lint", "protect")  # with `check`, the settings whose edits wait for a person


@dataclass(frozen=True, slots=True)
class Config:
    check: str | None = None
    timeout: float = 600.0
    gate: Literal["flow", "strict"] = "flow"
    ignore: tuple[str, ...] = ()
    stall: float = 900.0  # seconds without activity before an alarm; 0 for never
    lint: tuple[str, ...] = ()  # commands for a file that an agent wrote, each perhaps behind "PATTERN: "
    protect: tuple[str, ...] = ()  # what an agent may not edit, as .gitignore patterns

    @property
    def exam(self) -> str:
        """Names the settings that decide what a pass is worth, and what holds an agent to the rules."""
        guards = [f"\n{name} {each}" for name in ("lint", "protect") for each in getattr(self, name)]
        return digest("config", self.check or "", *self.ignore, *guards)


@dataclass(frozen=True, slots=True)
class Preferences:
    """Kept outside every project, since these commands run without review."""

    notify: str = ""
    assistant: str = ""
