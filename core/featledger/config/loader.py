"""Reading `.featledger.toml`, and a person's own config."""

import stat
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from featledger.model.config import CONFIG_NAME, Config, Preferences
from featledger.model.errors import ConfigError
from featledger.model.jobs import Setup
from featledger.model.secrets import learn_variables
from featledger.store.cache import read_cache, write_cache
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
    # Validating loads pydantic, which takes longer than most commands do.
    key = [data.hex(), repr(Setup())]  # with the defaults, which a cached config holds too
    if cache and (body := read_cache(cache, key)):
        with suppress(DamagedRow):  # the fields have changed since
            return to_config(body)
    config = parse_config(data)
    if cache:
        write_cache(cache, to_body(config), key)
    return config


@lru_cache(maxsize=4)
def parse_config(data: bytes) -> Config:
    if len(data) > CONFIG_BYTES:
        raise ConfigError(f"{CONFIG_NAME} is too large: the limit is {CONFIG_BYTES // 1024} KB.")
    from featledger.config.schema import validate

    return validate(data, preferences_path())


def preferences_path() -> Path:
    from platformdirs import user_config_path

    return user_config_path("featledger") / "config.toml"


def read_preferences() -> Preferences:
    path = preferences_path()
    if not path.is_file():
        return Preferences()
    from featledger.config.schema import validate_preferences

    return validate_preferences(path.read_bytes(), path)


def learn_own_secrets() -> None:
    """From now on, masks the page's token and the secrets in the person's config. An agent can quote them."""
    from featledger.store.page_token import read_token

    secrets = [read_token() or ""]
    with suppress(ConfigError, OSError):
        own = read_preferences()
        secrets += [own.notify_url, own.webhook_secret, *(each.token for each in own.tracker)]
    for secret in secrets:
        learn_variables({"SECRET": secret})
