"""Reading `.featledger.toml`, and a person's own config."""

import json
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from featledger import __version__
from featledger.model.config import CONFIG_NAME, Config, Preferences
from featledger.model.errors import ConfigError
from featledger.model.jobs import OPTIONAL_PHASES, Phase
from featledger.store.codec import to_body, to_config
from featledger.store.database import DamagedRow

CONFIG_BYTES = 16 * 1024


def read_config(root: Path, cache: Path | None = None) -> Config:
    path = root / CONFIG_NAME
    try:
        # Opening a named pipe would wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise ConfigError(f"{CONFIG_NAME} is a pipe, a device or a folder, not a file.")
        with path.open("rb") as file:
            data = file.read(CONFIG_BYTES + 1)
    except FileNotFoundError:
        return Config()
    except OSError as error:
        raise ConfigError(f"Cannot read {CONFIG_NAME}: {error.strerror}.") from error
    if cache and (config := load_checked(cache, data)):
        return config
    config = parse_config(data)
    if cache:
        save_checked(cache, data, config)
    return config


@lru_cache(maxsize=4)
def parse_config(data: bytes) -> Config:
    if len(data) > CONFIG_BYTES:
        raise ConfigError(f"{CONFIG_NAME} is too large: the limit is {CONFIG_BYTES // 1024} KB.")
    from featledger.config.schema import validate

    return validate(data)


def setting_name(spelling: str) -> str:
    return spelling.strip().lower().replace("-", "_").replace(" ", "_")


def optional_phases(names: Iterable[str]) -> tuple[Phase, ...]:
    """Naming one that is always on does no harm."""
    named = {setting_name(name) for name in names if name.strip()}
    if unknown := sorted(named - {phase.value for phase in Phase}):
        raise ValueError(f"there is no phase {unknown[0]!r}; choose from {', '.join(OPTIONAL_PHASES)}")
    return tuple(phase for phase in OPTIONAL_PHASES if phase in named)


def preferences_path() -> Path:
    from platformdirs import user_config_path

    return user_config_path("featledger") / "config.toml"


def read_preferences() -> Preferences:
    path = preferences_path()
    if not path.is_file():
        return Preferences()
    from featledger.config.schema import validate_preferences

    return validate_preferences(path.read_bytes(), str(path))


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
