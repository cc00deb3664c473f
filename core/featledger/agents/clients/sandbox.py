"""The clients' own sandboxes: the arguments that turn one on, and what it leaves an agent free to do."""

import json
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from featledger.model.jobs import Right

ANYTHING = "can read, change and send whatever you can"
_WRITES = "can read your files, and write only to its tree, the store, and temporary and cache folders"
# Below the home folder. Build tools fail where they cannot write these.
_CACHES = (".cache", "Library/Caches", ".npm", ".cargo/registry", "go/pkg", ".m2/repository", ".gradle")
_PROBE_SECONDS = 10


class Needs(NamedTuple):
    """What a job asks of a sandbox."""

    wanted: bool
    servers: bool  # the project has some, which the agent must reach


class Sandbox(NamedTuple):
    rights: frozenset[Right]
    allows: str  # a sentence, without the agent's name at its start
    arguments: tuple[str, ...] = ()


def no_sandbox(why: str, *arguments: str) -> Sandbox:
    return Sandbox(frozenset(Right), f"{ANYTHING}: {why}.", arguments)


def claude_sandbox(needs: Needs, root: Path, store: Path) -> Sandbox:
    if not needs.wanted:
        return no_sandbox("its sandbox is turned off")
    if sys.platform != "darwin":
        if needs.servers:  # each command gets a network of its own
            return no_sandbox("on Linux, its sandbox would cut it off from the project's servers")
        if not (shutil.which("bwrap") and shutil.which("socat")):
            return no_sandbox("its sandbox needs bubblewrap and socat to be installed")
        if not _has_namespaces():
            return no_sandbox("its sandbox cannot start on this machine")
    # Lists in the settings add up, so ours would undo a person's choice of hosts.
    hosts = {} if _limits_hosts(root) else {"allowedDomains": ["*"]}
    settings = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {"allowWrite": [str(store), *_caches()]},
        "network": {"allowLocalBinding": True, **hosts},
    }
    network = "the internet" if hosts else "the hosts that your settings allow"
    return Sandbox(
        frozenset({Right.WRITE, Right.NETWORK}),
        f"runs in its sandbox. It {_WRITES}. It can commit, and reach {network}.",
        ("--settings", json.dumps({"sandbox": settings}, separators=(",", ":"))),
    )


def codex_sandbox(needs: Needs, root: Path, store: Path) -> Sandbox:
    if not needs.wanted:
        return no_sandbox("its sandbox is turned off", "--sandbox", "danger-full-access")
    arguments = [
        "--sandbox",
        "workspace-write",
        *(word for each in _caches() for word in ("--add-dir", each)),
    ]
    rights, network = {Right.WRITE}, "It has no network unless your Codex config says so."
    if needs.servers:  # without the network it may not even open a local port
        arguments += ["-c", "sandbox_workspace_write.network_access=true"]
        rights, network = {*rights, Right.NETWORK}, "It has the network, to reach the project's servers."
    if sys.platform != "darwin" and not _has_namespaces():
        network += " The sandbox may not start on this machine: if every command fails, use --no-sandbox."
    return Sandbox(frozenset(rights), f"runs in its sandbox. It {_WRITES}. {network}", tuple(arguments))


def remove_placeholders(root: Path, changed: Iterable[str]) -> None:
    """Removes what Claude Code's sandbox leaves if it is killed.

    While a command runs, empty read-only files stand where it may not create `.bashrc` and the like.
    """
    for name in changed:
        with suppress(OSError):
            found = (root / name).lstat()
            if name.startswith(".") and not found.st_size and found.st_mode == stat.S_IFREG | 0o444:
                (root / name).unlink()


def _caches() -> list[str]:
    return [str(folder) for name in _CACHES if (folder := Path.home() / name).is_dir()]


def _limits_hosts(root: Path) -> bool:
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    for file in (own / "settings.json", root / ".claude/settings.json", root / ".claude/settings.local.json"):
        with suppress(OSError, ValueError):
            match json.loads(file.read_bytes()):
                case {"sandbox": {"enabled": True} | {"network": {"allowedDomains": list()}}}:
                    return True
    return False


@cache
def _has_namespaces() -> bool:
    """Whether Linux lets us make the namespaces that both sandboxes need. Most containers do not."""
    probe = ["unshare", "--map-root-user", "--net", "true"]
    if shutil.which("bwrap"):
        probe = ["bwrap", "--ro-bind", "/", "/", "--unshare-all", "--proc", "/proc", "--dev", "/dev", "true"]
    try:
        return not subprocess.run(probe, capture_output=True, input=b"", timeout=_PROBE_SECONDS).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False
