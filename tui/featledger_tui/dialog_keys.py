"""The keys of the larger dialogs. These tables feed their bindings and the docs."""

from typing import NamedTuple


class Key(NamedTuple):
    shown: str
    actions: dict[str, str]  # by Textual's names for the keys
    help: str


_NEXT_FIELD = Key(
    "Tab",
    {"tab": "app.focus_next", "shift+tab": "app.focus_previous"},
    "To the next field; with Shift, the previous",
)
BIND = (
    Key("↓ ↑", {"down,tab": "pick(1)", "up,shift+tab": "pick(-1)"}, "Put a suggestion in the line"),
    Key("Ctrl+T", {"ctrl+t": "try"}, "Run the line, recording nothing; again stops it"),
    Key("PgDn PgUp", {"pagedown": "scroll(1)", "pageup": "scroll(-1)"}, "Scroll the output or the wording"),
    Key("Enter", {"enter": "save"}, "Bind the line"),
    Key("Esc", {"escape": "dismiss"}, "Close, and stop what is being tried"),
)
PROVE = (
    Key("Enter", {"enter": "take"}, "Write all that is ticked, as one change; at first, all that is proven"),
    Key("y n", {"y": "choose(True)", "n": "choose(False)"}, "Tick this one, or pass over it, and go on"),
    Key("Space", {"space": "choose"}, "Tick it or take the tick away, and go on"),
    Key("f", {"f": "tick('failing')"}, "Tick all that fail, to record their failures"),
    Key("r", {"r": "tick('not_built')"}, "Tick all that were never built, to reopen them"),
    Key("A", {"A": "tick('failing+not_built')"}, "Tick both of those groups"),
    Key("Tab", {"tab": "turn(1)", "shift+tab": "turn(-1)"}, "Between the list, the evidence and the output"),
    Key("w", {"w": "write"}, "Have an agent write the missing tests, or go on with that; it asks first"),
    Key("C", {"C": "pictures"}, "See this test's steps and screenshots at full size"),
    Key("W", {"W": "attest"}, "Attest this item, such as one that needs an eye"),
    Key("x", {"x": "stop"}, "Stop it and stay; the tests that were written are kept"),
    Key("s", {"s": "set_up"}, "Run the set-up command that is offered, and prove again"),
    Key("p", {"p": "again"}, "Prove again"),
    Key("q", {"q": "close"}, "Leave; it goes on, and the results and ticks wait"),
    Key("Esc", {"escape,ctrl+c": "cancel"}, "Stop it and leave, with nothing written"),
)
WRITE_TESTS = (
    _NEXT_FIELD,
    Key("Enter", {"enter": "start"}, "Start, after any question about the server or Playwright"),
    Key("Esc", {"escape": "dismiss"}, "Close, with no agent started"),
)
WALK = (
    Key("Space", {"space": "tick"}, "This step works; on a ticked step, take that back"),
    Key("f", {"f": "fail"}, "This step fails; on the failed step, take that back"),
    Key("j k ↓ ↑", {"j,down": "move(1)", "k,up": "move(-1)"}, "To another step"),
    Key("@", {"at": "app"}, "Start the app and show its address, or stop it"),
    Key("a…z", {}, "Any other character goes to the note, and so does what follows it"),
    Key(
        "Tab", {"tab": "turn(1)", "shift+tab": "turn(-1)"}, "Between the steps, the note and the screenshots"
    ),
    Key("Enter", {"enter": "record"}, "Record an attestation if every step is ticked, or the failure"),
    Key("Esc", {"escape": "cancel"}, "Close; the ticks and the note wait until the workbench ends"),
)
FORM = (
    _NEXT_FIELD,
    Key("Ctrl+S", {"ctrl+s": "save"}, "Save; after a clash, save yours over theirs"),
    Key("Enter", {"enter": "enter"}, "Save, from a field of one line"),
    Key("Ctrl+O", {"ctrl+o": "outside"}, "Go on in `$EDITOR`, and come back to the form"),
    Key("Ctrl+N Ctrl+B", {"ctrl+n": "part(1)", "ctrl+b": "part(-1)"}, "In a split: next or new part; back"),
    Key("Ctrl+T", {"ctrl+t": "theirs"}, "After a clash: take their version of the fields that clash"),
    Key("Ctrl+R", {"ctrl+r": "start_over"}, "Start over; again brings the draft back"),
    Key("PgDn PgUp", {"pagedown": "scroll(1)", "pageup": "scroll(-1)"}, "Scroll the hints"),
    Key("Esc", {"escape": "close"}, "Close; the draft waits until the workbench ends"),
)
PROPOSAL = (
    Key("Enter y", {"y": "accept"}, "Save it"),
    Key("e", {"e": "edit"}, "Take it to the form first"),
    Key("n Esc", {"n,q": "answer(False)"}, "Close, save nothing, and stop the assistant"),
)
ASSISTANT = (
    Key(
        "i |",
        {"i": "ask(False)", "vertical_line": "ask(True)"},
        "Ask the assistant for a wording, or a split",
    ),
)
REWRITES = (Key("n", {"n": "skip"}, "Among the marked items' proposals: skip this one"),)
LOG = (
    Key("← [", {"left,left_square_bracket": "step_run(1)"}, "To the older run"),
    Key("→ ]", {"right,right_square_bracket": "step_run(-1)"}, "To the newer run"),
    Key("/", {"slash": "search", "enter": "keep_search"}, "Search; Enter keeps it"),
    Key("n N", {"n": "step_match(False)", "N": "step_match(True)"}, "To the next or the previous match"),
    Key("Y", {"Y": "copy"}, "Copy the whole log"),
    Key("Esc", {"escape": "back"}, "Clear the search; with none, close"),
    Key("q", {"q": "close"}, "Close"),
)
PICTURES = (
    Key("Enter", {"enter": "open"}, "Open this step's pictures in the system's viewer"),
    Key("q Esc", {"q,escape": "close"}, "Close"),
)
WELCOME = (
    Key("I Enter", {"I,enter": "extract"}, "Extract candidates from the code"),
    Key("+", {"+": "empty"}, "Create an empty ledger, for a new project"),
    Key("q", {"q,ctrl+c,ctrl+q": "leave"}, "Leave, with nothing written"),
)
CURATION = (
    Key("p y", {"p,y": "decide('kept')"}, "Keep it or the marked ones, and go on; again takes that back"),
    Key("D", {"D": "decide('dropped')"}, "Drop it or the marked ones, so that they are not offered again"),
    Key("e Enter", {"e,enter": "rewrite"}, "Rewrite it in the item form, and keep it"),
    Key("i", {"i": "assist"}, "Have the assistant write its steps from its source, and open the form"),
    Key("Space", {"space": "mark"}, "Mark it, to keep, drop or merge several"),
    Key("M", {"M": "merge"}, "Merge the marked ones into one, and keep that"),
    Key("U", {"U": "undo"}, "Take back the last choice"),
    Key(
        "1 2 3",
        {str(n + 1): f"show({n})" for n in range(3)},
        "Show the candidates, the negative space, or the items whose source has gone",
    ),
    Key("Tab", {"tab,shift+tab": "turn"}, "Between the list and the source"),
    Key(
        "Ctrl+S",
        {"ctrl+s": "save"},
        "Add what is kept, as not passing; in the workbench `V` then verifies it",
    ),
    Key("Esc", {"escape": "back"}, "Clear the marks; with none, leave"),
    Key("q", {"q,ctrl+c,ctrl+q": "leave"}, "Leave; it asks first if there are unsaved choices"),
)
OVERVIEW = (
    Key("Enter", {"enter": "enter"}, "Go into the project's workbench; there, `0` comes back"),
    Key("+", {"+": "new_job"}, "Start a job in the project"),
    Key("n", {"n": "next_alarm"}, "Go to the next project that has an urgent finding"),
    Key("t", {"t": "app.toggle_dark"}, "Switch between dark and light"),
    Key("q", {"q,ctrl+c": "app.quit"}, "Leave; jobs go on"),
)
NEW_JOB = (
    _NEXT_FIELD,
    Key("Space", {}, "Tick a phase or the worktree"),
    Key("Ctrl+S", {"ctrl+s": "start"}, "Start the job"),
    Key("Enter", {"enter": "enter"}, "Start it, from any field but the description"),
    Key("PgDn PgUp", {"pagedown": "scroll(1)", "pageup": "scroll(-1)"}, "Scroll the commands"),
    Key("Esc", {"escape": "close"}, "Close; what was typed waits until the workbench ends"),
)
TABLES = {
    "In the overview of several projects, which moves like any pane": OVERVIEW,
    "On the prove screen (`p`), which moves like any pane": PROVE,
    "Before an agent writes tests (`w` on the prove screen)": WRITE_TESTS,
    "In the bind dialog (`c`)": BIND,
    "While attesting (`W`, `S`)": WALK,
    "In the item form (`e`, `+`, split and merge)": FORM,
    "In the new-job dialog (`+` on the Run tab)": NEW_JOB,
    "In a proposal (`i`, `F`)": PROPOSAL + ASSISTANT + REWRITES,
    "Where there is no ledger": WELCOME,
    "While extracting (`I`), where the lists move like any pane": CURATION,
    "In the log viewer (`l`), which scrolls like any pane": LOG,
    "Among the pictures (`C`), whose steps move like any pane": PICTURES,
}


def key_cell(key: str) -> str:
    """A key for a Markdown table, where a bar ends the cell even inside backticks."""
    return "`" + key.replace("|", "\\|") + "`"


def dialog_keys_markdown() -> list[str]:
    lines = []
    for heading, table in TABLES.items():
        lines += [f"## {heading}", "", "| Key | What it does |", "|---|---|"]
        lines += [
            f"| {' '.join(key_cell(name) for name in key.shown.split())} | {key.help} |" for key in table
        ]
        lines.append("")
    return lines
