from argparse import ArgumentParser, ArgumentTypeError, Namespace
from threading import Event
from typing import Any

from featledger.jobs import control
from featledger.jobs.preflight import cautions
from featledger.model.config import optional_phases
from featledger.model.errors import ExitCode
from featledger.model.jobs import Job, Phase
from featledger.project import Project
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.main import INTERRUPTED
from featledger_cli.signals import cancel_on_signal
from featledger_cli.terminal import print_json, tell

_COMMANDS = {"planner": "plans", "reviewer": "reviews", "evaluator": "evaluates"}
_NUMBERS = {
    "tries": (int, "N", "coding turns for each item before it is blocked"),
    "turn_minutes": (float, "MINUTES", "the limit for one turn of an agent"),
    "max_iterations": (int, "N", "stop after this many turns that write code or tests; 0 for no limit"),
    "max_minutes": (float, "MINUTES", "stop after this long at work; 0 for no limit"),
    "max_cost": (float, "DOLLARS", "stop when the agents have reported this cost; 0 for no limit"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("description", nargs="?", metavar="DESCRIPTION", help="what the job is for")
    agent = parser.add_mutually_exclusive_group()
    agent.add_argument("--agent", choices=("claude", "codex", "pi"), help="the agent that writes the code")
    agent.add_argument(
        "--agent-command",
        dest="agent",
        metavar="CMD",
        help="any other; it gets the prompt on stdin and the item's id in `FEATLEDGER_ITEM`",
    )
    parser.add_argument(
        "--phases",
        type=_phases,
        metavar="LIST",
        help="the optional ones, with commas: `plan`, `review`, `pull-request`, `evaluate`; or `none`",
    )
    for name, does in _COMMANDS.items():
        parser.add_argument(f"--{name}", metavar="CMD", help=f"the agent that {does}, if not the same one")
    parser.add_argument(
        "--request-review",
        dest="reviewers",
        action="append",
        metavar="LOGIN",
        help="a reviewer of the pull request; may be repeated",
    )
    for name, (kind, metavar, meaning) in _NUMBERS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=meaning)
    tree = parser.add_mutually_exclusive_group()
    tree.add_argument(
        "--worktree", action="store_const", const=True, help="work in a new worktree and branch"
    )
    tree.add_argument(
        "--no-worktree",
        dest="worktree",
        action="store_const",
        const=False,
        help="work here, whatever the config says",
    )
    parser.add_argument("--detach", action="store_true", help="run in the background, and return at once")


def run(args: Namespace) -> int:
    project = project_of(args)
    job = _create_or_resume(args, project)
    if args.detach:
        control.launch(project, job.number)
        tell("It runs in the background. `featledger job` shows it, and `featledger job stop` ends it.")
        if args.json:
            print_json(shapes.job(control.job_numbered(project, job.number)))
        return ExitCode.OK
    job = _drive(args, project, job)
    if args.json:
        print_json(shapes.job(job))
    else:
        from featledger_cli.render.jobs import print_job

        print()
        print_job(job)
    if not job.state.has_ended:
        tell("Interrupted. `featledger run` resumes the job, and `featledger job stop` ends it.")
        return INTERRUPTED
    return ExitCode.OK if control.has_succeeded(job) else ExitCode.FAILED


def _create_or_resume(args: Namespace, project: Project) -> Job:
    names = ("description", "agent", "phases", "reviewers", "worktree", *_COMMANDS, *_NUMBERS)
    chosen: dict[str, Any] = {name: getattr(args, name) for name in names}
    job, resumed = control.create_or_resume(project, **chosen)
    branch = job.branch or "a detached HEAD"
    place = f"in {job.root}" if job.setup.worktree else "in this tree"
    tell(f"Job {job.number} {'resumes' if resumed else 'starts'} {place}, on {branch}.")
    for caution in cautions(project, job.setup, resumed=resumed):
        tell(caution)
    return job


def _drive(args: Namespace, project: Project, job: Job) -> Job:
    from featledger.jobs.driver import drive
    from featledger_cli.render.job_feed import printing_feed

    cancel = Event()
    with printing_feed(project, job.number, on_stderr=args.json):
        cancel_on_signal(lambda: drive(project, job.number, cancel), cancel)
    return control.job_numbered(project, job.number)


def _phases(text: str) -> tuple[Phase, ...]:
    try:
        return () if text.strip().lower() == "none" else optional_phases(text.split(","))
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error
