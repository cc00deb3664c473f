import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from threading import Event
from typing import Any

from featledger.jobs import control
from featledger.jobs.preflight import cautions
from featledger.model.config import CONFIG_NAME, optional_phases
from featledger.model.errors import ExitCode, NothingToDo, UsageError
from featledger.model.job_choice import choose_categories, read_words
from featledger.model.jobs import Job, JobState, Phase, Setup
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.views import shapes
from featledger.views.jobs import opening
from featledger_cli.common import add_yes, project_of
from featledger_cli.job_consent import start_with_consent
from featledger_cli.main import INTERRUPTED
from featledger_cli.signals import cancel_on_signal
from featledger_cli.terminal import print_json, tell

_COMMANDS = {"planner": "plans", "reviewer": "does the code review", "evaluator": "evaluates"}
_NUMBERS = {
    "workers": (int, "N", "how many agents work side by side"),
    "tries": (int, "N", "coding turns for each item before it is blocked"),
    "turn_minutes": (float, "MINUTES", "the limit for one turn of an agent"),
    "max_iterations": (int, "N", "stop after this many turns that write code or tests; 0 for no limit"),
    "max_minutes": (float, "MINUTES", "stop after this long at work; 0 for no limit"),
    "max_cost": (float, "DOLLARS", "stop when the agents have reported this cost; 0 for no limit"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = f"{parser.prog} [ID ...] [options]"
    parser.description = f"{parser.description}\nThe [run] table in {CONFIG_NAME} changes the defaults."
    parser.add_argument(
        "words",
        nargs="*",
        metavar="ID",
        help="the items to work on, by default all; a text in quotes is the description",
    )
    parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
    parser.add_argument(
        "--category",
        dest="categories",
        action="append",
        metavar="NAME",
        help="work on the items of this category; may be repeated",
    )
    parser.add_argument("--description", metavar="TEXT", help="what the job is for, which `plan` needs")
    agent = parser.add_mutually_exclusive_group()
    agent.add_argument(
        "--agent",
        choices=("claude", "codex", "pi"),
        help="the agent that writes the code (default: the one that `init` set up)",
    )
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
        help="the optional ones, with commas: `plan`, `review`, `pull-request`, `evaluate` (default: `none`)",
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
        flags = ["--max-turns"] * (name == "max_iterations") + [f"--{name.replace('_', '-')}"]
        meaning += f" (default: {getattr(Setup(), name):g})"
        parser.add_argument(*flags, dest=name, type=kind, metavar=metavar, help=meaning)
    tree = parser.add_mutually_exclusive_group()
    tree.add_argument(
        "--worktree",
        action="store_const",
        const=True,
        help="leave the commits on the job's own branch (default: each arrives on yours)",
    )
    tree.add_argument(
        "--no-worktree",
        dest="worktree",
        action="store_const",
        const=False,
        help="have one agent work in this very tree, which must be clean",
    )
    parser.add_argument(
        "--no-sandbox",
        dest="sandbox",
        action="store_const",
        const=False,
        help="leave the agent's own sandbox off, as for tests that need a local database",
    )
    add_yes(parser, "allow the agent's rights, and a pull request that holds your unpushed commits")
    parser.add_argument("--detach", action="store_true", help="run in the background, and return at once")


def run(args: Namespace) -> int:
    project = project_of(args)
    try:
        job = _create_or_resume(args, project)
    except NothingToDo as idle:  # no failure, so a script that runs it each night goes on
        tell(idle.message)
        if args.json:
            home = str(project.root)
            unstarted = Job(0, Setup(), home, home, time.time(), state=JobState.FINISHED, reason=idle.message)
            print_json(shapes.job(unstarted) | {"number": None})
        return ExitCode.OK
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
    names = ("agent", "phases", "reviewers", "worktree", "sandbox", *_COMMANDS, *_NUMBERS)
    chosen = {name: getattr(args, name) for name in names} | _chosen_work(args, project)
    job, resumed = start_with_consent(project, chosen, yes=args.yes)
    tell(opening(job, resumed=resumed))
    for caution in cautions(project, job.setup, resumed=resumed):
        tell(caution)
    return job


def _chosen_work(args: Namespace, project: Project) -> dict[str, Any]:
    if not (args.words or args.categories):
        return {"description": args.description}
    snapshot = take_snapshot(project)
    phases = snapshot.config.run.phases if args.phases is None else args.phases
    words = read_words(args.words, snapshot, plans=Phase.PLAN in phases and not args.description)
    if words.description and args.description:
        raise UsageError("A job has one description. Give it either in quotes or with `--description`.")
    return {
        "description": words.description or args.description,
        "ids": words.ids or None,
        "categories": choose_categories(args.categories or (), snapshot) or None,
    }


def _drive(args: Namespace, project: Project, job: Job) -> Job:
    from featledger.jobs.driver import drive
    from featledger_cli.render.job_feed import printing_feed

    cancel = Event()
    with printing_feed(project, job, on_stderr=args.json):
        cancel_on_signal(lambda: drive(project, job.number, cancel), cancel)
    return control.job_numbered(project, job.number)


def _phases(text: str) -> tuple[Phase, ...]:
    try:
        return () if text.strip().lower() == "none" else optional_phases(text.split(","))
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error
