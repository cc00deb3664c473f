"""Where each project's live page is, for the link in a notification. No link holds the token.

The links are kept in the user's state folder, where a sandboxed agent cannot plant one.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from featledger.model.items import digest
from featledger.store.folders import make_folder, open_private


@contextmanager
def publishing_link(root: Path, link: str) -> Iterator[None]:
    """Makes `link_to` give this link until the block ends, or the process does."""
    make_folder(_folder())
    path = _folder() / f"{digest(str(root))}-{os.urandom(8).hex()}"
    with open(path, "w", opener=open_private) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(link)
        file.flush()
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def link_to(root: Path) -> str | None:
    """The address of the project's page, while one is served."""
    for path in sorted(_folder().glob(f"{digest(str(root))}-*")):
        with suppress(OSError), path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.read() or None
            if file.read():  # its server was killed
                path.unlink()
    return None


def _folder() -> Path:
    from platformdirs import user_state_path

    return user_state_path("featledger") / "pages"
