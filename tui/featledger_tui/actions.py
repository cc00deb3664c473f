"""The one table of actions. It feeds the keys, the footer, the help, the palette and the docs.

To add a key, add a row and run `make docs`. `Action` in `keymap.py` describes the fields: name, keys, label
and help; what it needs and does; its handler, its guard, and the tabs whose footer offers it.
While the backlog or the Run tab is open, its actions take their keys over from any others.
"""

from typing import TYPE_CHECKING

from featledger_tui import guards
from featledger_tui.dialog_keys import dialog_keys_markdown, key_cell
from featledger_tui.handlers import (
    advice,
    edit,
    history,
    items,
    jobs,
    live_page,
    navigation,
    proving,
    review,
    running_app,
    triage,
)
from featledger_tui.keymap import ACTIONS, MOVE_KEYS, Action, Effect, Move, Where, sections

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace

ITEM, PROJECT, REVIEW, COMMIT, FEATURES, BACKLOG, RUN, SCREEN, PANE = Where
LOOKS, WRITES, RUNS = Effect
ON_LISTS, ON_BACKLOG, ON_RUN = ("features", "findings"), ("backlog",), ("run",)
ON_ITEMS = (*ON_LISTS, "timeline")
ON_ITEMS_RUN = (*ON_ITEMS, "run")


def _move(name: Move, help: str) -> "Action[Workspace]":
    label = name.replace("_", " ")
    return Action(name, MOVE_KEYS[name], label, help, PANE, LOOKS, lambda ui: ui.deck.active.go(name))


# In the order of the footer, which shows the first few that apply.
# fmt: off
TABLE: "list[Action[Workspace]]" = [
    Action("accept_lesson", ("a",), "accept", "Add the selected lesson to the lessons file",
        RUN, WRITES, jobs.accept_lesson, guards.a_lesson, ON_RUN, holds_key=guards.on_lessons),
    Action("reject_lesson", ("r",), "reject", "Turn the selected lesson down for good",
        RUN, WRITES, jobs.reject_lesson, guards.a_lesson, ON_RUN, holds_key=guards.on_lessons),
    Action("new_job", ("+",), "new job", "Set up a job for your agent, and start it",
        RUN, RUNS, jobs.new, guards.room_for_job, ON_RUN, useful=lambda ui: not ui.job),
    Action("pause_job", ("P",), "pause", "Pause the job once this step ends, or resume it",
        RUN, RUNS, jobs.pause, guards.a_job, ON_RUN, holds_key=lambda ui: True),
    Action("stop_job", ("x",), "stop", "Stop the job; a check that you started goes first",
        RUN, RUNS, jobs.stop, guards.a_job, ON_RUN, holds_key=guards.on_job_without_check),
    Action("note_job", ("N",), "note", "Leave a note for the job's next turn",
        RUN, WRITES, jobs.note, guards.a_job, ON_RUN, holds_key=guards.on_job),
    Action("next_view", ("]", "right"), "next list", "Go on to the feed, items, jobs, plan and lessons",
        RUN, LOOKS, lambda ui: ui.deck.run.turn(1), footer=ON_RUN),
    Action("previous_view", ("[", "left"), "previous list", "Go back one list",
        RUN, LOOKS, lambda ui: ui.deck.run.turn(-1)),
    Action("cancel", ("x",), "cancel", "Stop the running check and empty the queue",
        PROJECT, RUNS, items.cancel, guards.a_check, ON_ITEMS_RUN + ON_BACKLOG, needs_ledger=False),
    Action("accept", ("a",), "accept", "Keep the selected edit; a pass with it then counts",
        REVIEW, WRITES, lambda ui: review.settle(ui, "accept"), guards.an_edit("accept"), ON_ITEMS_RUN),
    Action("restore", ("r",), "restore", "Put back what the selected edit changed",
        REVIEW, WRITES, lambda ui: review.settle(ui, "restore"), guards.an_edit("restore"), ON_ITEMS_RUN),
    Action("reopen", ("<",), "reopen",
        "Put it or the marked ones back in line; on their finding, all that were never built",
        PROJECT, WRITES, edit.reopen, guards.any_claim, ON_LISTS, useful=guards.on_not_built),
    Action("blame", ("B",), "blame", "Find the commit at which its check began to fail",
        ITEM, RUNS, items.blame, guards.gate("verify"), ON_ITEMS, useful=guards.wants_blame),
    Action("prove", ("p",), "prove", "Find and run the tests of every claim, or see the results that wait",
        PROJECT, RUNS, proving.prove, guards.any_unproven, ON_LISTS),
    Action("verify", ("v",), "verify",
        "Run its command: a pass proves it, a failure demotes it in the ledger",
        ITEM, RUNS, items.verify, guards.gate("verify"), ON_ITEMS),
    Action("verify_all", ("V",), "verify all",
        "Verify all that is passing or regressed, whatever the filter; failures are demoted in the ledger",
        PROJECT, RUNS, items.verify_all, guards.any_command, ON_ITEMS),
    Action("bind", ("c",), "bind", "Bind the command that verifies it, from suggestions",
        ITEM, WRITES, items.bind, guards.gate("bind"), ON_ITEMS, useful=guards.no_command),
    Action("edit", ("e",), "edit", "Reword it in a form; with several marked, set category or priority",
        ITEM, WRITES, edit.edit, guards.editable, ON_ITEMS),
    Action("start", ("s",), "start", "Make it the one active item",
        ITEM, WRITES, items.start, guards.gate("start")),
    Action("unblock", ("u",), "unblock", "Put a blocked item back in line",
        ITEM, WRITES, items.unblock, guards.gate("unblock"), ON_ITEMS),
    Action("block", ("b",), "block", "Set it aside with a reason, freeing the gate",
        ITEM, WRITES, items.block, guards.gate("block")),
    Action("open", ("enter",), "open",
        "Read it in full; from a finding, go to its items; on the timeline, open the diff; "
        "on the Run tab, read a worker's output or follow a job",
        PANE, LOOKS, navigation.open_row, footer=ON_ITEMS_RUN, useful=guards.leads_somewhere),
    Action("past", ("T",), "list then", "Show the list as it stood at that commit",
        COMMIT, LOOKS, history.past, guards.a_revision, ("timeline",)),
    Action("filter", ("/",), "filter", "Filter by words, or by “advice”; Enter keeps it, Esc clears it",
        FEATURES, LOOKS, navigation.filter_items, footer=ON_ITEMS),
    Action("claim", ("m",), "claim", "Mark it passing with a note, if it has no command",
        ITEM, WRITES, items.claim, guards.gate("claim")),
    Action("attest", ("W",), "attest", "Go through its steps yourself, then vouch for it or record a failure",
        ITEM, WRITES, items.attest, guards.gate("attest"), ON_ITEMS, useful=guards.no_command),
    Action("logs", ("l",), "logs", "Open the kept logs of its runs",
        ITEM, LOOKS, history.logs, guards.a_log, ON_RUN),
    Action("pictures", ("C",), "pictures", "See its steps with their pictures, the failing and the last good",
        ITEM, LOOKS, history.pictures),
    Action("diff", ("d",), "diff", "Open the commit that the row names, or the item's latest",
        COMMIT, LOOKS, history.diff, guards.a_commit, ON_ITEMS, useful=lambda ui: ui.deck.tab.finding()),
    Action("accept_all", ("A",), "accept all", "Show every edit, and keep them all",
        REVIEW, WRITES, lambda ui: review.confirm(ui, "accept"), guards.any_edit("accept"),
        ("findings", "run")),
    Action("restore_all", ("R",), "restore all", "Show every edit, and undo them all",
        REVIEW, WRITES, lambda ui: review.confirm(ui, "restore"), guards.any_edit("restore")),
    Action("auto_check", ("*",), "auto-verify",
        "Switch auto-verify, which runs accepted commands and the project's tests on new claims and commits",
        PROJECT, RUNS, lambda ui: ui.auto_check.switch()),
    Action("edit_outside", ("E",), "$EDITOR", "Reword it in your own editor",
        ITEM, WRITES, edit.edit_outside, guards.gate("edit_outside")),
    Action("split", ("|",), "split", "Replace it with several smaller items",
        ITEM, WRITES, edit.split, guards.gate("split")),
    Action("assist", ("i",), "improve", "Ask your assistant to reword or split it, or the marked ones",
        ITEM, RUNS, advice.assist, guards.assistable),
    Action("fix", ("F",), "fix", "Follow the rename that its advice names",
        ITEM, WRITES, advice.fix, guards.a_fix),
    Action("dismiss_advice", ("X",), "dismiss", "Never show this advice again, for it or for any item",
        ITEM, WRITES, advice.dismiss, guards.any_advice),
    Action("deprecate", ("D",), "deprecate",
        "Deprecate it or the marked ones, so nobody rebuilds them; or revive",
        ITEM, WRITES, edit.deprecate),
    Action("add", ("+",), "add", "Write a new item", PROJECT, WRITES, edit.add, footer=("features",)),
    Action("extract", ("I",), "extract", "Take an inventory of the code, and keep what is new",
        PROJECT, WRITES, edit.extract),
    Action("undo", ("U",), "undo", "Take back your last change, and nobody else's",
        PROJECT, WRITES, edit.undo),
    Action("redo", ("ctrl+r",), "redo", "Make the undone change again", PROJECT, WRITES, edit.redo),
    Action("mark", ("space",), "mark", "Mark it, to edit, move, merge or deprecate several",
        FEATURES, LOOKS, lambda ui: ui.deck.features.toggle_mark(), guards.any_chosen),
    Action("merge", ("M",), "merge", "Replace the marked items with one",
        FEATURES, WRITES, edit.merge, guards.several_marked),
    Action("move_up", ("[",), "move up", "Move it or the marked ones up in the file",
        FEATURES, WRITES, lambda ui: edit.move(ui, -1), guards.movable),
    Action("move_down", ("]",), "move down", "Move it or the marked ones down",
        FEATURES, WRITES, lambda ui: edit.move(ui, 1), guards.movable),
    Action("next", ("n",), "next", "Go to the item that should be worked on next",
        PROJECT, LOOKS, navigation.next_item, guards.a_next),
    Action("attest_oldest", ("S",), "attest oldest", "Attest the passing item whose proof is oldest",
        PROJECT, WRITES, items.attest_oldest, guards.any_passing),
    Action("app", ("@",), "app", "Start the app, to attest items in it, and show its address, or stop it",
        PROJECT, RUNS, running_app.switch),
    Action("sort", ("o",), "order", "Sort by file order, urgency, priority or change",
        FEATURES, LOOKS, lambda ui: ui.deck.features.next_sort()),
    Action("group", ("O",), "group", "Group by state, by category or not at all",
        FEATURES, LOOKS, lambda ui: ui.deck.features.next_grouping()),
    Action("promote", ("p",), "promote", "Make an item of it in the form, or one of each marked entry",
        BACKLOG, WRITES, triage.promote, guards.open_entries, ON_BACKLOG),
    Action("finish_entry", ("m",), "done", "Mark it done, and go on to the next",
        BACKLOG, WRITES, triage.finish, guards.open_entries, ON_BACKLOG),
    Action("drop_entry", ("D",), "drop", "Close it with a reason, and go on",
        BACKLOG, WRITES, triage.drop, guards.open_entries, ON_BACKLOG),
    Action("answer_entry", ("a",), "answer", "Answer its question, and go on",
        BACKLOG, WRITES, triage.answer, guards.a_question, ON_BACKLOG),
    Action("merge_entries", ("M",), "merge",
        "Merge the marked entries, else those that are like this one (≈)",
        BACKLOG, WRITES, triage.merge, guards.alike_entries, ON_BACKLOG),
    Action("open_file", ("e", "E"), "file", "Open the file that it names in $EDITOR",
        BACKLOG, RUNS, triage.open_file, guards.a_file, ON_BACKLOG),
    Action("mark_entry", ("space",), "mark", "Mark it, to act on several at once",
        BACKLOG, WRITES, lambda ui: ui.deck.backlog.toggle_mark(), guards.an_open_entry),
    Action("add_entry", ("+",), "add", "Add an entry to the backlog",
        BACKLOG, WRITES, triage.add, footer=ON_BACKLOG),
    Action("filter_entries", ("/",), "filter", "Filter the entries by words",
        BACKLOG, LOOKS, navigation.filter_entries, footer=ON_BACKLOG),
    Action("group_entries", ("O",), "by path", "Group by path, or by heading again",
        BACKLOG, LOOKS, lambda ui: ui.deck.backlog.toggle_grouping()),
    Action("show_finished", ("h",), "finished", "Show or hide the finished entries",
        BACKLOG, LOOKS, lambda ui: ui.deck.backlog.toggle_finished(), footer=ON_BACKLOG),
    Action("show_unread", (".",), "unread", "Show the lines that were not read as entries",
        BACKLOG, LOOKS, triage.show_unread, footer=ON_BACKLOG),
    Action("note", ("N",), "note", "Add a note to the journal",
        PROJECT, WRITES, triage.note),
    Action("features", ("1",), "Features", "Show the feature list",
        SCREEN, LOOKS, lambda ui: ui.deck.activate(ui.deck.features)),
    Action("findings", ("2",), "Findings", "Show what needs a person, worst first",
        SCREEN, LOOKS, lambda ui: ui.deck.activate(ui.deck.findings)),
    Action("backlog", ("3",), "Backlog", "Show the backlog",
        SCREEN, LOOKS, lambda ui: ui.deck.activate(ui.deck.backlog)),
    Action("timeline", ("4",), "Timeline", "Show what happened, newest first, and the chart",
        SCREEN, LOOKS, lambda ui: ui.deck.activate(ui.deck.timeline)),
    Action("run", ("5",), "Run", "Start and follow a job; see what agents do, live",
        SCREEN, LOOKS, lambda ui: ui.deck.activate(ui.deck.run)),
    Action("journal", ("J",), "Journal", "Go to the journal, or back to the list",
        SCREEN, LOOKS, lambda ui: ui.deck.visit(ui.deck.journal)),
    Action("verifier", ("L",), "Verifier", "Go to the verifier's log, or back to the list",
        SCREEN, LOOKS, lambda ui: ui.deck.visit(ui.deck.verifier)),
    Action("doctor", ("H",), "doctor", "Examine the instruction files, the ledger and the hooks",
        SCREEN, LOOKS, navigation.doctor),
    Action("serve", ("#",), "live page", "Serve the live page, and show its address and QR code",
        SCREEN, LOOKS, live_page.show),
    Action("zoom", ("z",), "zoom", "Fill the screen with this pane, or undo that",
        SCREEN, LOOKS, lambda ui: ui.deck.toggle_zoom()),
    Action("theme", ("t",), "theme", "Switch between dark and light",
        SCREEN, LOOKS, lambda ui: ui.app.action_toggle_dark()),
    Action("palette", (":", "ctrl+p"), "commands", "Find any action by name",
        SCREEN, LOOKS, navigation.palette),
    Action("help", ("?",), "help", "Show the keys and what the symbols mean",
        SCREEN, LOOKS, navigation.show_help),
    Action("quit", ("q", "ctrl+c"), "quit", "Stop any running check and leave; a job goes on",
        SCREEN, LOOKS, lambda ui: ui.app.action_quit()),
    Action("suspend", ("ctrl+z",), "suspend", "Go to the shell until `fg`; in a form's long fields, undo",
        SCREEN, LOOKS, lambda ui: ui.app.action_suspend_process()),
    _move("down", "One line down"),
    _move("up", "One line up"),
    _move("page_down", "One page down"),
    _move("page_up", "One page up"),
    _move("top", "To the top"),
    _move("bottom", "To the bottom"),
    Action("next_pane", ("tab",), "next pane", "To the next pane", PANE, LOOKS, lambda ui: ui.deck.cycle(1)),
    Action("previous_pane", ("shift+tab",), "previous pane", "To the previous pane",
        PANE, LOOKS, lambda ui: ui.deck.cycle(-1)),
    Action("back", ("escape",), "back",
        "Leave the zoom, the pane, the marks or the filter; close the news and a finished run",
        PANE, LOOKS, navigation.back),
]
# fmt: on
ACTIONS.update({action.name: action for action in TABLE})


def keys_markdown() -> str:
    """Every key, as one Markdown table per section."""
    lines = []
    for heading, actions in sections().items():
        lines += [f"## {heading}", "", "| Key | Action | What it does |", "|---|---|---|"]
        for action in actions:
            keys = " ".join(map(key_cell, action.shown_keys))
            effect = f" ({action.effect.value})" if action.effect.value else ""
            lines.append(f"| {keys} | {action.label} | {action.help}{effect} |")
        lines.append("")
    return "\n".join([*lines, *dialog_keys_markdown()])
