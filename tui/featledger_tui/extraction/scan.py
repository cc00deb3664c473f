"""One extraction, run off the UI thread, and how far it has come."""

from featledger.extract.inventory import Inventory, extract
from featledger.project import Project
from featledger.store.crash_log import explain


class _Unwanted(Exception):
    pass


class Scan:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.share, self.stage, self.problem = 0.0, "", ""
        self.inventory: Inventory | None = None
        self._wanted = True

    def run(self) -> None:
        project = self.project
        try:
            self.inventory = extract(project if project.ledger.exists() else project.root, self._advance)
        except Exception as error:  # A bug in a pass must not end the workbench.
            self.problem = explain(error)

    def cancel(self) -> None:
        """Stop the scan before its next pass."""
        self._wanted = False

    def _advance(self, done: int, total: int, stage: str) -> None:
        if not self._wanted:
            raise _Unwanted
        self.share, self.stage = done / total, stage
