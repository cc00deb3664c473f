"""Putting the accepted settings back into `.featledger.toml`, keeping its comments and its other settings."""

import codecs
from pathlib import Path

from featledger.files import replace_if_unchanged
from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import WriteError
from featledger.snapshot.settings import parse_config


def restore_settings(root: Path, accepted: Config) -> None:
    import tomlkit

    path = root / CONFIG_NAME
    path.touch()
    before = path.read_bytes()
    current, document = parse_config(before), tomlkit.parse(before.decode("utf-8-sig"))
    spelled = {name.lower(): name for name in document}
    for name in ("check", "ignore"):
        value = getattr(accepted, name)
        if value == getattr(current, name):
            continue
        if value:
            document[spelled.get(name, name)] = list(value) if name == "ignore" else value
        else:
            del document[spelled[name]]
    after = tomlkit.dumps(document).encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
    if not replace_if_unchanged(path, before, after):
        raise WriteError(f"{CONFIG_NAME} changed again while it was being restored. Look again.")
