"""The pictures that a check or a person left as evidence."""

from pathlib import Path
from typing import NamedTuple


class Picture(NamedTuple):
    path: Path  # absolute. The size cap may drop the file at any time, and it may be no image at all
    step: str  # what it shows: its file's name, without a leading number or the suffix


class Gallery(NamedTuple):
    """The pictures of one run, walk-through or claim, in order."""

    title: str
    good: bool
    pictures: tuple[Picture, ...]
    time: float | None = None


class Shot(NamedTuple):
    """A picture, with the gallery that says when and why it was taken."""

    gallery: Gallery
    picture: Picture
