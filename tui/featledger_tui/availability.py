"""Why a key cannot act now. The gate's own reasons come from its rules."""

from collections.abc import Iterator
from dataclasses import replace

from featledger.model import rules
from featledger.model.errors import Refused
from featledger.model.items import State
from featledger.model.reviews import reviews_for
from featledger.model.rules import is_unbound
from featledger.model.runs import Proof, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger_tui.actions import ACTIONS, Action, Effect, Where
from featledger_tui.panes.deck import Deck
from featledger_tui.panes.run import open_job

# The gate allows these again, but the footer has better uses for its room.
_LEADS_TO = {"start": State.ACTIVE, "block": State.BLOCKED, "claim": State.PASSING}
_BESIDE_TRIAGE = ("cancel", "note")
_BESIDE_A_JOB = ("cancel", "accept", "restore", "accept_all", "logs", "zoom")


def holds_key(action: Action, deck: Deck, snapshot: Snapshot | None) -> bool:
    """A tab's own action leaves its key to the general one where it has nothing to act on."""
    if action.where is Where.BACKLOG:
        return deck.tab is deck.backlog
    if action.where is not Where.RUN:
        return True
    if deck.tab is not deck.run:
        return action.name == "pause_job"
    if action.name in ("accept_lesson", "reject_lesson"):
        return deck.run.view.name == "Lessons"
    if action.name in ("stop_job", "note_job"):
        return open_job(snapshot) is not None and not (action.name == "stop_job" and deck.verifier.busy)
    return True


def offered(deck: Deck, snapshot: Snapshot | None) -> Iterator[Action]:
    """The footer's keys."""
    job, on_run = open_job(snapshot), deck.tab is deck.run
    for action in ACTIONS.values():
        if action.where is Where.RUN:
            belongs = on_run and holds_key(action, deck, snapshot)
        else:
            belongs = not on_run or action.name in _BESIDE_A_JOB
        if action.footer and belongs and _worth_offering(action, deck, snapshot):
            resumes = action.name == "pause_job" and job and job.awaits_resume
            yield replace(action, label="resume") if resumes else action


def _worth_offering(action: Action, deck: Deck, snapshot: Snapshot | None) -> bool:
    entry, finding = deck.tab.entry(), deck.tab.finding()
    on_timeline = deck.tab is deck.timeline
    if deck.tab is deck.backlog and action.where is not Where.BACKLOG and action.name not in _BESIDE_TRIAGE:
        return False
    if (action.name == "past" and not on_timeline) or (action.name == "diff" and not finding):
        return False
    if on_timeline and action.name in ("bind_all", "spot_check", "next"):
        return False
    if action.name == "open" and on_timeline:
        return bool(snapshot and deck.timeline.commit(snapshot))
    if action.name == "open":
        return bool(finding and (entry or finding.members))
    if action.name == "blame" and not (entry and _wants_blame(entry)):
        return False
    moot = entry is not None and _LEADS_TO.get(action.name) is entry.state
    return not moot and obstacle(action, deck, snapshot) is None


def _wants_blame(entry: Entry) -> bool:
    failed = entry.last_run is not None and entry.last_run.verdict is Verdict.FAIL
    return failed and entry.proof is Proof.REGRESSED and not (entry.blame and entry.blame.commit)


def obstacle(action: Action, deck: Deck, snapshot: Snapshot | None) -> str | None:
    if action.where in (Where.SCREEN, Where.PANE):
        return None
    if action.where is Where.RUN and action.effect is Effect.LOOKS:
        return None
    if action.withheld:
        return "The workbench is read-only: it changes nothing in the project and runs nothing."
    if action.name == "cancel":
        return None if deck.verifier.busy else "This workbench is running no check."
    if snapshot is None:
        return "The ledger has not been read yet."
    # A job whose agent has broken the ledger must still answer to its keys.
    if action.where is Where.RUN:
        return _against_run(action, deck, snapshot)
    if action.effect is not Effect.LOOKS and snapshot.problem:
        return f"Nothing is written or run until this is mended: {snapshot.problem}"
    if action.where is Where.FEATURES and deck.tab is not deck.features:
        return f"That works on the feature list. {ACTIONS['features'].key} shows it."
    if action.name == "merge" and len(deck.chosen) < 2:
        return f"Mark two items or more with {ACTIONS['mark'].key} first."
    if action.name in ("mark", "move_up", "move_down") and not deck.chosen:
        return _no_item(deck)
    if action.name in ("move_up", "move_down") and not deck.features.in_file_order:
        return "Items move in the file's order. Clear the filter, the sort and the groups first."
    if action.where is Where.BACKLOG:
        return _against_triage(action, deck)
    if action.where is Where.ITEM:
        return _against_item(action, deck, snapshot)
    if action.where is Where.COMMIT:
        return _against_commit(action, deck, snapshot)
    if action.where is Where.REVIEW:
        return _against_review(action, deck, snapshot)
    if action.name == "next" and snapshot.next is None:
        return "Nothing is waiting to be started." if snapshot.gate.open else _closed(snapshot)
    if action.name == "verify_all" and not any(entry.item.command for entry in snapshot.entries):
        return f"No item has a command, so there is nothing to run. {ACTIONS['bind_all'].key} binds them."
    if action.name == "bind_all" and not any(map(is_unbound, snapshot.entries)):
        return "No item is waiting for a command."
    if action.name == "spot_check" and not snapshot.counts[State.PASSING]:
        return "No item is passing, so there is nothing to spot-check."
    return None


def _against_run(action: Action, deck: Deck, snapshot: Snapshot) -> str | None:
    job = open_job(snapshot)
    if action.name in ("accept_lesson", "reject_lesson"):
        return None if deck.tab is deck.run and deck.run.lesson else "No lesson is under the cursor."
    if action.name == "new_job":
        return f"Job {job.number} is {job.state}, and a tree has one job at a time." if job else None
    return None if job else f"No job is under way. {ACTIONS['new_job'].key} on the Run tab starts one."


def _against_triage(action: Action, deck: Deck) -> str | None:
    if deck.tab is not deck.backlog:
        return f"That works on the backlog. {ACTIONS['backlog'].key} shows it."
    if action.effect is Effect.LOOKS or action.name == "add_entry":
        return None
    entry, inbox, targets = deck.backlog.selected, deck.backlog.inbox, deck.backlog.targets
    on_selection = action.name not in ("open_file", "answer_entry", "mark_entry")
    if not (on_selection and targets):
        if entry is None:
            return "No entry is under the cursor."
        if action.name == "open_file":
            return None if entry.path else "This entry names no file."
        if not inbox.is_open(entry):
            return "This entry is finished."
        if action.name == "answer_entry" and not entry.question:
            return "This entry asks no question."
    if action.name == "merge_entries" and len(targets) == 1 and not inbox.twins(targets[0]):
        return f"No other entry is like this one. {ACTIONS['mark_entry'].key} marks those to merge."
    return None


def _against_commit(action: Action, deck: Deck, snapshot: Snapshot) -> str | None:
    commit, timeline = deck.tab.commit(snapshot), snapshot.timeline
    if commit and action.name == "diff":
        return None
    if timeline is None:
        return "The history is still being read."
    if commit is None:
        return "This row names no commit."
    return None if timeline.revision(commit) else f"{commit[:7]} did not change the list."


def _against_review(action: Action, deck: Deck, snapshot: Snapshot) -> str | None:
    verb = action.name.removesuffix("_all")
    if not snapshot.reviews:
        return "No outside edit waits for review."
    if verb != action.name:
        return None if reviews_for(verb, None, snapshot) else f"None of the edits can be {verb}d from here."
    if deck.review is None:
        return f"No edit waits for review here. {ACTIONS['attention'].key} lists those that do."
    try:
        reviews_for(verb, deck.review.key, snapshot)
    except Refused as refusal:
        return refusal.message
    return None


def _against_item(action: Action, deck: Deck, snapshot: Snapshot) -> str | None:
    entry = deck.tab.entry()
    if entry is None:
        return _no_item(deck)
    if action.name == "logs":
        return None if entry.last_run else f"{entry.id} has never been run, so it has no log."
    if action.name == "deprecate" or (action.name == "edit" and deck.chosen != [entry]):
        return None
    advice = deck.features.advice.get(entry.key, [])
    if action.name == "dismiss_advice":
        return None if advice else f"Lint has no advice for {entry.id}."
    if action.name == "fix" and not any(each.fix for each in advice):
        return f"Lint has no fix for {entry.id}."
    # Blame reruns the item's check, so what stops that stops it.
    refusal = rules.refusal("verify" if action.name == "blame" else action.name, entry, snapshot)
    if refusal and refusal.code == "no_command":
        return f"{refusal.message} Press {ACTIONS['bind'].key}."
    return refusal.message if refusal else None


def _no_item(deck: Deck) -> str:
    if deck.tab is deck.features and deck.features.narrowed:
        return f"No item matches. {ACTIONS['back'].key} clears the filter."
    if (finding := deck.tab.finding()) and finding.members:
        return f"This stands for several items. {ACTIONS['open'].key} lists them."
    return f"No item is selected here. {ACTIONS['features'].key} shows the feature list."


def _closed(snapshot: Snapshot) -> str:
    return f"Nothing can start: {snapshot.gate.reason}. {snapshot.gate.advice}"
