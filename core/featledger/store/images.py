"""Decoding a kept picture, which anything may have written."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 40_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


class NoImage(Exception):
    """Its message says why, as a sentence."""


def read_image(path: Path, within: tuple[int, int]) -> "Image":
    """The picture in RGB on white, scaled down to fit."""
    from PIL import Image, ImageOps

    if not os.path.isfile(path):
        raise NoImage("This picture is gone.")
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit is lower
    try:
        with Image.open(path, formats=_FORMATS) as file:
            if file.width * file.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(file).convert("RGBA")
        image.thumbnail(within)
    except (Image.DecompressionBombError, MemoryError):
        raise NoImage("This picture is too large to show.") from None
    except Exception:  # each decoder has its own ways to fail
        raise NoImage("This file cannot be read as a picture.") from None
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
