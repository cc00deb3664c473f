"""The actions' guards: each says why a key cannot act now, or returns None. The gate's rules have a say."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from featledger.model import rules
from featledger.model.errors import Refused
from featledger.model.findings import Remedy
from featledger.model.items import State
from featledger.model.reviews import reviews_for
from featledger.model.runs import Proof, Verdict
from featledger.model.snapshot import Entry
from featledger_tui.keymap import ACTIONS, Action, Effect, Where

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace

Guard = Callable[["Workspace"], str | None]
_NO_ENTRY = "No entry is under the cursor."


def obstacle(action: "Action[Workspace]", ui: "Workspace") -> str | None:
    """Why the action cannot act now: what its kind needs comes first, then its own guard."""
    if action.where in (Where.SCREEN, Where.PANE) or (action.where, action.effect) == (
        Where.RUN,
        Effect.LOOKS,
    ):
        return None
    if action.withheld:
        return "The workbench is read-only: it changes nothing in the project and runs nothing."
    if action.needs_ledger:
        if ui.snapshot is None:
            return "The ledger has not been read yet."
        # A job whose agent has broken the ledger must still answer to its keys.
        if ui.snapshot.problem and action.effect is not Effect.LOOKS and action.where is not Where.RUN:
            return f"Nothing is written or run until this is mended: {ui.snapshot.problem}"
    return _wrong_place(action.where, ui) or (action.guard(ui) if action.guard else None)


def _wrong_place(where: Where, ui: "Workspace") -> str | None:
    deck = ui.deck
    if where is Where.FEATURES and deck.tab is not deck.features:
        return f"That works on the feature list. {ACTIONS['features'].key} shows it."
    if where is Where.BACKLOG and deck.tab is not deck.backlog:
        return f"That works on the backlog. {ACTIONS['backlog'].key} shows it."
    if where is Where.REVIEW and not ui.shown.reviews:
        return "No outside edit waits for review."
    return _no_item(ui) if where is Where.ITEM and deck.tab.entry() is None else None


def _no_item(ui: "Workspace") -> str:
    if ui.deck.tab is ui.deck.features and ui.deck.features.narrowed:
        return f"No item matches. {ACTIONS['back'].key} clears the filter."
    if (finding := ui.deck.tab.finding()) and finding.members:
        return f"This stands for several items. {ACTIONS['open'].key} lists them."
    return f"No item is selected here. {ACTIONS['features'].key} shows the feature list."


def gate(verb: str) -> Guard:
    """Refuse what the gate would refuse for the selected item."""

    def guard(ui: "Workspace") -> str | None:
        refusal = rules.refusal(verb, ui.entry, ui.shown)
        if refusal and refusal.code == "no_command":
            return f"{refusal.message} Press {ACTIONS['bind'].key}."
        return refusal.message if refusal else None

    return guard


def editable(ui: "Workspace") -> str | None:
    return gate("edit")(ui) if ui.deck.chosen == [ui.entry] else None


def a_log(ui: "Workspace") -> str | None:
    return None if ui.entry.last_run else f"{ui.entry.id} has never been run, so it has no log."


def assistable(ui: "Workspace") -> str | None:
    refusals = [rules.refusal("assist", entry, ui.shown) for entry in ui.deck.chosen or [ui.entry]]
    return refusals[0].message if refusals[0] and all(refusals) else None


def any_advice(ui: "Workspace") -> str | None:
    return None if ui.advice else f"Lint has no advice for {ui.entry.id}."


def a_fix(ui: "Workspace") -> str | None:
    return gate("fix")(ui) if any(each.fix for each in ui.advice) else f"Lint has no fix for {ui.entry.id}."


def any_chosen(ui: "Workspace") -> str | None:
    return None if ui.deck.chosen else _no_item(ui)


def claims_at_hand(ui: "Workspace") -> list[Entry]:
    """What `reopen` acts on: the items of a finding that offers it, else those chosen that it allows."""
    finding = ui.deck.tab.finding()
    if finding and Remedy.REOPEN in finding.actions:
        return [entry for entry in ui.shown.entries if entry.key in finding.members]
    return [entry for entry in ui.deck.chosen if not rules.refusal("reopen", entry, ui.shown)]


def any_claim(ui: "Workspace") -> str | None:
    return None if claims_at_hand(ui) else any_chosen(ui) or "Only a passing item can be reopened."


def on_not_built(ui: "Workspace") -> bool:
    return any(entry.not_built for entry in claims_at_hand(ui))


def several_marked(ui: "Workspace") -> str | None:
    return None if len(ui.deck.chosen) > 1 else f"Mark two items or more with {ACTIONS['mark'].key} first."


def movable(ui: "Workspace") -> str | None:
    rearranged = "Items move in the file's order. Clear the filter, the sort and the groups first."
    return any_chosen(ui) or (None if ui.deck.features.in_file_order else rearranged)


def a_check(ui: "Workspace") -> str | None:
    return None if ui.deck.verifier.busy else "This workbench is running no check."


def a_next(ui: "Workspace") -> str | None:
    if ui.shown.next:
        return None
    gate = ui.shown.gate
    return (
        "Nothing is waiting to be started."
        if gate.open
        else f"Nothing can start: {gate.reason}. {gate.advice}"
    )


def any_command(ui: "Workspace") -> str | None:
    if any(entry.item.command for entry in ui.shown.entries):
        return None
    return f"No item has a command, so there is nothing to run. {ACTIONS['prove'].key} finds their tests."


def any_unproven(ui: "Workspace") -> str | None:
    proving = ui.session.proving
    if proving.running or proving.items or any(map(rules.lacks_proof, ui.shown.entries)):
        return None
    return f"No claim waits for proof. {ACTIONS['verify_all'].key} verifies what is passing."


def any_passing(ui: "Workspace") -> str | None:
    return (
        None
        if ui.shown.counts[State.PASSING]
        else "No item is passing, so there is no oldest proof to attest."
    )


def a_commit(ui: "Workspace") -> str | None:
    return None if ui.deck.tab.commit(ui.shown) else a_revision(ui)


def a_revision(ui: "Workspace") -> str | None:
    commit, timeline = ui.deck.tab.commit(ui.shown), ui.shown.timeline
    if timeline is None:
        return "The history is still being read."
    if commit is None:
        return "This row names no commit."
    return None if timeline.revision(commit) else f"{commit[:7]} did not change the list."


def an_edit(verb: str) -> Guard:
    def guard(ui: "Workspace") -> str | None:
        if ui.deck.review is None:
            return f"No edit waits for review here. {ACTIONS['findings'].key} lists those that do."
        try:
            reviews_for(verb, ui.deck.review.key, ui.shown)
        except Refused as refusal:
            return refusal.message
        return None

    return guard


def any_edit(verb: str) -> Guard:
    refusal = f"None of the edits can be {verb}d from here."
    return lambda ui: None if reviews_for(verb, None, ui.shown) else refusal


def a_job(ui: "Workspace") -> str | None:
    return None if ui.job else f"No job is under way. {ACTIONS['new_job'].key} on the Run tab starts one."


def room_for_job(ui: "Workspace") -> str | None:
    from featledger.views.jobs import obstacle_to_another

    return obstacle_to_another(ui.shown.jobs)


def a_lesson(ui: "Workspace") -> str | None:
    return None if ui.deck.tab is ui.deck.run and ui.deck.run.lesson else "No lesson is under the cursor."


def an_open_entry(ui: "Workspace") -> str | None:
    if (entry := ui.deck.backlog.selected) is None:
        return _NO_ENTRY
    return None if ui.deck.backlog.inbox.is_open(entry) else "This entry is finished."


def open_entries(ui: "Workspace") -> str | None:
    return None if ui.deck.backlog.targets else an_open_entry(ui)


def a_question(ui: "Workspace") -> str | None:
    entry = ui.deck.backlog.selected
    return an_open_entry(ui) or (None if entry and entry.question else "This entry asks no question.")


def a_file(ui: "Workspace") -> str | None:
    if (entry := ui.deck.backlog.selected) is None:
        return _NO_ENTRY
    return None if entry.path else "This entry names no file."


def alike_entries(ui: "Workspace") -> str | None:
    targets = ui.deck.backlog.targets
    if len(targets) == 1 and not ui.deck.backlog.inbox.twins(targets[0]):
        return f"No other entry is like this one. {ACTIONS['mark_entry'].key} marks those to merge."
    return open_entries(ui)


def holds_key(action: "Action[Workspace]", ui: "Workspace") -> bool:
    """Whether the key is this action's now. A tab's own action leaves it to the general one elsewhere."""
    if action.holds_key:
        return bool(action.holds_key(ui))
    return ui.deck.tab is {Where.BACKLOG: ui.deck.backlog, Where.RUN: ui.deck.run}.get(
        action.where, ui.deck.tab
    )


def on_lessons(ui: "Workspace") -> bool:
    return ui.deck.tab is ui.deck.run and ui.deck.run.view.name == "Lessons"


def on_job(ui: "Workspace") -> bool:
    return ui.deck.tab is ui.deck.run and ui.job is not None


def on_job_without_check(ui: "Workspace") -> bool:
    return on_job(ui) and not ui.deck.verifier.busy


def in_footer(action: "Action[Workspace]", ui: "Workspace") -> bool:
    """Whether the footer offers the action now."""
    works = ui.deck.tab.id in action.footer and holds_key(action, ui) and not obstacle(action, ui)
    return works and (action.useful is None or bool(action.useful(ui)))


def no_command(ui: "Workspace") -> bool:
    return not ui.entry.item.command


def wants_blame(ui: "Workspace") -> bool:
    entry = ui.entry
    failed = entry.last_run is not None and entry.last_run.verdict is Verdict.FAIL
    return failed and entry.proof is Proof.REGRESSED and not (entry.blame and entry.blame.commit)


def leads_somewhere(ui: "Workspace") -> bool:
    tab, finding = ui.deck.tab, ui.deck.tab.finding()
    if tab is ui.deck.run:
        return ui.deck.active is tab and (ui.deck.run.on_workers or ui.deck.run.job_to_follow is not None)
    if tab is ui.deck.timeline:
        return bool(ui.snapshot and tab.commit(ui.snapshot))
    return bool(finding and (tab.entry() or finding.members))
