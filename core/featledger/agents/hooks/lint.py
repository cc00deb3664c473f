"""Running the configured lint commands on the files that an agent has just written."""

import os
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from featledger.agents.hooks.lint_rules import FILE_VARIABLE, rule_command, rule_regex
from featledger.model.config import CONFIG_NAME
from featledger.model.runs import Verdict
from featledger.model.secrets import mask
from featledger.model.text import one_line, printable, shorten
from featledger.process.command import Outcome, run_command
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.testsuites.verdict import judge

LINT_SECONDS = 60.0  # for all the commands of one tool call; `init` gives the hook twice that
FEEDBACK_CHARACTERS = 3000


@dataclass
class Linting:
    errors: list[str] = field(default_factory=list)  # for the agent
    faults: list[str] = field(default_factory=list)  # for a person: the agent cannot mend these

    @property
    def feedback(self) -> str:
        text = "\n\n".join(self.errors)
        if len(text) <= FEEDBACK_CHARACTERS:
            return text
        return f"{text[:FEEDBACK_CHARACTERS]}\n[… {len(text) - FEEDBACK_CHARACTERS:,} characters left out …]"


def lint_files(project: Project, names: Sequence[str]) -> Linting:
    snapshot = take_snapshot(project)
    if not snapshot.config_accepted:
        return Linting(faults=[f"Lint did not run: {CONFIG_NAME} has an edit that no person has accepted."])
    linting = Linting()
    deadline = time.monotonic() + min(LINT_SECONDS, snapshot.config.timeout)
    for name in names:
        for entry in snapshot.config.lint:
            if not re.search(rule_regex(entry), name):
                continue
            command = rule_command(entry)
            outcome = _run(command, name, project.root, deadline - time.monotonic())
            judgement = judge(command, outcome, project.root)
            if judgement.verdict in (Verdict.ERROR, Verdict.TIMEOUT):
                linting.faults.append(f"Lint of {one_line(name)} with `{entry}`: {judgement.line}")
            elif outcome.exit_code:
                output = printable(mask(outcome.text)).strip() or f"exit {outcome.exit_code}"
                heading = f"Lint failed on {one_line(name)} (`{shorten(entry, 100)}`)."
                linting.errors.append(f"{heading} The edit is saved; mend this before you go on:\n{output}")
            if outcome.stopped:
                return linting
    return linting


def _run(command: str, name: str, root: Path, seconds: float) -> Outcome:
    return run_command(
        command,
        cwd=root,
        timeout=seconds,
        log=Path(os.devnull),
        cancel=threading.Event(),
        on_output=lambda _: None,
        env={FILE_VARIABLE: f"./{name}" if name.startswith(("-", "@", "+")) else name, "NO_COLOR": "1"},
    )
