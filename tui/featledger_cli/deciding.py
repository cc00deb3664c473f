"""Asking a person about the tests that `prove` could not settle."""

from argparse import Namespace
from functools import partial
from itertools import groupby
from pathlib import Path
from shutil import get_terminal_size
from textwrap import fill
from threading import Event

from featledger.extract.candidate import SourceLine
from featledger.extract.excerpt import excerpt
from featledger.model.agent_detection import agent_marker
from featledger.model.proving import Judged, Outcome, Proving
from featledger.model.runs import Report
from featledger.model.snapshot import Entry
from featledger.model.text import one_line, plural, printable
from featledger.project import Project
from featledger.proving.record import take
from featledger.snapshot.build import take_snapshot
from featledger_cli.signals import cancel_on_signal
from featledger_cli.terminal import ask, can_ask, tell

_MOST_TESTS_NAMED, _MOST_TESTS_SHOWN, _SOURCE_LINES = 12, 2, 20


def can_decide(args: Namespace) -> bool:
    """Whether a person is there to ask. `--yes` decides nothing."""
    return can_ask() and not (args.yes or args.json or agent_marker())


def offer_the_rest(
    args: Namespace, project: Project, proving: Proving, taken: Report, cancel: Event
) -> Report:
    """Lets a person decide on each guess that passed, and each written test that is not proven."""
    unproven = [each for each in proving.items if each.outcome is not Outcome.PROVEN]
    written = [each for each in unproven if each.written]
    if not can_decide(args):
        if written:
            tell(
                f"{plural(len(written), 'written test')} left for a person, in the workbench's prove screen "
                "or with `featledger prove --write` on a terminal."
            )
        return taken
    guesses = [each for each in unproven if each.passed and not each.written]
    count = "the guess" if len(guesses) == 1 else f"the {len(guesses)} guesses"
    undecided = [*written, *guesses] if guesses and ask(f"Go through {count} now?") else written
    if not undecided:
        return taken
    snapshot = take_snapshot(project)
    chosen = [each for each in undecided if _is_wanted(each, snapshot.find(each.key), project.root)]
    report = cancel_on_signal(partial(take, project, chosen, cancel=cancel), cancel)
    for skipped in report.skipped:
        tell(one_line(f"{skipped.id} was left out: {skipped.reason}."))
    for result in report.results:
        tell(one_line(f"{result.id}  {result.verdict}: {result.effect}"))
    return Report((*taken.results, *report.results), (*taken.skipped, *report.skipped))


def _is_wanted(each: Judged, entry: Entry, root: Path) -> bool:
    tell("")
    _say(f"{each.id}: {entry.item.title}")
    for number, step in enumerate(entry.item.steps, 1):
        _say(step, f"  {number}. ")
    for picture in each.pictures:
        tell("  " + one_line(f"{picture.step}: {picture.path}"))
    for line in filter(None, (each.why, each.second_turn)):
        _say(line)
    if each.written:
        for name, data in each.written:
            tell(printable(f"--- {name}\n{data.decode(errors='replace')}"))
        is_false = each.outcome is Outcome.FAILING
        return ask("Take this test, and the claim back?" if is_false else "Take this test as its check?")
    if 0 < len(each.tests) <= _MOST_TESTS_SHOWN:
        for test in each.tests:
            source = excerpt(root, SourceLine(test.file, test.line), _SOURCE_LINES)
            tell("\n".join([one_line(f"--- {test.file}:{test.line}"), *(text for _, text in source)]))
    else:
        _name_tests(each)
    return ask("Do they show that it works, and go on record as its proof?")


def _name_tests(each: Judged) -> None:
    for file, tests in groupby(each.tests[:_MOST_TESTS_NAMED], key=lambda test: test.file):
        first, *others = tests
        tell(one_line(f"--- {file}:{first.line}"))
        for test in (first, *others):
            _say(test.name, "  - ")
    if (more := len(each.tests) - _MOST_TESTS_NAMED) > 0:
        tell(f"  and {more} more")
    if not each.tests:
        tell(one_line(f"$ {each.command}"))


def _say(text: str, lead: str = "") -> None:
    width = get_terminal_size().columns
    tell(fill(one_line(text), width, initial_indent=lead, subsequent_indent=" " * len(lead)))
