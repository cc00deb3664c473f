"""The settings of a project, and those of a person."""

from dataclasses import dataclass
from typing import Literal

from featledger.model.items import digest

CONFIG_NAME = ".featledger.toml"


@dataclass(frozen=True, slots=True)
class Config:
    check: str | None = None
    timeout: float = 600.0
    gate: Literal["flow", "strict"] = "flow"
    ignore: tuple[str, ...] = ()
    stall: float = 900.0  # seconds without activity before an alarm; 0 for never

    @property
    def exam(self) -> str:
        """Names the settings that decide what a pass is worth."""
        return digest("config", self.check or "", *self.ignore)


@dataclass(frozen=True, slots=True)
class Preferences:
    """Kept outside every project, since these commands run without review."""

    notify: str = ""
    assistant: str = ""
