"""Write the pages that come from the code: docs/cli.md, docs/keys.md and the JSON Schemas."""

import argparse
import json
from pathlib import Path

from featledger.model.errors import ExitCode
from featledger.schemas import SCHEMAS
from featledger_cli.main import CRASHED, INTERRUPTED, READER_LEFT
from featledger_cli.parser import add_shared_options, parser_for
from featledger_cli.verbs import GROUPS, WORKBENCH, Verb

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Written by `make docs`. Change the code, not this page. -->"

INTRODUCTION = """\
# Command line

The verbs, flags, JSON and exit codes on this page are public: they may gain fields and values, but none is
renamed or dropped. Python programs can use the [API](python.md) instead.

Results go to stdout; messages and a check's output go to stderr. With `--json`, a failure gives
`{error: {code, message}}`. These options work with every verb, before or after it:"""

EXIT_CODES = {
    ExitCode.OK: "Success. `status`, `list`, `log` and `backlog` give it whenever they can read.",
    ExitCode.FAILED: "A check did not pass or was cancelled, or there are findings.",
    ExitCode.NOTHING_TO_RUN: "Nothing to run: there is no command.",
    ExitCode.REFUSED: "Refused by a rule. The message says which, and what to do.",
    ExitCode.BAD_INPUT: "Bad usage or unreadable input.",
    CRASHED: "A bug in featledger. The message names the crash log.",
    INTERRUPTED: "Ctrl-C, other than during a check.",
    READER_LEFT: "The reader of stdout closed the pipe.",
}


def pages() -> dict[Path, str]:
    from featledger_tui.actions import keys_markdown

    return {
        DOCS / "cli.md": f"{NOTICE}\n\n{cli_markdown()}",
        DOCS / "keys.md": f"{NOTICE}\n\n# Keys\n\n{keys_markdown()}",
        **{
            DOCS / f"{name}.schema.json": json.dumps(schema(), indent=2) + "\n"
            for name, schema in SCHEMAS.items()
        },
    }


def cli_markdown() -> str:
    shared = argparse.ArgumentParser(add_help=False)
    add_shared_options(shared)
    left_out = {"help", *(action.dest for action in shared._actions)}
    blocks = [INTRODUCTION, _arguments(shared._actions), "## Exit codes"]
    blocks.append(_table("code", [(str(int(code)), meaning) for code, meaning in EXIT_CODES.items()]))
    blocks += ["## The workbench", *_section(WORKBENCH, left_out)]
    for title, verbs in GROUPS.items():
        blocks += [f"## {title}", *(block for verb in verbs for block in _section(verb, left_out))]
    return "\n\n".join(blocks) + "\n"


def _section(verb: Verb, left_out: set[str]) -> list[str]:
    # From the actions, because argparse's own layout varies with the Python version and the terminal.
    parser = parser_for(verb)
    actions = [action for action in parser._actions if action.dest not in left_out]
    usage = [_in_usage(action) for action in actions if action.required or not action.option_strings]
    examples = "\n".join(["```sh", *verb.example_lines, "```"])
    blocks = [f"### `{' '.join([parser.prog, *usage])}`", verb.summary, examples]
    if actions:
        blocks.append(_arguments(actions))
    if verb.json:
        blocks.append(f"JSON: {verb.json}")
    return blocks


def _arguments(actions: list[argparse.Action]) -> str:
    return _table("argument", [(f"`{_spelling(action)}`", action.help or "") for action in actions])


def _in_usage(action: argparse.Action) -> str:
    return {"?": "[{}]", "*": "[{}...]"}.get(action.nargs, "{}").format(_spelling(action))


def _spelling(action: argparse.Action) -> str:
    values = action.metavar or "\\|".join(action.choices or ())
    return " ".join(
        [", ".join(action.option_strings), *([values] if isinstance(values, str) else values)]
    ).strip()


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    return "\n".join(
        [f"| {heading} | meaning |", "|---|---|", *(f"| {name} | {text} |" for name, text in rows)]
    )


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
        print(f"wrote docs/{path.name}")
