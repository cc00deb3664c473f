"""Files, git and the store in; one immutable snapshot out."""

from featledger.snapshot.build import runs_of, take_snapshot
from featledger.snapshot.project import Project, open_project

__all__ = ["Project", "open_project", "runs_of", "take_snapshot"]
