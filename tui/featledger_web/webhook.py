"""GitHub's webhook. A signed call only wakes the jobs, which then ask GitHub: its body is never read."""

import hmac

from starlette.exceptions import HTTPException

from featledger.config.loader import read_preferences
from featledger.jobs import control
from featledger.model.errors import ConfigError
from featledger_web.site import Site


def receive(site: Site, body: bytes, signature: str) -> None:
    try:
        secret = read_preferences().webhook_secret
    except (ConfigError, OSError):  # the caller is a stranger so far, and learns nothing of the config
        secret = ""
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    if not (secret and hmac.compare_digest(signature.encode(), expected.encode())):
        raise HTTPException(401, "The signature does not match `webhook_secret` in the server's own config.")
    for follower in site.followers.values():
        if (project := follower.folder.project) and not project.read_only:
            control.wake(project)
