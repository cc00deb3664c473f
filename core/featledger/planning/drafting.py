"""From a requirements text to a draft, and from the draft to the ledger."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

from featledger.curate.lint.linter import lint_drafts
from featledger.gate.edits import create_ledger
from featledger.gate.permissions import require_outside_job
from featledger.gate.plans import add_planned
from featledger.gate.transaction import require_writable
from featledger.jobs.preflight import require_sound
from featledger.jobs.proposal import ledger_so_far, sameness, sort_out
from featledger.jobs.turns.answers import Plan, read_plan
from featledger.jobs.turns.prompts import fenced
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import Refused
from featledger.model.items import State, digest
from featledger.model.plans import DraftLedger, Remark
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger.model.wording import Wording
from featledger.planning.planner import NoPlan, Planner
from featledger.planning.requirements import Requirements, uncovered
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.cache import read_cache, write_cache
from featledger.trackers.entries import planned_note

MOST_ITEMS = 300


def draft_ledger(
    project: Project,
    requirements: Requirements,
    agent: str | None,
    *,
    again: bool,
    cancel: Event,
    say: Callable[[str], None],
) -> DraftLedger:
    """The draft that was kept for this text, or else a new one. The project may have no ledger yet."""
    require_writable(project)
    require_outside_job("plan a ledger")
    snapshot = take_snapshot(project) if project.ledger.exists() else None
    entries, path = snapshot.entries if snapshot else (), _kept_at(project, requirements)
    kept = read_cache(path)
    if kept and not again and agent in (None, kept["agent"]):
        return replace(_draft(kept["answers"], requirements, entries), is_kept=True)
    if snapshot and not agent and not snapshot.config_accepted:
        raise Refused(
            f"{CONFIG_NAME} has edits that no person has accepted, so its agent is not run. "
            "See them with `featledger review`, or name the agent."
        )
    config = project.read_config()
    agent = agent or config.run.planner or config.run.agent
    setup = replace(config.run, agent=agent, planner="", phases=())
    require_sound(setup)
    planner = Planner(project, config, setup, cancel, say)
    texts = {"description": fenced(requirements.marked), "items": ledger_so_far(entries)}
    answers: list[str] = []

    def ask(tries: int, **more: str) -> DraftLedger:
        answers.append(planner.ask(texts | more, tries))
        write_cache(path, {"agent": agent, "answers": answers}, parents=True)
        return _draft(answers, requirements, entries)

    say(f"The planner is reading {plural(len(requirements.parts), 'part')} of text. That may take minutes.")
    draft = ask(setup.tries)
    if faults := [
        remark for remark in draft.proposal.remarks if remark.kind not in ("duplicate", "left_out")
    ]:
        say(f"Lint has {plural(len(faults), 'remark')}, so the draft goes back to the planner once.")
        try:
            return ask(1, comments=_comments(answers[0], faults, draft))
        except NoPlan as error:
            return replace(draft, problem=f"This is the first draft; the second turn failed. {error.message}")
    return draft


def write_draft(
    project: Project, requirements: Requirements, draft: DraftLedger
) -> tuple[dict[int, Entry], list[Remark]]:
    """Adds the items that a person confirmed, to a new ledger if need be. Gives what `add_planned` does."""
    require_writable(project)
    if not project.ledger.exists():
        create_ledger(project.root)
    added = add_planned(project, draft.proposal.items, confirmed=True, note=planned_note(requirements.marked))
    _kept_at(project, requirements).unlink(missing_ok=True)
    return added


def _kept_at(project: Project, requirements: Requirements) -> Path:
    return project.store.folder / "plans" / f"{digest(str(project.ledger), requirements.marked)}.json"


def _draft(answers: Sequence[str], requirements: Requirements, entries: Sequence[Entry]) -> DraftLedger:
    *earlier, plan = filter(None, map(read_plan, answers))
    proposal = sort_out(plan.items, entries, MOST_ITEMS)
    wordings = [item.wording for item in proposal.items]
    proposal.remarks.extend(remark for first in earlier for remark in _given_up(first, plan))
    proposal.remarks.extend(
        Remark("lint", wording.description, f"{fault.rule}: {fault.message}")
        for wording, fault in lint_drafts(wordings, entries)
    )
    present = [Wording.of(entry.item) for entry in entries if entry.state is not State.DEPRECATED]
    held = {sameness(wording.description) for wording in (*present, *wordings)}
    pairs = zip(plan.items, plan.covers, strict=True)
    covering = [(item, covers) for item, covers in pairs if sameness(item.description) in held]
    named = {number for _, covers in covering for number in covers}
    unnamed = [*present, *(item for item, covers in covering if not covers)]
    left = uncovered(requirements.parts, named, unnamed)
    return DraftLedger(plan.text, proposal, requirements.parts, left, by_wording=bool(unnamed))


def _given_up(first: Plan, second: Plan) -> Iterator[Remark]:
    remaining = {sameness(item.description) for item in second.items}
    for item in first.items:
        if sameness(item.description) not in remaining:
            yield Remark("revised", item.description, "was reworded, split or dropped in the second draft.")


def _comments(answer: str, faults: Sequence[Remark], draft: DraftLedger) -> str:
    lines = [f"- {fault.line}" for fault in faults]
    if draft.uncovered:
        numbers = ", ".join(str(part.number) for part in draft.uncovered)
        lines.append(f"- No item covers these parts, which is right only if they ask for nothing: {numbers}.")
    return (
        f"You answered:\n{fenced(answer)}\n\nMend what is rightly noted below, and answer with the whole "
        "plan again. Keep the other items word for word, and renumber `after` if items move.\n"
    ) + "\n".join(lines)
