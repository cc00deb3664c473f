"""Which watcher sends an alarm, when a project has several."""

import fcntl
import json
import time
from collections.abc import Sequence
from pathlib import Path

from featledger.model.items import digest
from featledger.store.folders import make_folder, open_private


def claim_alarm(folder: Path, subject: Sequence[str], watcher: str, seconds: float) -> bool:
    """Whether this watcher is to send the alarm. If so, no other does for the next `seconds`."""
    key, now = digest(*subject), time.time()
    try:
        make_folder(folder)
        with open(folder / "alarms.json", "a+", opener=open_private) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            claims = _standing(file.read(), now)
            if key in claims and claims[key][0] != watcher:
                return False
            file.truncate(0)
            json.dump(claims | {key: (watcher, now + seconds)}, file)
    except (OSError, ValueError):
        pass  # twice is better than never
    return True


def _standing(text: str, now: float) -> dict[str, tuple[str, float]]:
    try:
        return {key: (watcher, until) for key, (watcher, until) in json.loads(text).items() if until > now}
    except (ValueError, TypeError, AttributeError):
        return {}
