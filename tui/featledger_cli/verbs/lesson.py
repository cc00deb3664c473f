from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict

from featledger.agents import lessons
from featledger.gate.permissions import require_person
from featledger.gate.transaction import require_writable
from featledger.model.errors import UsageError
from featledger.model.jobs import Insight
from featledger.model.text import one_line, plural, spaced
from featledger.project import Project
from featledger_cli.common import Action, add_actions, add_yes, confirm, project_of, usages
from featledger_cli.terminal import print_json, tell

_ACTIONS = {
    "list": Action("[--all]", "List the lessons that wait."),
    "add": Action("TEXT", "Record what was learnt."),
    "accept": Action("N...", "Write these into the lessons file. People only."),
    "reject": Action("N...", "Turn these down. People only."),
}


def add_arguments(parser: ArgumentParser) -> None:
    add_actions(parser, _ACTIONS, "The default is `list`")
    parser.add_argument("--all", action="store_true", help="list the settled ones too")
    add_yes(parser)


def run(args: Namespace) -> None:
    action, *operands = args.words or ["list"]
    project = project_of(args)
    if action == "list" and not operands:
        _list(args, project)
    elif action == "add" and operands:
        _show(args, [lessons.record(project, " ".join(operands))])
    elif action in ("accept", "reject") and operands and all(map(str.isdecimal, operands)):
        _show(args, _settle(args, project, action, list(dict.fromkeys(map(int, operands)))))
    else:
        raise UsageError(f"`featledger lesson` takes one of: {usages(_ACTIONS)}.")


def _list(args: Namespace, project: Project) -> None:
    insights = [each for each in lessons.insights_of(project) if args.all or each.state in lessons.OPEN]
    _show(args, insights, listing=True)
    if args.json:
        return
    if not insights:
        tell("No proposed lesson waits. Record one: featledger lesson add TEXT")
    elif proposed := [each for each in insights if each.state == "proposed"]:
        print(f"\n{lessons.lesson_diff(project, *proposed)}")
        tell("Settle each: featledger lesson accept N, or featledger lesson reject N")


def _settle(args: Namespace, project: Project, action: str, numbers: list[int]) -> list[Insight]:
    require_person(f"{action} a lesson")
    require_writable(project)
    insights = [lessons.find_insight(project, number) for number in numbers]
    if action == "accept":
        tell(lessons.lesson_diff(project, *insights) or "The lessons file says so already.")
    confirm(args, f"{action.capitalize()} {plural(len(insights), 'lesson')}?")
    settle = lessons.accept_insight if action == "accept" else lessons.reject_insight
    return [settle(project, number) for number in numbers]


def _show(args: Namespace, insights: Sequence[Insight], *, listing: bool = False) -> None:
    if args.json:
        shapes = list(map(asdict, insights))
        print_json(shapes if listing or len(shapes) > 1 else shapes[0])
        return
    width = max((len(str(each.number)) for each in insights), default=0)
    for each in insights:
        print(f"{each.number:>{width}} {spaced(each.state):<11} {one_line(each.text)}")
