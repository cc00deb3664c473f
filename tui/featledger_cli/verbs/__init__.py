"""The table of verbs. A verb is one row here and a module of the same name beside it.

The module has `run(args)`, which returns the exit code, and `add_arguments(parser)` if it takes any.
It imports `render` only when it prints for people, so that `--json` never pays for Rich.
"""

from typing import NamedTuple


class Verb(NamedTuple):
    name: str
    summary: str
    example: str
    json: str = "the changed item, as in `list`"


WORKBENCH = Verb("", "Open the workbench: what the agent claimed, and what is true.", "featledger ~/shop", "")

_SETTLED = "`{settled: [finding]}`, beside the fields of the item if one was named and is in the ledger"
_STEPPED = "`{change, skipped, next}`; `next` names the change after it on that stack, or is `null`"

_ROWS = (
    Verb("demo", "Watch a scripted agent work on a throw-away project.", "featledger demo", ""),
    Verb(
        "init",
        "Create what is missing, and put the gate inside the agent.",
        "featledger init --agent claude",
        "`{root, applied, agents, changes: [{path, action, diff}], notes, still_needed}`; "
        "`action` is `create`, `change`, `remove`, `wrap` or `restore`",
    ),
    Verb(
        "status",
        "Sum up the ledger: claims, proof, VCR, the gate and findings.",
        "featledger status --json",
        "`{total, counts: {STATE: n}, proof: {PROOF: n}, vcr: {proven, activated}, "
        "gate: {open, reason, advice}, next, auto_check, ledger, "
        "findings: [{kind, severity, id, key, message, advice, changes: [{field, old, new}]}]}`; "
        "with `--line`, `{line}`",
    ),
    Verb(
        "list",
        "List every item in file order.",
        "featledger list --ledger plans/prd.json",
        "`[{id, key, title, description, steps, category, state, proof, command}]`",
    ),
    Verb(
        "show",
        "Show one item with its steps, findings and runs.",
        "featledger show F17",
        "the item as in `list`, plus `{position, status_word, priority, dependencies, evidence, notes, "
        "note, screenshots, accepted, blame, findings, "
        "runs: [{verdict, running, summary, command, commit, started, seconds, log}]}`",
    ),
    Verb("next", "Show the item to work on next.", "featledger next", "one item as in `list`, or `null`"),
    Verb("start", "Make an item the active one, if the gate is open.", "featledger start F17"),
    Verb(
        "verify",
        "Run an item's command, or recheck all that should pass.",
        "featledger verify F17 --timeout 120",
        "`{results: [{id, verdict, summary, effect, seconds, log}], skipped: [{id, reason}]}`",
    ),
    Verb(
        "run",
        "Drive an agent through the list, with one commit for each item.",
        "featledger run --agent claude --worktree --max-cost 20",
        "the job, as in `job`; the running account goes to stderr",
    ),
    Verb(
        "job",
        "Show, list, pause, resume or stop jobs, or leave the agent a note.",
        'featledger job note "Use the existing mailer"',
        "`{number, state, phase, reason, until, setup, home, root, branch, started, seconds, cost, tries, "
        "vcr: {proven, activated}, work: [{id, key, title, result, tries, commit, aside}], "
        "turns: [{phase, id, ending, outcome, seconds, cost, tokens}], notes, pull_request, commands}`, "
        "or `null` if none has run; with `list`, a list of them",
    ),
    Verb(
        "blame",
        "Find the commit at which an item's check began to fail.",
        "featledger blame F17",
        "`{id, commit, subject, committed, files, message, suspects}`; `commit` is `null` if none is named",
    ),
    Verb(
        "audit",
        "Judge a branch's ledger from git alone, for CI or a hook.",
        "featledger audit --base origin/main --rerun",
        "`{findings: [{kind, id, commit, severity, message, changes, ids, line}], "
        "results: [{id, verdict, summary}], ledger, base, scope}`",
    ),
    Verb(
        "log",
        "List what happened to the ledger or to one item, newest first.",
        "featledger log F17 --since yesterday",
        "`[{kind, id, commit, time, subject, title, source, severity, key, changes, count, members, note}]`; "
        "`id` is `null` for the whole list, and `commit` where no commit holds it",
    ),
    Verb(
        "report",
        "Say what was finished, what broke and what needs a person.",
        "featledger report --since 8h --html --output report.html",
        "`{headline, total, passing, proven, regressions, since, lead, points, markdown, "
        "sections: {NAME: [{kind, id, text, detail, commit, subject, time}]}}`",
    ),
    Verb(
        "claim",
        "Mark an item that has no command as passing, unproven.",
        'featledger claim F17 --note "Walked the steps" --screenshot after.png',
    ),
    Verb(
        "attest",
        "Record that you walked an item's steps yourself. People only.",
        'featledger attest F17 --note "Archived a note; it left the list" --screenshot after.png',
    ),
    Verb(
        "add",
        "Add an item in the ledger's own shape, not yet passing.",
        'featledger add --description "A user archives a note" --command "pytest -k archive" --yes',
        "the new item, as in `list`",
    ),
    Verb(
        "edit",
        "Change an item's fields; with none given, in $EDITOR. People only.",
        'featledger edit F17 --description "A user archives a note and it leaves the list" --yes',
    ),
    Verb(
        "bind",
        "Give an item the command that proves it.",
        'featledger bind F17 --command "pytest tests/test_archive.py" --yes',
        "the changed item; with `--suggest`, `[{id, suggestions: [{command, file, test, score}]}]`",
    ),
    Verb(
        "lint",
        "Advise on wording, steps and checks that mislead an agent.",
        "featledger lint --rule too_broad",
        "`[{id, key, rule, message, example, fix}]`; with `--dismiss`, the item as in `list`",
    ),
    Verb(
        "block",
        "Set an item aside with a reason, which frees the gate.",
        'featledger block F17 --reason "Needs the mail server"',
    ),
    Verb("unblock", "Put a blocked item back among those that wait.", "featledger unblock F17"),
    Verb(
        "review",
        "Show the outside edits that wait for a person, with diffs.",
        "featledger review",
        "a list of findings, as in `status`",
    ),
    Verb(
        "accept",
        "Keep outside edits, so that their passes count. People only.",
        "featledger accept F17",
        _SETTLED,
    ),
    Verb(
        "restore", "Put back what an outside edit changed. People only.", "featledger restore --all", _SETTLED
    ),
    Verb(
        "deprecate",
        "Retire an item but keep it, so nobody rebuilds it. People only.",
        'featledger deprecate F17 --reason "Replaced by F31" --yes',
    ),
    Verb(
        "backlog",
        "List the backlog, add to it, or triage its entries.",
        'featledger backlog promote 3 --command "pytest tests/test_errors.py"',
        "`[{n, text, done, path, question, remark, line, path_line, section}]`; after a change, that entry "
        "(a list if several were named); after `promote`, the new item as in `list`",
    ),
    Verb(
        "insight",
        "Record what was learnt, or accept it into the lessons file.",
        'featledger insight add "Run the migrations before the tests"',
        "`[{number, text, time, state, job, phase, id}]`; after a change, that insight (a list if several "
        "were named); `state` is `recorded`, `proposed`, `passed_over`, `accepted` or `rejected`",
    ),
    Verb("undo", "Take back your last change. People only.", "featledger undo --yes", _STEPPED),
    Verb(
        "redo", "Make the change that you last undid again. People only.", "featledger redo --yes", _STEPPED
    ),
    Verb(
        "import",
        "Bring GitHub issues or a Jira CSV export into the backlog.",
        "featledger import --github acme/shop",
        "`{added: [{key, title, link, n, text}], skipped: [{key, title, link, reason}]}`; "
        "`reason` is `known`, `closed` or `pull_request`",
    ),
    Verb(
        "extract",
        "Draft features from the routes, tables and tests in the code.",
        "featledger extract ~/shop --all",
        "`{routes: [{method, path}], pages: [{path}], actions: [{handler}], commands: [{words}], "
        "models: [{name, table}], services: [{name}], tests: [{name, text}], todos: [{marker, text}], "
        "unexplained_tables, candidates: [{description, category, steps, command, sources: [{file, line}], "
        "tested, score}], known, orphans: [{id, key, description, kind, reason}], "
        "unparsed: [{file, reason}]}`; every find has `file` and `line`",
    ),
    Verb(
        "brief", "Tell an agent where the work stands, in under 500 tokens.", "featledger brief", "`{text}`"
    ),
    Verb("mcp", "Serve an agent's verbs over MCP, on stdin and stdout.", "featledger mcp", ""),
    Verb(
        "hook",
        "Answer one event of an agent's hook, or of git's.",
        "featledger hook claude < event.json",
        "the host's own answer, with or without the flag; with it, `{}` for no opinion",
    ),
    Verb(
        "doctor",
        "Score AGENTS.md, and check its links, the ledger and the hooks.",
        "featledger doctor",
        "`{red_flags, parts: [{title, checks: [{name, grade, reason, advice}], lines, restructure, "
        "moves: [{heading, first, last, to, saves}]}]}`; `grade` is `red`, `advice`, `good` or `skipped`",
    ),
)
VERBS = {verb.name: verb for verb in _ROWS}
