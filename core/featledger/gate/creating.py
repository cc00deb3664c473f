"""A project's first ledger."""

from pathlib import Path

from featledger.ledger.find import NAMES
from featledger.model.errors import WriteError

_EMPTY = b'{\n  "features": []\n}\n'


def create_ledger(folder: Path) -> Path:
    """An empty ledger under the usual name. One that has appeared there meanwhile is left as it is."""
    path = folder / NAMES[0]
    try:
        with path.open("xb") as file:
            file.write(_EMPTY)
    except OSError as error:
        if not (isinstance(error, FileExistsError) and path.is_file()):
            raise WriteError(f"Could not create {path}: {error.strerror}.") from error
    return path
