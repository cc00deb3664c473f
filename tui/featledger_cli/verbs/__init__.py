"""The table of verbs. To add one, add a row here and a module of the same name, and run `make docs`.

The module has `run(args)`, which may return an exit code, and `add_arguments(parser)` if it takes any;
`show.py` is a short example. Its JSON comes from `featledger.views.shapes`. It imports `render` only when
it prints for people, so that `--json` never pays for Rich. The parser's default `hints` may map an
error's code to advice, which `main` adds to the message.
"""

from typing import NamedTuple


class Verb(NamedTuple):
    name: str
    summary: str
    examples: tuple[str, ...]  # each as typed after "featledger"
    json: str = "the changed item, as in `list`"

    @property
    def example_lines(self) -> list[str]:
        return [f"featledger {example}".strip() for example in self.examples]


WORKBENCH = Verb(
    "", "Open the workbench: what the agent claimed, and what is true.", ("", "~/shop ~/blog"), ""
)

_SETTLED = "`{settled: [finding]}`, beside the fields of the item if one was named and is in the ledger"
_STEPPED = "`{change, skipped, next}`; `next` names the change after it on that stack, or is `null`"

GROUPS = {
    "Begin": (
        Verb("demo", "Watch a scripted agent work on a throw-away project.", ("demo",), ""),
        Verb(
            "init",
            "Set up your agent's hooks, and any file that is missing.",
            ("init --agent claude", "init --dry-run", "init --uninstall"),
            "`{root, applied, agents, changes: [{path, action, diff}], notes, still_needed}`; `action` is "
            "`create`, `change`, `remove`, `wrap` or `restore`",
        ),
        Verb(
            "plan",
            "Have an agent draft features from a requirements text.",
            ("plan SPEC.md --agent claude", "plan SPEC.md --yes"),
            "`{written, plan, items: [{id, place, description, category, steps, command, after}], remarks: "
            "[{kind, description, message}], uncovered: [{line, text}], problem}`; `kind` is `left_out`, "
            "`duplicate`, `dependency`, `command`, `revised` or `lint`",
        ),
        Verb(
            "extract",
            "Draft features from the routes, tables and tests in the code.",
            ("extract", "extract ~/shop --all"),
            "`{routes: [{method, path}], pages: [{path}], actions: [{handler}], commands: [{words}], "
            "models: [{name, table}], services: [{name}], tests: [{name, text}], todos: [{marker, text}], "
            "unexplained_tables, candidates: [{description, category, steps, command, sources: [{file, "
            "line}], tested, score}], known, orphans: [{id, key, description, kind, reason}], unparsed: "
            "[{file, reason}]}`; every find has `file` and `line`",
        ),
        Verb(
            "servers",
            "Show the servers that checks get, or propose them.",
            ("servers", "servers --yes"),
            "`{servers: [{name, start, ready, reset, timeout}], configured, sources, notes}`",
        ),
        Verb(
            "doctor",
            "Score AGENTS.md, and examine its links, the ledger and the hooks.",
            ("doctor",),
            "`{red_flags, parts: [{title, checks: [{name, grade, reason, advice}], lines, restructure, "
            "moves: [{heading, first, last, to, saves}]}]}`; `grade` is `red`, `advice`, `good` or "
            "`skipped`. Instruction files have the checks `length`, `priority`, `checkable`, `pointers` and "
            "`links`; hooks have `installed`, `program`, `server`, `switch`, `rules` and `fired`",
        ),
    ),
    "See what is true": (
        Verb(
            "prove",
            "Find and run each claim's test, and say what is really true.",
            ("prove", "prove F17 F18 --yes", "prove --write --agent claude"),
            "`{items: [{id, key, outcome, command, strength, why, tests: [{file, line, name}], blame, "
            "written, needs_eye, second_turn}], "
            "taken, cancelled, problem, setup_command}`; `outcome` is `proven`, `failing`, `guess`, "
            "`not_built` or `no_test`, and `taken` has the ids that were bound and recorded",
        ),
        Verb(
            "status",
            "Sum up what is claimed, what is proven, and the findings.",
            ("status", "status --json", "status --line"),
            "`{total, counts: {STATE: n}, proof: {PROOF: n}, vcr: {proven, activated}, not_rechecked, "
            "gate: {open, reason, advice}, next,"
            " auto_check, ledger, findings: [{kind, severity, id, key, message, advice, "
            "changes: [{field, old, new}]}]}`; with `--line`, `{line}`",
        ),
        Verb(
            "list",
            "List the items in file order, or only those that match.",
            ("list", "list --state claimed,regressed", "list --category search export"),
            "`[{id, key, title, description, steps, category, state, proof, command, lease}]`",
        ),
        Verb(
            "show",
            "Show one item with its steps, findings and runs.",
            ("show F17", "show @3 --json"),
            "the item as in `list`, plus `{position, status_word, priority, dependencies, evidence, notes, "
            "other_fields, "
            "note, screenshots, accepted, blame, findings, runs: [{verdict, running, summary, reason, "
            "command, commit, started, seconds, log, artifacts}]}`",
        ),
        Verb(
            "next",
            "Show the item to work on next.",
            ("next", "next --json"),
            "one item as in `list`, or `null`",
        ),
        Verb(
            "log",
            "List the commits and events, or those of one item, newest first.",
            ("log", "log F17 --since yesterday"),
            "`[{kind, id, commit, time, subject, title, source, severity, key, changes, count, members, "
            "note}]`; `id` is `null` for the whole list, and `commit` where no commit holds it. With "
            "`--commits`, `[{commit, time, author, subject, ids, keys, size, journal, events, broke}]`",
        ),
        Verb(
            "report",
            "Say what happened: what was proven, what broke, what needs you.",
            ("report", "report --since 8h --html --output report.html"),
            "`{headline, total, passing, proven, not_rechecked, regressions, since, lead, points, markdown, "
            "left_behind, work: [{ids, title, standing, commits}], sections: "
            "{NAME: [{kind, id, text, detail, commit, subject, time}]}}`; `NAME` is `broke`, `commits`, "
            "`needs_person`, `not_built`, `finished` or `next`; in `finished`, `kind` is the proof, which "
            "may be only `claimed`",
        ),
        Verb(
            "blame",
            "Find the commit at which an item's check began to fail.",
            ("blame F17",),
            "`{id, commit, subject, committed, files, message, suspects}`; "
            "`commit` is `null` if none is named",
        ),
    ),
    "Work through the gate": (
        Verb("start", "Make an item the active one, if the gate is open.", ("start F17", "start @3 --json")),
        Verb(
            "verify",
            "Run items' commands, or those of all that should pass.",
            ("verify F17 F18 --timeout 120", "verify --all", "verify --all --shard 2/4 --junit results.xml"),
            "`{results: [{id, verdict, summary, reason, effect, seconds, log}], "
            "skipped: [{id, reason}]}`; "
            "if `--all` ends on an error, the results so far stand beside `error`",
        ),
        Verb(
            "claim",
            "Mark an item that has no command as passing, unproven.",
            ('claim F17 --note "Followed the steps" --screenshot after.png',),
        ),
        Verb(
            "attest",
            "Vouch for an item whose steps you went through yourself. People only.",
            ('attest F17 --note "Archived a note; it left the list" --screenshot after.png',),
        ),
        Verb(
            "block",
            "Set an item aside with a reason, which frees the gate.",
            ('block F17 --reason "Needs the mail server"',),
        ),
        Verb("unblock", "Put a blocked item back among those that wait.", ("unblock F17",)),
        Verb(
            "audit",
            "Judge a branch's ledger from git alone, for CI or a hook.",
            ("audit --base origin/main --rerun", "audit --staged"),
            "`{findings: [{kind, id, commit, severity, message, changes, ids, line}], results: [{id, "
            "verdict, summary, reason}], "
            "approvals: [{item, kind, who, date}], ledger, base, scope}`; "
            "`ids` lists the items of a finding about several, "
            "and `commit` is `null` if no single commit shows it. Annotations go to stderr",
        ),
    ),
    "Curate": (
        Verb(
            "add",
            "Add an item in the ledger's own shape, not yet passing.",
            ('add --description "A user archives a note" --command "pytest -k archive" --yes',),
            "the new item, as in `list`",
        ),
        Verb(
            "edit",
            "Change an item's fields; with none given, in $EDITOR. People only.",
            ('edit F17 --description "A user archives a note and it leaves the list" --yes', "edit F17"),
        ),
        Verb(
            "bind",
            "Give an item the command that proves it.",
            (
                'bind F17 --command "pytest tests/test_archive.py" --yes',
                "bind --suggest",
                "bind F17 --take 1",
            ),
            "the changed item; with `--suggest`, `[{id, key, command, suggestions: [{command, file, "
            "test, score, tests, why}]}]`, where `test` is a name only if the command runs one test, `tests` "
            "is how many it selects, and `why` is the evidence",
        ),
        Verb(
            "lint",
            "Advise on wording, steps and checks that mislead an agent.",
            ("lint", "lint --rule too_broad", "lint --dismiss F17 too_broad --yes"),
            "`[{id, key, rule, message, example, fix, widespread}]`; `fix` holds the mended item when a file "
            "or test was renamed, and `widespread` says that most items break the rule. With `--dismiss`, "
            "the item as in `list`; with `--dismiss-rule`, `{dismissed}`",
        ),
        Verb(
            "review",
            "Show the outside edits that wait for a person, with diffs.",
            ("review",),
            "a list of findings, as in `status`",
        ),
        Verb(
            "accept",
            "Keep outside edits, or approve a change for `audit`. People only.",
            ("accept F17", "accept --all --yes"),
            _SETTLED,
        ),
        Verb(
            "restore",
            "Put back what an outside edit changed. People only.",
            ("restore --all", "restore F17"),
            _SETTLED,
        ),
        Verb(
            "deprecate",
            "Keep an unwanted item on record, so nobody rebuilds it. People only.",
            ('deprecate F17 --reason "Replaced by F31" --yes',),
        ),
        Verb(
            "reopen",
            "Put claims back among the items that wait. People only.",
            ("reopen F17 F18 --yes", "reopen --not-built"),
            "a list of the changed items, as in `list`",
        ),
        Verb("undo", "Take back your last change. People only.", ("undo --yes",), _STEPPED),
        Verb("redo", "Make the change that you last undid again. People only.", ("redo --yes",), _STEPPED),
        Verb(
            "backlog",
            "List the backlog, add to it, or triage its entries.",
            (
                "backlog",
                'backlog promote 3 --command "pytest tests/test_errors.py"',
                'backlog add "api/errors.py: say which field is wrong"',
            ),
            "`[{n, text, done, path, question, remark, line, path_line, section, body, criteria, "
            "priority}]`; after a change, that "
            "entry (a list if several were named); after `promote`, the new item or items as in `list`. "
            "`path` is the "
            "first file that an entry names, `path_line` the line number after it, and `remark` what triage "
            "added",
        ),
        Verb(
            "import",
            "Bring GitHub issues or a Jira CSV export into the backlog.",
            ("import --github acme/shop", "import jira-export.csv"),
            "`{added: [{key, title, link, n, text}], skipped: [{key, title, link, reason}]}`; `reason` is "
            "`known`, `closed` or `pull_request`",
        ),
        Verb(
            "sync",
            "Keep the backlog and the ledger in step with GitHub Issues or Jira Cloud.",
            ("sync --dry-run", "sync --theirs 12"),
            "`{pulled, pushed, held, conflicts, problems}`. The first three list "
            "`{key, link, action, text}`, and `held` has the writes that wait for consent. "
            "A conflict is `{key, link, field, ours, theirs}`",
        ),
    ),
    "Agents": (
        Verb(
            "run",
            "Drive an agent through the list, with one commit for each item.",
            (
                "run --agent claude --workers 3 --max-cost 20",
                "run F3 F7 --category search --agent codex --worktree",
                "run --agent-command ./my-agent.sh --max-turns 5",
                'run "Let users share notes" --agent pi --phases plan,review --detach',
            ),
            "the job, as in `job`, whose `number` is `null` if there was nothing to do; the running account "
            "goes to stderr",
        ),
        Verb(
            "job",
            "Show, list, pause, resume or stop jobs, or leave the agent a note.",
            ('job note "Use the existing mailer"', "job list", "job stop", "job pause --job 2"),
            "`{number, state, phase, reason, until, setup, home, root, branch, started, seconds, cost, "
            "tries, vcr: {proven, activated}, work: [{id, key, title, result, tries, commit, aside}], "
            "turns: [{phase, id, ending, outcome, seconds, cost, tokens}], notes, pull_request, commands, "
            "lanes: [{number, state, phase, since, id, title, attempt, cost, root}], queue, waiting, "
            "undelivered}`,"
            " or `null` if none has run; with `list`, a list of them. A turn's `ending` is `exited`, "
            "`failed`, `timeout`, `cancelled`, `limited` (by a usage limit) or `cannot_run` (the client is "
            "missing, not logged in or not allowed to write)",
        ),
        Verb(
            "serve",
            "Serve a live page, to follow and steer a run from a phone.",
            ("serve", "serve ~/shop ~/blog --url https://desk.example"),
            "`{url}`, as soon as it listens",
        ),
        Verb(
            "lesson",
            "Record what was learnt, or accept it into the lessons file.",
            ('lesson add "Run the migrations before the tests"', "lesson accept 2"),
            "`[{number, text, time, state, job, phase, id}]`; after a change, that lesson (a list if "
            "several were named); `state` is `recorded`, `proposed`, `passed_over`, `accepted` or "
            "`rejected`",
        ),
        Verb("brief", "Tell an agent where the work stands, in under 500 tokens.", ("brief",), "`{text}`"),
        Verb("mcp", "Serve an agent's verbs over MCP, on stdin and stdout.", ("mcp",), ""),
        Verb(
            "hook",
            "Answer one event of an agent's hook, or of git's.",
            ("hook claude < event.json",),
            "the host's own answer, with or without the flag; with it, `{}` for no opinion",
        ),
    ),
    "Shell and editor": (
        Verb(
            "completion",
            "Print the script that completes verbs, flags and ids in a shell.",
            (
                "completion bash >> ~/.bashrc",
                "completion zsh >> ~/.zshrc",
                "completion fish > ~/.config/fish/completions/featledger.fish",
            ),
            "`{script}`",
        ),
        Verb(
            "merge",
            "Merge two versions of a ledger by id, as git's merge driver.",
            ("merge base.json ours.json theirs.json",),
            "`{conflicts: [{id, message}]}`; each is marked in OURS, and makes the exit code 1",
        ),
        Verb(
            "schema",
            "Print the JSON Schema of the ledger or of the config.",
            ("schema ledger > ledger.schema.json", "schema config"),
            "the schema, with or without the flag",
        ),
    ),
}
# What `--help` leads with, in the order in which a new user needs them.
USUAL = ("prove", "status", "report", "verify", "review", "init", "run")
VERBS = {verb.name: verb for verbs in GROUPS.values() for verb in verbs}
ALIASES = {"insight": "lesson"}  # earlier names, which work but are not listed
