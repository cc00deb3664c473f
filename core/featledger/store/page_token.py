"""The live page's token: one for each user, kept outside every project."""

import os
import re
from pathlib import Path
from tempfile import NamedTemporaryFile

from featledger.store.folders import make_folder

_SHAPE = re.compile(r"[\w-]{32,}", re.ASCII)


def token_path() -> Path:
    from platformdirs import user_state_path

    return user_state_path("featledger") / "token"


def read_token() -> str | None:
    """The token, unless there is none, or other users could have read it."""
    try:
        with token_path().open("rb") as file:
            is_private = not os.fstat(file.fileno()).st_mode & 0o077
            text = file.read(200).decode(errors="replace").strip()
    except OSError:
        return None
    return text if is_private and _SHAPE.fullmatch(text) else None


def new_token() -> str:
    """Replaces the token. The old one stops working at once, in running servers too."""
    import secrets  # late: it loads OpenSSL, and a workbench only reads the token

    path, token = token_path(), secrets.token_urlsafe(24)
    make_folder(path.parent)
    with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(token)
    os.replace(file.name, path)
    return token


def is_token(given: str) -> bool:
    return _matches(given, read_token())


def sign(path: str) -> str:
    """A signature that stands in for the token at one path, until the token is replaced."""
    import hmac

    token = read_token()
    return hmac.new(token.encode(), path.encode(errors="replace"), "sha256").hexdigest() if token else ""


def is_signature(given: str, path: str) -> bool:
    return _matches(given, sign(path))


def _matches(given: str, secret: str | None) -> bool:
    import hmac

    return bool(secret and hmac.compare_digest(given.encode(errors="replace"), secret.encode()))
