"""How a verification reports its progress."""

from featledger.model.runs import Result


class Listener:
    """Receives the progress of a verification, on the threads that run it."""

    def planned(self, total: int) -> None:
        """Reports how many items this call will run."""

    def advanced(self, done: int) -> None:
        """Reports how many of them are settled, where the work has no results to report."""

    def estimated(self, seconds: float) -> None:
        """Reports how long the rest may take. Not called while there is nothing to go by."""

    def started(self, id: str, command: str) -> None:
        """Reports that a command or its retry began. `id` is an item's, PROJECT_CHECK or MERGED_RUN."""

    def output(self, chunk: bytes) -> None:
        """Reports raw bytes from the command's terminal. Not called where commands run side by side."""

    def finished(self, result: Result) -> None:
        """Reports an item's result, once per item."""
