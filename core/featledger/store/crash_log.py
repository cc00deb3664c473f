"""A bug's traceback goes to a file, and the user gets one sentence."""

import sys

from featledger import __version__
from featledger.model.errors import FeatledgerError
from featledger.model.secrets import mask
from featledger.model.text import shorten
from featledger.store.folders import write_private


def explain(error: Exception) -> str:
    """The message for an error that the program survives. A bug also leaves its crash log."""
    return mask(str(error)) if isinstance(error, FeatledgerError | OSError) else report_crash(error)


def report_crash(error: Exception) -> str:
    """Writes the crash log and returns the message that points to it."""
    import platform
    import shlex
    import traceback

    import platformdirs

    cause = shorten(mask(f"{type(error).__name__}: {error}"), 200)
    versions = f"featledger {__version__}, Python {platform.python_version()}, {platform.platform()}"
    details = "\n".join(
        [versions, f"arguments: {shlex.join(sys.argv[1:])}", "", "".join(traceback.format_exception(error))]
    )
    log = platformdirs.user_state_path("featledger") / "crash.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.unlink(missing_ok=True)  # an earlier one may be readable by others
        write_private(log, mask(details).encode(errors="backslashreplace"))
    except OSError as trouble:
        return f"Unexpected error ({cause}). The details could not be saved to {log}: {trouble.strerror}."
    return f"Unexpected error ({cause}). If you report it, please attach {log}"
