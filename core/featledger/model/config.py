"""The settings of `.featledger.toml`."""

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

    @property
    def exam(self) -> str:
        """Names the settings that decide what a pass is worth."""
        return digest("config", self.check or "", *self.ignore)
