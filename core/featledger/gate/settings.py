"""Putting the accepted settings back into `.featledger.toml`, keeping its comments and its other settings."""

import codecs

from featledger.model.config import REVIEWED_LISTS, Config
from featledger.snapshot.settings import parse_config, setting_name


def restored_settings(accepted: Config, before: bytes) -> bytes:
    import tomlkit

    current, document = parse_config(before), tomlkit.parse(before.decode("utf-8-sig"))
    spelled = {name.lower(): name for name in document}
    for name in ("check", *REVIEWED_LISTS):
        value = getattr(accepted, name)
        if value == getattr(current, name):
            continue
        if value:
            document[spelled.get(name, name)] = list(value) if name in REVIEWED_LISTS else value
        else:
            del document[spelled[name]]
    for name, command in accepted.run_commands.items():
        if command != current.run_commands[name]:
            table = document.setdefault(spelled.get("run", "run"), tomlkit.table())
            key = next((key for key in table if setting_name(key) == name), name)
            if command:
                table[key] = command
            else:
                del table[key]
    return tomlkit.dumps(document).encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
