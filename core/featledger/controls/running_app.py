"""Whether a control may have reached a running copy of the app, and so not the code that it was given."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from string import Template

from featledger.model.config import URL_VARIABLE
from featledger.process.listeners import listening_ports, server_started_in, web_addresses


def running_app(
    root: Path,
    command: str,
    env: Mapping[str, str],
    output: str,
    own_server: Callable[[Path], int | None] = server_started_in,
    ours: Collection[int] = (),  # the ports of the servers that run the control's own code
) -> str | None:
    """The address of a server that we did not start, if the check may have talked to one."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(URL_VARIABLE)}
    named = web_addresses(Template(command).safe_substitute({**inherited, **env}))
    # Error messages link to documentation, so of the other addresses only local ones count.
    local = [each for each in web_addresses(" ".join((output, *env.values()))) if each.is_local]
    ports = listening_ports() if named or local else {}
    for address in (*named, *local):
        if address.is_local and address.port in ours:
            continue
        if not address.is_local or ports is None or address.port is None or address.port in ports:
            return f"{address.host}:{address.port}" if address.port else address.host
    port = own_server(root)
    return f"localhost:{port}" if port else None
