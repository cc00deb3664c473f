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

Answer = TypeVar("Answer")


class Modal(ModalScreen[Answer]):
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
