"""The crash log, which the workbench writes too."""

from featledger_tui.crash_log import report_crash

__all__ = ["report_crash"]
