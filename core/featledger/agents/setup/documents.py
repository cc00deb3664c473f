"""Reading other programs' files, with a clear error for one that we could not merge into."""

import tomllib
from pathlib import Path
from typing import Any

from featledger.ledger.jsontext import Document, parse_json
from featledger.model.errors import ConfigError, LedgerError


def read_file(path: Path) -> bytes | None:
    # Opening a named pipe would wait for ever.
    if path.exists() and not path.is_file():
        raise ConfigError(f"{path} is a folder, a pipe or a device, not a file.")
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"Could not read {path}: {error.strerror}.") from error


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ConfigError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error


def parse_settings(data: bytes, name: str) -> Document:
    """Parses a JSON settings file. A blank one is an empty object."""
    try:
        document = parse_json(data if decode(data, name).strip() else b"{}\n", name)
    except LedgerError as error:
        raise ConfigError(error.message) from error
    if not isinstance(document.value, dict):
        raise ConfigError(f"{name} should hold a JSON object.")
    return document


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(data, name))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{name} is not valid TOML: {error}.") from error
