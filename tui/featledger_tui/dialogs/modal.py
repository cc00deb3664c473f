"""A screen over the dimmed workbench."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from rich.console import RenderableType
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.renderables.background_screen import BackgroundScreen
from textual.screen import ModalScreen

from featledger_tui.keymap import AsksYes

Answer = TypeVar("Answer")


class Modal(ModalScreen[Answer], AsksYes):
    destroys = False  # then only `y` agrees, and not an Enter that was meant for something else

    @property
    def yes_key(self) -> str:
        return "y" if self.destroys else "Enter"

    def enter_agrees(self) -> bool:
        keys = self._bindings.key_to_bindings
        return "y" in keys and "enter" not in keys and not self.destroys

    def render(self) -> RenderableType:
        behind = super().render()
        return _Backdrop(behind.screen, behind.color) if isinstance(behind, BackgroundScreen) else behind


class _Backdrop(BackgroundScreen):
    """The dimmed screen behind. It blends each style once; Textual would blend each piece of text."""

    @classmethod
    def process_segments(cls, segments: Iterable[Segment], color: Color) -> Iterable[Segment]:
        return (Segment(text, _dimmed(style, color), control) for text, style, control in segments)


@lru_cache(256)
def _dimmed(style: Style | None, color: Color) -> Style | None:
    (dimmed,) = BackgroundScreen.process_segments([Segment("", style)], color)
    return dimmed.style
