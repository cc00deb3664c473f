"""Run a command, keep what it printed, and judge it."""

from featledger.runner.command import Outcome, run_command
from featledger.runner.infallible import cannot_fail
from featledger.runner.judgement import Judgement, judge
from featledger.runner.screen import LineCleaner, screen_lines, without_colour
from featledger.runner.tail import OutputTail

__all__ = [
    "Judgement",
    "LineCleaner",
    "Outcome",
    "OutputTail",
    "cannot_fail",
    "judge",
    "run_command",
    "screen_lines",
    "without_colour",
]
