from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from featledger.jobs import control
from featledger.model.errors import UsageError
from featledger.model.jobs import Job, current_job, open_jobs
from featledger.project import Project
from featledger.views import shapes
from featledger_cli.common import Action, add_actions, project_of, usages
from featledger_cli.terminal import print_json, tell

_ACTIONS = {
    "list": Action("", "List this tree's jobs, newest first."),
    "pause": Action(
        "[N]", "Let the turn in hand finish, then wait until `featledger job resume`. No work is lost."
    ),
    "resume": Action("[N]", "Let a paused job go on, or restart an interrupted one in the background."),
    "stop": Action("[N]", "End the job now. Its commits stay, and unfinished work is kept aside."),
    "note": Action("TEXT", "Give the agent this text on its next turn."),
    "prompts": Action("", "Copy the agent's prompts into the project, for you to edit."),
}
_NO_JOB = "No job has run in this tree. `featledger run` starts one."


def add_arguments(parser: ArgumentParser) -> None:
    add_actions(
        parser,
        _ACTIONS,
        "A number shows that job. With no action it shows those under way, or else the latest",
    )
    parser.add_argument("--job", type=int, metavar="N", help="which job; by default the one under way")


def run(args: Namespace) -> None:
    project = project_of(args)
    match args.words:
        case [] if args.job is None:
            _show_current(args, project)
        case []:
            _show(args, project, control.job_numbered(project, args.job))
        case [number] if number.isdecimal():
            _show(args, project, control.job_numbered(project, int(number)))
        case ["list"]:
            _list(args, control.jobs_of(project))
        case ["pause" | "resume" | "stop" as action, number] if number.isdecimal() and args.job is None:
            args.words, args.job = [action], int(number)
            run(args)
        case ["pause"]:
            job = control.pause(project, _meant(args, project))
            _answer(args, job, "pauses when the step in hand is done")
        case ["resume"]:
            _answer(args, control.resume(project, _meant(args, project)), "goes on")
        case ["stop"]:
            _stop(args, project)
        case ["note", *words]:
            job = control.note(project, _meant(args, project), " ".join(words))
            _answer(args, job, "gives that to the agent on its next turn")
        case ["prompts"]:
            _copy_prompts(args, project)
        case _:
            raise UsageError(f"`featledger job` takes one of these, or nothing: `N`; {usages(_ACTIONS)}.")


def _meant(args: Namespace, project: Project) -> int:
    if args.job is not None:
        return control.job_numbered(project, args.job).number
    numbers = [str(job.number) for job in open_jobs(control.jobs_of(project))]
    if len(numbers) > 1:
        raise UsageError(f"Several jobs are under way here: {', '.join(numbers)}. Name one with `--job N`.")
    return control.open_number(project)


def _show_current(args: Namespace, project: Project) -> None:
    """Shows every job that is under way, or else the latest. JSON has room for one."""
    jobs = control.jobs_of(project)
    for earlier in () if args.json else open_jobs(jobs)[:0:-1]:
        _show(args, project, earlier)
        print()
    _show(args, project, current_job(jobs))


def _stop(args: Namespace, project: Project) -> None:
    job = control.stop(project, _meant(args, project))
    if not job.state.has_ended:
        tell(f"Stopping job {job.number}…")
        job = control.wait_for_end(project, job.number)
    _show(args, project, job)


def _copy_prompts(args: Namespace, project: Project) -> None:
    from featledger.jobs.turns.prompts import copy_prompts

    copied = copy_prompts(project)
    if args.json:
        print_json([{"path": path, "written": written} for path, written in copied.items()])
    else:
        print("\n".join(f"{'Wrote' if written else 'Kept '} {path}" for path, written in copied.items()))
        tell("Edit and commit those that you want to change, and delete the rest.")


def _answer(args: Namespace, job: Job, outlook: str) -> None:
    if args.json:
        print_json(shapes.job(job))
    else:
        print(f"Job {job.number} {outlook}.")


def _show(args: Namespace, project: Project, job: Job | None) -> None:
    if args.json:
        print_json(job and shapes.job(job))
    elif job is None:
        tell(_NO_JOB)
    else:
        from featledger_cli.render.jobs import print_job

        print_job(job)
        if advice := control.advice(project, job):
            tell(advice)


def _list(args: Namespace, jobs: Sequence[Job]) -> None:
    if args.json:
        print_json([shapes.job(job) for job in jobs])
    elif not jobs:
        tell(_NO_JOB)
    else:
        from featledger_cli.render.jobs import print_jobs

        print_jobs(jobs)
