"""The one table of actions. It feeds the keys, the footer, the help, the palette and the docs.

An action named `x` is carried out by a `do_x` method: of the focused pane, the open tab,
or one of the screen's `handlers`, whichever has one first.
While the backlog or the Run tab is open, its actions take their keys over from any others.
"""

from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum

from featledger_tui.dialog_keys import dialog_keys_markdown, key_cell

# Set by the app, so that no hint in any pane can offer what a read-only workbench refuses.
READ_ONLY = ContextVar("read_only", default=False)


class Where(Enum):
    """What an action needs. The value is its heading in the help."""

    ITEM = "The selected item"
    PROJECT = "The whole list"
    REVIEW = "Outside edits"
    COMMIT = "The selected row's commit"
    FEATURES = "The feature list"
    BACKLOG = "The backlog, where these keys come first"
    RUN = "The Run tab, where these keys come first"
    SCREEN = "The screen"
    PANE = "Moving about"


class Effect(Enum):
    LOOKS = ""
    WRITES = "writes"
    RUNS = "runs commands"


_KEY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "escape": "Esc",
}


@dataclass(frozen=True, slots=True)
class Action:
    name: str  # the gate's own name for a verb, as in `Finding.actions`
    keys: tuple[str, ...]
    label: str
    help: str
    where: Where
    effect: Effect = Effect.LOOKS
    footer: bool = False

    @property
    def shown_keys(self) -> list[str]:
        return [key if len(key) == 1 else _KEY_NAMES.get(key, key.title()) for key in self.keys]

    @property
    def key(self) -> str:
        return self.shown_keys[0]

    @property
    def withheld(self) -> bool:
        return self.effect is not Effect.LOOKS and READ_ONLY.get()


ITEM, PROJECT, REVIEW, COMMIT, FEATURES, BACKLOG, RUN, SCREEN, PANE = Where
LOOKS, WRITES, RUNS = Effect

# In the order of the footer, which drops the last ones first when it is short of room.
_TABLE = (
    Action(
        "accept_lesson", ("a",), "accept", "Add the selected lesson to the lessons file", RUN, WRITES, True
    ),
    Action("reject_lesson", ("r",), "reject", "Turn the selected lesson down for good", RUN, WRITES, True),
    Action("new_job", ("+",), "new job", "Set up a job for your agent, and start it", RUN, RUNS, True),
    Action("pause_job", ("P",), "pause", "Pause the job once this step ends, or resume it", RUN, RUNS, True),
    Action("stop_job", ("x",), "stop", "Stop the job; a check that you started goes first", RUN, RUNS, True),
    Action("note_job", ("N",), "note", "Leave a note for the job's next turn", RUN, WRITES, True),
    Action(
        "next_view", ("]", "right"), "next list", "Go on to items, jobs, plan and lessons", RUN, LOOKS, True
    ),
    Action("previous_view", ("[", "left"), "previous list", "Go back one list", RUN),
    Action("cancel", ("x",), "cancel", "Stop the running check and empty the queue", PROJECT, RUNS, True),
    Action(
        "accept", ("a",), "accept", "Keep the selected edit; a pass with it then counts", REVIEW, WRITES, True
    ),
    Action("restore", ("r",), "restore", "Put back what the selected edit changed", REVIEW, WRITES, True),
    Action("blame", ("B",), "blame", "Find the commit at which its check began to fail", ITEM, RUNS, True),
    Action(
        "verify",
        ("v",),
        "verify",
        "Run its command: a pass proves it, a failure demotes it in the ledger",
        ITEM,
        RUNS,
        True,
    ),
    Action(
        "verify_all",
        ("V",),
        "verify all",
        "Recheck all that is passing or regressed, whatever the filter; failures are demoted in the ledger",
        PROJECT,
        RUNS,
        True,
    ),
    Action("bind", ("c",), "bind", "Bind the command that checks it, from suggestions", ITEM, WRITES, True),
    Action(
        "bind_all",
        ("C",),
        "bind all",
        "Go through the items with no command, one key each",
        PROJECT,
        WRITES,
        True,
    ),
    Action(
        "edit",
        ("e",),
        "edit",
        "Reword it in a form; with several marked, set category or priority",
        ITEM,
        WRITES,
        True,
    ),
    Action("start", ("s",), "start", "Make it the one active item", ITEM, WRITES, True),
    Action("unblock", ("u",), "unblock", "Put a blocked item back in line", ITEM, WRITES, True),
    Action("block", ("b",), "block", "Set it aside with a reason, freeing the gate", ITEM, WRITES, True),
    Action(
        "open",
        ("enter",),
        "open",
        "Read it in full; from a finding, go to its items; on the timeline, open the diff",
        PANE,
        LOOKS,
        True,
    ),
    Action("past", ("T",), "list then", "Show the list as it stood at that commit", COMMIT, LOOKS, True),
    Action(
        "filter",
        ("/",),
        "filter",
        "Filter by words, or by “advice”; Enter keeps it, Esc clears it",
        FEATURES,
        LOOKS,
        True,
    ),
    Action("claim", ("m",), "claim", "Mark it passing with a note, if it has no command", ITEM, WRITES, True),
    Action(
        "attest",
        ("W",),
        "walk through",
        "Tick off its steps, and attest it or record a failure",
        ITEM,
        WRITES,
        True,
    ),
    Action("logs", ("l",), "logs", "Open the kept logs of its runs", ITEM, LOOKS, True),
    Action(
        "diff",
        ("d",),
        "diff",
        "Open the commit that the row names, or the item's latest",
        COMMIT,
        LOOKS,
        True,
    ),
    Action("accept_all", ("A",), "accept all", "Show every edit, and keep them all", REVIEW, WRITES, True),
    Action("restore_all", ("R",), "restore all", "Show every edit, and undo them all", REVIEW, WRITES, True),
    Action(
        "auto_check",
        ("w",),
        "auto-check",
        "Switch auto-check, which runs the ledger's accepted commands on new claims and after each commit",
        PROJECT,
        RUNS,
    ),
    Action("edit_outside", ("E",), "$EDITOR", "Reword it in your own editor", ITEM, WRITES),
    Action("split", ("|",), "split", "Replace it with several smaller items", ITEM, WRITES),
    Action("assist", ("i",), "improve", "Ask your assistant for a better wording or a split", ITEM, RUNS),
    Action("fix", ("F",), "fix", "Follow the rename that its advice names", ITEM, WRITES),
    Action("dismiss_advice", ("X",), "dismiss", "Never show this advice for it again", ITEM, WRITES),
    Action(
        "deprecate",
        ("D",),
        "deprecate",
        "Retire it or the marked ones, so nobody rebuilds them; or revive",
        ITEM,
        WRITES,
    ),
    Action("add", ("+",), "add", "Write a new item", PROJECT, WRITES, True),
    Action(
        "extract", ("I",), "extract", "Take an inventory of the code, and keep what is new", PROJECT, WRITES
    ),
    Action("undo", ("U",), "undo", "Take back your last change, and nobody else's", PROJECT, WRITES),
    Action("redo", ("ctrl+r",), "redo", "Make the undone change again", PROJECT, WRITES),
    Action("mark", ("space",), "mark", "Mark it, to edit, move, merge or retire several", FEATURES),
    Action("merge", ("M",), "merge", "Replace the marked items with one", FEATURES, WRITES),
    Action("move_up", ("[",), "move up", "Move it or the marked ones up in the file", FEATURES, WRITES),
    Action("move_down", ("]",), "move down", "Move it or the marked ones down", FEATURES, WRITES),
    Action("next", ("n",), "next", "Go to the item that should be worked on next", PROJECT, LOOKS, True),
    Action(
        "spot_check",
        ("S",),
        "spot check",
        "Walk through the passing item longest unchecked",
        PROJECT,
        WRITES,
        True,
    ),
    Action("sort", ("o",), "order", "Sort by file order, urgency, priority or change", FEATURES, LOOKS, True),
    Action("group", ("O",), "group", "Group by state, by category or not at all", FEATURES, LOOKS, True),
    Action("promote", ("p",), "promote", "Make a feature of it, in the item form", BACKLOG, WRITES, True),
    Action("finish_entry", ("m",), "done", "Mark it done, and go on to the next", BACKLOG, WRITES, True),
    Action("drop_entry", ("D",), "drop", "Close it with a reason, and go on", BACKLOG, WRITES, True),
    Action("answer_entry", ("a",), "answer", "Answer its question, and go on", BACKLOG, WRITES, True),
    Action(
        "merge_entries",
        ("M",),
        "merge",
        "Merge the marked entries, else those that are like this one (≈)",
        BACKLOG,
        WRITES,
        True,
    ),
    Action("open_file", ("e", "E"), "file", "Open the file that it names in $EDITOR", BACKLOG, RUNS, True),
    Action("mark_entry", ("space",), "mark", "Mark it, to act on several at once", BACKLOG, WRITES, True),
    Action("add_entry", ("+",), "add", "Add an entry to the backlog", BACKLOG, WRITES, True),
    Action("filter_entries", ("/",), "filter", "Filter the entries by words", BACKLOG, LOOKS, True),
    Action("group_entries", ("O",), "by path", "Group by path, or by heading again", BACKLOG, LOOKS, True),
    Action("show_finished", ("h",), "finished", "Show or hide the finished entries", BACKLOG, LOOKS, True),
    Action("note", ("N",), "note", "Add a note to the journal", PROJECT, WRITES, True),
    Action("features", ("1",), "Features", "Show the feature list", SCREEN),
    Action("attention", ("2",), "Attention", "Show what needs a person, worst first", SCREEN),
    Action("backlog", ("3",), "Backlog", "Show the backlog", SCREEN),
    Action("timeline", ("4",), "Timeline", "Show what happened, newest first, and the chart", SCREEN),
    Action("run", ("5",), "Run", "Start and follow a job; see what agents do, live", SCREEN),
    Action("journal", ("J",), "Journal", "Go to the journal, or back to the list", SCREEN),
    Action("verifier", ("L",), "Verifier", "Go to the verifier's log, or back to the list", SCREEN),
    Action("doctor", ("H",), "doctor", "Check the instruction files, the ledger and the hooks", SCREEN),
    Action("zoom", ("z",), "zoom", "Fill the screen with this pane, or undo that", SCREEN, LOOKS, True),
    Action("theme", ("t",), "theme", "Switch between dark and light", SCREEN),
    Action("palette", ("ctrl+p", ":"), "commands", "Find any action by name", SCREEN),
    Action("help", ("?",), "help", "Show the keys and what the marks mean", SCREEN),
    Action("quit", ("q", "ctrl+c"), "quit", "Stop any running check and leave; a job goes on", SCREEN),
    Action("down", ("j", "down"), "down", "One line down", PANE),
    Action("up", ("k", "up"), "up", "One line up", PANE),
    Action("page_down", ("pagedown", "ctrl+d"), "page down", "One page down", PANE),
    Action("page_up", ("pageup", "ctrl+u"), "page up", "One page up", PANE),
    Action("top", ("g", "home"), "top", "To the top", PANE),
    Action("bottom", ("G", "end"), "bottom", "To the bottom", PANE),
    Action("next_pane", ("tab",), "next pane", "To the next pane", PANE),
    Action("previous_pane", ("shift+tab",), "previous pane", "To the previous pane", PANE),
    Action(
        "back",
        ("escape",),
        "back",
        "Leave the zoom, the pane, the marks or the filter; drop the line of news",
        PANE,
    ),
)
ACTIONS = {action.name: action for action in _TABLE}


def sections() -> dict[str, list[Action]]:
    offered = [action for action in _TABLE if not action.withheld]
    groups = {where.value: [action for action in offered if action.where is where] for where in Where}
    return {heading: actions for heading, actions in groups.items() if actions}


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
