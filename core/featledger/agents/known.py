"""The agent that a project is known to use, for asking it a question."""

import shutil
from pathlib import Path

from featledger.agents.clients.presets import PRESETS
from featledger.agents.setup.agents import agents_in_use
from featledger.config.loader import read_preferences
from featledger.model.snapshot import Snapshot


def assistant_command(root: Path, snapshot: Snapshot) -> str:
    """The person's own assistant, else the installed client that a job, the config or `init` chose."""
    if own := read_preferences().assistant.strip():
        return PRESETS[own].answering if own in PRESETS else own
    # Only a client's name is taken, since an agent can write any command into the project's files.
    commands = (*(job.setup.agent for job in snapshot.jobs), snapshot.config.run.agent)
    names = [name for command in commands for name in command.split()[:1]]
    names += (agent.name for agent in agents_in_use(root))
    return next((PRESETS[name].answering for name in names if name in PRESETS and shutil.which(name)), "")
