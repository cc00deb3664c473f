"""Where the server listens, and the addresses that lead to it."""

import errno
import io
import ipaddress
import socket
from urllib.parse import urlsplit

from featledger.model.errors import UsageError

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 7343


class PortTaken(UsageError):
    pass


def listen(host: str, port: int | None) -> socket.socket:
    """A listening socket. With no port named, it has the usual one, or else a free one."""
    if port is None:
        try:
            return listen(host, DEFAULT_PORT)
        except PortTaken:
            return listen(host, 0)
    if not 0 <= port < 2**16:
        raise UsageError(f"There is no port {port}. Give one up to 65535, or 0 for a free one.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]") or DEFAULT_HOST, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise PortTaken(f"Port {port} is in use. Give another with `--port`, or 0 for any.") from error
        raise UsageError(f"Cannot listen on {host}, port {port}: {error}.") from error


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def addresses_of(listener: socket.socket) -> list[str]:
    """The URL that works on this machine, then those of its networks if it listens on all of them."""
    host, port = listener.getsockname()[:2]
    hosts = [host]
    if ipaddress.ip_address(host).is_unspecified:
        import psutil

        own = (each for card in psutil.net_if_addrs().values() for each in card)
        found = [ipaddress.ip_address(each.address) for each in own if each.family == listener.family]
        hosts = ["::1" if ":" in host else DEFAULT_HOST]
        hosts += [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
    return [f"http://[{each}]:{port}" if ":" in each else f"http://{each}:{port}" for each in hosts]


def origin_of(url: str) -> str:
    """A URL as a browser writes it in `Origin`."""
    try:
        parts = urlsplit(url.strip().lower() if "://" in url else f"http://{url.strip().lower()}")
        usual_port = {"http": 80, "https": 443}[parts.scheme]
        if parts.hostname and not (parts.path.strip("/") or parts.query or parts.fragment or parts.username):
            netloc = parts.netloc.rpartition(":")[0] if parts.port == usual_port else parts.netloc
            return f"{parts.scheme}://{netloc}"
    except (ValueError, KeyError):
        pass
    raise UsageError("The server's URL should look like https://NAME or http://NAME:PORT, with no path.")


def with_token(link: str, token: str) -> str:
    return f"{link}{'/' * (not urlsplit(link).path)}?token={token}"


def qr_lines(url: str) -> list[str]:
    """A QR code, to be shown white on black."""
    import segno

    segno.make_qr(url).terminal(drawn := io.StringIO(), border=2, compact=True)
    return drawn.getvalue().splitlines()
