"""A bug's traceback goes to a file, and the user gets one sentence."""

import sys

from featledger import __version__
from featledger.model.errors import FeatledgerError
from featledger.model.text import shorten


def explain(error: Exception) -> str:
    """The message for an error that the program survives. A bug also leaves its crash log."""
    return str(error) if isinstance(error, FeatledgerError | OSError) else report_crash(error)


def report_crash(error: Exception) -> str:
    """Writes the crash log and returns the message that points to it."""
    import platform
    import traceback

    import platformdirs

    cause = shorten(f"{type(error).__name__}: {error}", 200)
    versions = f"featledger {__version__}, Python {platform.python_version()}, {platform.platform()}"
    details = "\n".join(
        [versions, f"arguments: {sys.argv[1:]}", "", "".join(traceback.format_exception(error))]
    )
    log = platformdirs.user_state_path("featledger") / "crash.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(details, encoding="utf-8", errors="backslashreplace")
    except OSError as trouble:
        return f"Unexpected error ({cause}). The details could not be saved to {log}: {trouble.strerror}."
    return f"Unexpected error ({cause}). If you report it, please attach {log}"
