"""The guards' first look at a project is slow. Where no session start took it, most edits need none.

Loaded on every call.
"""

import os
import re

from featledger.harness.hooks.event import Event, Place
from featledger.harness.hooks.prefilter import is_same_file, spellings, watch_path

# Our config, the store, the lessons, and the agents' and git's hooks; also whatever is outside the root.
_MAY_BE_OURS = r"^\.|(?:^|/)pre-commit$|^(?i:lessons\.md)$"


def can_wait(place: Place, event: Event) -> bool:
    """Whether no look was taken yet, and this call writes only files that no guard could care about."""
    if event.command is not None or not event.paths or os.path.exists(watch_path(place.store, place.root)):
        return False
    return not any(
        is_same_file(path, place.ledger) or re.search(regex, os.path.relpath(path, place.root))
        for written in event.paths
        for path in spellings(written)
        for regex in (_MAY_BE_OURS, *place.protected)
    )
