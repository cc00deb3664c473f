"""Many plain test commands as one run, whose report can show that some of them would pass."""

from featledger.runner.batch.merged import run_merged
from featledger.runner.batch.plain import Plain, read_plain
from featledger.runner.batch.planning import mergeable_groups
from featledger.runner.batch.showing import Passed, Showing

__all__ = ["Passed", "Plain", "Showing", "mergeable_groups", "read_plain", "run_merged"]
