"""Serving the kept pictures, and no other file."""

import io
import os
from pathlib import Path
from threading import Lock
from urllib.parse import quote

from starlette.exceptions import HTTPException

from featledger.project import Project
from featledger.store.artifacts import artifacts_of
from featledger.store.images import NoImage, read_image
from featledger.store.page_token import sign

_SIZE = (1600, 4000)
_decoding = Lock()  # one large picture takes over 100 MB


def address(number: int, project: Project, path: Path) -> str | None:
    """The signed URL of a picture, unless it lies outside the kept artifacts."""
    top = _artifacts(project)
    if not path.is_relative_to(top):
        return None
    served = f"/p/{number}/picture/{path.relative_to(top)}"
    return f"{quote(served, errors='replace')}?signature={sign(served)}"


def as_jpeg(project: Project, name: str) -> bytes:
    """A kept picture, encoded anew so that none of the file's own bytes is sent."""
    top = _artifacts(project)
    top = top.parent.resolve() / top.name
    path = top / name
    # The real path differs if there is a link or a `..` on the way.
    if "\0" in name or not path.is_relative_to(top) or os.path.realpath(path) != str(path):
        raise HTTPException(404, "There is no such picture.")
    try:
        with _decoding:
            read_image(path, _SIZE).save(encoded := io.BytesIO(), "JPEG", quality=85)
    except NoImage as error:
        raise HTTPException(404, str(error)) from None
    return encoded.getvalue()


def _artifacts(project: Project) -> Path:
    return artifacts_of(project.store.logs / "any").parent.absolute()
