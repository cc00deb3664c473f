"""One word for each thing: those that were dropped stay out of what people read."""

import re
from pathlib import Path

import pytest

from featledger.views.labels import STANDINGS
from featledger_cli.parser import parser_for
from featledger_cli.verbs import VERBS, WORKBENCH
from featledger_tui.actions import keys_markdown

ROOT = Path(__file__).parents[1]
INSTEAD = {
    r"attention|alarms?": "finding, or notification",
    r"walk(s|ed)?|spot.checks?|check(s|ed)? (it|an item) by hand": "attest",
    r"retir(e[sd]?|ing)": "deprecate",
    r"insights?": "lesson",
    r"iterations?|attempts?|(\d+|a|no|one|three) tr(y|ies)|try \d+": "turn",
    r"recheck(s|ed|ing)?|sweeps?|swept|auto.check": "verify",
}
# Flags, keys, fields and addresses keep the names that they were published with.
NAMES = re.compile(r"```.*?```|`[^`]*`|\]\([^)]*\)|--[\w-]+", re.DOTALL)
TEXTS = {
    "help": lambda: [parser_for(verb).format_help() for verb in (WORKBENCH, *VERBS.values())],
    "keys": lambda: [keys_markdown()],
    "labels": lambda: [f"{word.replace('_', ' ')} {standing}" for word, standing in STANDINGS.items()],
    "manual": lambda: [page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))],
}


@pytest.mark.parametrize("place", TEXTS)
def test_no_dropped_word_is_shown(place):
    prose = "\n".join(NAMES.sub("", text) for text in TEXTS[place]())
    found = [
        f"say {word}: {line.strip()}"
        for dropped, word in INSTEAD.items()
        for line in prose.splitlines()
        if re.search(rf"\b({dropped})\b", line, re.IGNORECASE)
    ]
    assert prose and found == []
