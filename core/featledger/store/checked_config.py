"""The config as it was last validated. Only a cache: pydantic alone would double a command's start-up."""

import json
from contextlib import suppress
from pathlib import Path

from featledger import __version__
from featledger.model.config import Config
from featledger.store.codec import to_body, to_config
from featledger.store.database import DamagedRow


def load_checked(cache: Path, source: bytes) -> Config | None:
    """None unless this version of featledger checked these very bytes."""
    with suppress(OSError, ValueError, TypeError, DamagedRow):
        version, checked, body = json.loads(cache.read_bytes())
        if (version, checked) == (__version__, source.hex()):
            return to_config(body)
    return None


def save_checked(cache: Path, source: bytes, config: Config) -> None:
    with suppress(OSError):
        # One short write: a reader sees all of it, or no valid JSON.
        cache.write_text(json.dumps([__version__, source.hex(), to_body(config)]))
