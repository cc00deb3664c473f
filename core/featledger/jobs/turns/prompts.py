"""What each agent is told: a template, ours or the project's own, with named placeholders."""

import re
from collections.abc import Sequence
from pathlib import Path

from featledger.agents.brief import background, reference, with_notes
from featledger.agents.lessons_file import read_lessons
from featledger.gate.transaction import require_writable
from featledger.jobs.context import JobContext
from featledger.model.errors import ConfigError
from featledger.model.runs import Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.steps import numbered
from featledger.model.text import printable
from featledger.process.ansi import without_colour
from featledger.process.tail import OutputTail
from featledger.project import Project

NAMES = ("code", "repair", "plan", "review", "evaluate")
FOLDER = Path(".featledger", "prompts")

_DEFAULTS = Path(__file__).with_name("default_prompts")
_TEMPLATE_BYTES = 64 * 1024
_FAILURE_LENGTH = 6000
_LESSONS_LENGTH = 12_000
_BACKGROUND_TOKENS = 1000
_HEADINGS = {
    "item": "The item",
    "description": "The job",
    "items": "The ledger so far",
    "failure": "What failed",
    "comments": "Comments on the last turn",
    "notes": "Notes from the person who runs this job",
    "plan": "The plan",
    "background": "Background",
    "lessons": "Lessons that a person accepted",
    "diff": "The change",
    "record": "What the job did",
    "insights": "What its agents noted",
}
_OPTIONAL = ("background", "plan", "items", "record", "id", "finish")  # a template may do without these
_PLACEHOLDER = re.compile(rf"\{{\s*({'|'.join([*_HEADINGS, 'id', 'finish'])})\s*\}}(\n*)", re.IGNORECASE)


def prompt_for(
    context: JobContext,
    snapshot: Snapshot,
    phase: str,
    entry: Entry | None = None,
    **fields: str | Sequence[str],
) -> str:
    """Writes the prompt for `phase`, one of NAMES. `fields` are placeholders such as `comments`.

    Given an entry and no `failure`, that is the output of its last run, if it did not pass.
    """
    templates = fix_templates(context)
    snapshot = with_notes(context.project, snapshot)
    texts = {
        "description": context.job.setup.description if phase == "plan" else "",
        "plan": context.job.plan or context.job.setup.description,
        "background": background(snapshot, _BACKGROUND_TOKENS),
        "lessons": _listed(_whole(read_lessons(context.project))),
        **(_about(entry, snapshot) if entry else {}),
        **{name: _listed(value) for name, value in fields.items() if value},
    }
    return fill(templates.get(phase) or _read(_DEFAULTS / f"{phase}.md"), texts)


def fix_templates(context: JobContext) -> dict[str, str]:
    """Reads the project's own once, before the first turn, so that no agent writes its reviewer's prompt."""
    if context.progress.prompts is None:
        context.progress.prompts = own_templates(Path(context.job.home))
    return context.progress.prompts


def fill(template: str, texts: dict[str, str]) -> str:
    """Fills the placeholders in one pass, so braces in a text stay. Required ones left out go last."""
    named = {found[1].lower() for found in _PLACEHOLDER.finditer(template)}
    missing = (f"{{{name}}}" for name in texts if name not in named and name not in _OPTIONAL)

    def section(found: re.Match[str]) -> str:
        name = found[1].lower()
        if not (text := texts.get(name, "").strip("\n")):
            starts_line = found.string[found.start() - 1 : found.start()] in ("", "\n")
            return "" if starts_line else found[2]
        return (f"## {_HEADINGS[name]}\n{text}" if name in _HEADINGS else text) + found[2]

    return _PLACEHOLDER.sub(section, "\n\n".join([template.strip(), *missing])).strip() + "\n"


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def output_of(log: Path | None) -> str:
    """The end of a run's log, ready for `failure`."""
    if not (log and log.is_file()):
        return ""
    tail = OutputTail()
    tail.feed(log.read_bytes())
    text = "\n".join(map(without_colour, tail.lines())).strip()[-_FAILURE_LENGTH:]
    return fenced(printable(text)) if text else ""


def own_templates(root: Path) -> dict[str, str]:
    wanted = {f"{name}.md": name for name in NAMES}
    paths = sorted((root / FOLDER).glob("*"))
    return {wanted[path.name.lower()]: _read(path) for path in paths if path.name.lower() in wanted}


def copy_prompts(project: Project) -> dict[str, bool]:
    """Copies the default prompts that the project lacks. Gives each path, and whether it was written."""
    require_writable(project)
    present = own_templates(project.root)
    (project.root / FOLDER).mkdir(parents=True, exist_ok=True)
    for name in set(NAMES) - set(present):
        (project.root / FOLDER / f"{name}.md").write_bytes((_DEFAULTS / f"{name}.md").read_bytes())
    return {str(FOLDER / f"{name}.md"): name not in present for name in NAMES}


def _read(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _TEMPLATE_BYTES:
        raise ConfigError(f"The prompt {path} must be a file of at most {_TEMPLATE_BYTES // 1024} KB.")
    try:
        return path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise ConfigError(f"The prompt {path} is not UTF-8 text. Save it as UTF-8.") from error


def _listed(value: str | Sequence[str]) -> str:
    return value if isinstance(value, str) else "\n".join(f"- {each}" for each in value)


def _whole(lessons: Sequence[str]) -> list[str]:
    """The lessons that fit whole. Half a lesson may say the opposite of all of it."""
    kept, room = [], _LESSONS_LENGTH
    for lesson in lessons:
        if (length := len(f"- {lesson}\n")) <= room:
            kept.append(printable(lesson))
            room -= length
    return kept


def _about(entry: Entry, snapshot: Snapshot) -> dict[str, str]:
    item, name, run = entry.item, reference(entry, snapshot), entry.last_run
    command = entry.accepted_command or item.command
    lines = {
        name: item.description if item.title in item.description else f"{item.title}: {item.description}",
        **{f"Step {number}": step for number, step in numbered(item.steps)},
        "Command": command,
        "Scope": ", ".join(item.scope),
        "Category": item.category,
        "Depends on": ", ".join(item.dependencies),
        "Notes": item.notes,
    }
    tested = "Its test is frozen." if entry.agent_wrote else "Add its test if it has none."
    failed = run and run.verdict not in (None, Verdict.PASS)
    return {
        "id": name,
        "item": printable("\n".join(f"{label}: {text}" for label, text in lines.items() if text)),
        "finish": f"It is done when its command passes. {tested} Try that with `featledger verify {name}`."
        if command
        else "No test can prove it, so write none. A person will attest it once you are done.",
        "failure": f"{run.verdict}: {run.line}\n{output_of(run.log)}" if run and failed else "",
    }
