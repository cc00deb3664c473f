"""The servers that listen on this machine. Nothing here opens a connection."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import psutil

FREE_PORT_VARIABLE = "FEATLEDGER_FREE_PORT"  # marks a server of ours that no check can reach by accident
_URL = re.compile(
    r"(?:(https?)://(?:[^\s/@]*+@)?|(?<![\w./@-])(?=localhost|127\.0\.0\.1))([\w.-]++|\[::1?\])(?::(\d{1,5}|\$))?"
)
_LOOPBACK = re.compile(r"(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]")


class Address(NamedTuple):
    host: str
    port: int | None  # None where the shell works it out

    @property
    def is_local(self) -> bool:
        return _LOOPBACK.fullmatch(self.host) is not None


def web_addresses(text: str) -> list[Address]:
    return [
        Address(host, None if port == "$" else int(port or (443 if scheme == "https" else 80)))
        for scheme, host, port in _URL.findall(text)
        if scheme or port
    ]


def listening_ports() -> dict[int, int | None] | None:
    """Each TCP port with a listener, and its process if that can be seen. None if the system hides them."""
    import psutil

    with suppress(psutil.Error, OSError):
        sockets = psutil.net_connections("tcp")
        return {each.laddr.port: each.pid for each in sockets if each.status == "LISTEN" and each.laddr}
    return None


def listeners_under(pid: int) -> set[tuple[str, int]]:
    """The hosts and TCP ports at which this process's descendants listen."""
    import psutil

    found = set()
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error, OSError):
                sockets = process.net_connections("tcp")
                found |= {(each.laddr.ip, each.laddr.port) for each in sockets if each.status == "LISTEN"}
    return found


def server_started_in(root: Path) -> int | None:
    """The port of a server that runs from this folder, apart from this process and those that started it.

    One that featledger started on a free port does not count.
    """
    import psutil

    ours = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    for process in psutil.process_iter(["cwd", "cmdline"]):
        places = (process.info["cwd"] or "", *(process.info["cmdline"] or ()))
        if process.pid not in ours and any(f"{place}/".startswith(f"{root}/") for place in places):
            with suppress(psutil.Error):
                for each in process.net_connections("tcp"):
                    if each.status == "LISTEN" and not _on_a_free_port(process):
                        return int(each.laddr.port)
    return None


def _on_a_free_port(process: "psutil.Process") -> bool:
    import psutil

    # A server that sets its own title overwrites its environment, but its supervisor keeps the mark.
    for each in (process, *process.parents()):
        with suppress(psutil.Error, OSError):
            if each.environ().get(FREE_PORT_VARIABLE):
                return True
    return False
