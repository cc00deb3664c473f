"""Writing a report to the file that the user named."""

from pathlib import Path

from featledger.model.config import CONFIG_NAME
from featledger.model.errors import UsageError, WriteError
from featledger.notes.find import find_backlog, find_journal
from featledger.project import Project


def save_report(project: Project, path: Path, text: str) -> None:
    """Never over one of the files that the report is made from."""
    root, ledger = project.root, project.ledger
    sources = {
        "ledger": ledger,
        "backlog": find_backlog(root, ledger),
        "journal": find_journal(root, ledger),
        "config": root / CONFIG_NAME,
    }
    try:
        for what, source in sources.items():
            if source and source.exists() and path.exists() and path.samefile(source):
                raise UsageError(f"{path} is the {what}. Name another file for the report.")
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from error
