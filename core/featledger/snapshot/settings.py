"""Reading `.featledger.toml`."""

from functools import lru_cache
from pathlib import Path

from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import ConfigError


def read_config(root: Path) -> Config:
    try:
        return parse_config((root / CONFIG_NAME).read_bytes())
    except FileNotFoundError:
        return Config()
    except OSError as error:
        raise ConfigError(f"Cannot read {CONFIG_NAME}: {error.strerror}.") from error


@lru_cache(maxsize=4)
def parse_config(data: bytes) -> Config:
    # Most projects have no config, and pydantic alone would double a command's start-up.
    from featledger.snapshot.settings_schema import validate

    return validate(data)
