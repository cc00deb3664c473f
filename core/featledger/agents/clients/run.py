"""One turn of an agent, under the runner's supervisor."""

import os
import shlex
import shutil
import sysconfig
import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from featledger.agents.clients.reader import OnEvent
from featledger.agents.clients.stash_guard import guarding_stash
from featledger.agents.clients.stream import Reply, Stream
from featledger.model.jobs import Ending
from featledger.model.text import duration
from featledger.process.cancel import CancelToken
from featledger.process.command import run_command
from featledger.store.folders import make_folder, write_private


def run_agent(
    command: str,
    prompt: str,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    cancel: threading.Event,
    on_event: OnEvent,
    log: Path,
) -> Reply:
    """Runs a shell command as the agent, and leaves no process. A preset goes through `command_for`."""
    stream = Stream(on_event, cwd)
    prompt_file = log.with_suffix(".prompt")
    make_folder(prompt_file.parent)
    write_private(prompt_file, prompt.encode(errors="replace"))
    # A shell of its own contains any syntax. `cat` hides the terminal, on which clients turn interactive.
    agent = f"bash -o pipefail -c -- {shlex.quote(command)} < {shlex.quote(str(prompt_file.absolute()))}"
    piped = f"{{ {agent}; printf '\\n%s%d\\n' {shlex.quote(stream.exit_prefix)} $?; }} 2>&1 | cat"

    def has_exited() -> bool:
        stream.catch_up()  # this is polled even while nothing is printed, so the feed needs no thread
        return stream.exit_code is not None

    over = CancelToken(cancel, has_exited)  # a server that the agent left behind would hold the pipe open
    try:
        with guarding_stash(_with_featledger(env), cwd, log.with_suffix(".bin")) as variables:
            outcome = run_command(
                piped,
                cwd=cwd,
                timeout=timeout,
                log=log,
                cancel=over,
                on_output=stream.feed,
                env=variables,
                as_written=True,  # the agent may be a script that only the person's tree has
            )
    finally:
        prompt_file.unlink(missing_ok=True)
    exit_code = outcome.exit_code if stream.exit_code is None else stream.exit_code
    if cancel.is_set() or outcome.seconds >= timeout:
        # The shell may outlive the agent that we ended by long enough to report its exit.
        exit_code = None
    reply = replace(stream.close(exit_code), seconds=outcome.seconds)
    if exit_code is not None:
        return reply
    if cancel.is_set():
        return replace(reply, ending=Ending.CANCELLED, problem="It was stopped.")
    if reply.ending is Ending.LIMITED:  # it was waiting the limit out by itself
        return reply
    return replace(reply, ending=Ending.TIMEOUT, problem=f"It was still running after {duration(timeout)}.")


def _with_featledger(env: Mapping[str, str]) -> Mapping[str, str]:
    """Puts featledger on the agent's PATH, since the prompts tell it to run that."""
    path = env.get("PATH", os.environ.get("PATH", os.defpath))
    if shutil.which("featledger", path=path):
        return env
    return {**env, "PATH": os.pathsep.join((path, sysconfig.get_path("scripts")))}
