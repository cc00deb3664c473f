"""Validating `.featledger.toml` and a person's own config, and the JSON Schema of the former."""

import re
import reprlib
import tomllib
from dataclasses import MISSING, fields
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    StringConstraints,
    ValidationError,
    create_model,
)

from featledger.model.config import (
    CONFIG_NAME,
    Config,
    Preferences,
    Server,
    TrackerSettings,
    optional_phases,
    setting_name,
)
from featledger.model.errors import ConfigError
from featledger.model.jobs import OPTIONAL_PHASES, Setup
from featledger.servers.address import written_address

# A mistyped `check` must not pass for "no check", nor a mistyped limit for none.
_RULES = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)
# The token goes unencrypted only to this machine.
_JIRA_SITE = r"(?:https://[\w.-]+|http://(?:127\.0\.0\.1|localhost))(?::\d{1,5})?(?:/[\w-]*)*"


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number of seconds")
    return value


def _patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    from pathspec import GitIgnoreSpec

    GitIgnoreSpec.from_lines(patterns)
    return patterns


def _template(command: str) -> str:
    if command and not re.search(r"\{(?:file|name)\}", command):
        raise ValueError("it needs {file} or {name}, where the test file goes")
    return command


def _variables(table: object) -> object:
    """The table with numbers and booleans as the words that a program would expect."""
    if not isinstance(table, dict):
        return table
    for name, value in table.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} cannot be a variable's name")
        if not isinstance(value, str | int | float) or "\0" in str(value):
            raise ValueError(f"{name} should be a text or a number")
        if name in _PROJECT.model_fields:
            raise ValueError(f"{name!r} is a setting. Move it above the line [env]")
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in table.items()
    }


def _ready(ready: str) -> str:
    written_address(ready)
    return ready


def _tables(value: object) -> object:
    return [value] if isinstance(value, dict) else value


def _servers(tables: tuple[BaseModel, ...]) -> tuple[Server, ...]:
    servers = tuple(Server(**dict(table)) for table in tables)
    if not all(server.name and server.start for server in servers):
        raise ValueError("each server needs a `name` and a `start` command")
    if len({server.variable for server in servers}) < len(servers):
        raise ValueError("two servers have the same name")
    return servers


def _trackers(tables: tuple[BaseModel, ...]) -> tuple[TrackerSettings, ...]:
    trackers = tuple(TrackerSettings(**dict(table)) for table in tables)
    for each in trackers:
        if not each.project or bool(each.github) == bool(each.jira):
            raise ValueError("each needs a `project`, and either `github` or `jira`")
        if each.github and not re.fullmatch(r"(?:\w[\w.-]*/)?\w[\w-]*/[\w.-]+", each.github, re.ASCII):
            raise ValueError("`github` should be OWNER/REPO, or HOST/OWNER/REPO")
        if each.jira and not re.fullmatch(_JIRA_SITE, each.jira, re.ASCII):
            raise ValueError("`jira` should be an address such as https://acme.atlassian.net")
        if each.jira and not (each.email and (each.label or each.assignee or each.query)):
            raise ValueError("Jira needs an `email`, and a `label`, an `assignee` or a `query`")
    return trackers


def _model(name: str, record: type, numbers: object, doc: str | None = None, **more: Any) -> type[BaseModel]:
    """The pydantic model of a record's settings. `numbers` says how strictly those are read."""
    by_type: dict[Any, list[Any]] = {
        tuple[str, ...]: [BeforeValidator(_listed)],
        int: [numbers],
        float: [numbers],
    }
    definitions: dict[str, Any] = {}
    for field in fields(record):
        if field.metadata:
            kind = _TYPES.get(field.name, field.type)
            checks = (*by_type.get(kind, ()), *_CHECKS.get(field.name, ()))
            default = "" if field.default is None and kind is str else field.default  # TOML has no null
            default = {} if default is MISSING else default
            definitions[field.name] = Annotated[(kind, Field(**field.metadata), *checks)], default
    return create_model(name, __config__=_RULES, __doc__=doc, **definitions, **more)


# As written, where the record differs.
_TYPES: dict[str, Any] = {
    "check": str,
    "worktree": bool,
    "phases": tuple[str, ...],
    "env": dict[str, Annotated[str, StringConstraints(strip_whitespace=False)]],
}
_CHECKS: dict[str, list[Any]] = {
    "gate": [BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)],
    "ignore": [AfterValidator(_patterns)],
    "protect": [AfterValidator(_patterns)],
    "env": [BeforeValidator(_variables)],
    "test_command": [AfterValidator(_template)],
    "ready": [AfterValidator(_ready)],
    "server": [BeforeValidator(_tables), AfterValidator(_servers)],
    "tracker": [BeforeValidator(_tables), AfterValidator(_trackers)],
    "phases": [AfterValidator(optional_phases)],
}
_RUN = _model("RunSettings", Setup, Strict(), "The defaults of a job.")
_SERVER = _model("ServerSettings", Server, BeforeValidator(_no_boolean), "A server that checks need.")
_TYPES["server"] = GenericAlias(tuple, (_SERVER, ...))
_PROJECT = _model("Settings", Config, BeforeValidator(_no_boolean), run=(_RUN, Field(default_factory=_RUN)))
_TRACKER = _model("TrackerSettings", TrackerSettings, BeforeValidator(_no_boolean))
_TYPES["tracker"] = GenericAlias(tuple, (_TRACKER, ...))
_OWN = _model("OwnSettings", Preferences, Strict())


def validate(data: bytes, own_config: Path) -> Config:
    settings = _load(data, CONFIG_NAME, _PROJECT, own_config)
    return Config(settings.pop("check") or None, run=Setup(**dict(settings.pop("run"))), **settings)


def validate_preferences(data: bytes, path: Path) -> Preferences:
    return Preferences(**_load(data, str(path), _OWN, path))


def json_schema() -> dict[str, Any]:
    schema: dict[str, Any] = _PROJECT.model_json_schema() | {"title": CONFIG_NAME}
    run = schema["$defs"]["RunSettings"]["properties"]
    del run["worktree"]["default"]  # leaving it out is a third choice
    run["phases"]["items"] = {"enum": [phase.value for phase in OPTIONAL_PHASES]}
    schema["properties"]["env"]["additionalProperties"] = {"type": ["string", "number", "boolean"]}
    for setting in (*schema["properties"].values(), *run.values()):
        setting.pop("title", None)
        if setting.get("type") == "array":
            setting["type"] = ["array", "string"]  # a list of one may be a plain string
    schema["properties"]["server"]["type"] = "array"
    schema["$defs"]["ServerSettings"]["required"] = ["name", "start"]
    return schema


def _load(data: bytes, file: str, model: type[BaseModel], own_config: Path) -> dict[str, Any]:
    try:
        return dict(model.model_validate(_folded(tomllib.loads(_text(data, file)), file)))
    except UnicodeDecodeError as error:
        raise ConfigError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except ValidationError as error:
        raise ConfigError(f"{file}: {_explain(error, model, own_config)}") from error
    except ValueError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise ConfigError(f"{file} is nested too deeply.") from error


def _text(data: bytes, file: str) -> str:
    lines = re.split(r"\r\n?|\n", data.decode("utf-8-sig"))
    for number, line in enumerate(lines, 1):
        # It looks like a space, but would join two words of a command or spoil a pattern.
        if "\xa0" in line.partition("#")[0]:
            raise ConfigError(f"{file} has a no-break space on line {number}. Type a plain space there.")
    return "\n".join(lines)


def _folded(table: dict[str, object], file: str) -> dict[str, object]:
    folded: dict[str, object] = {}
    for name, value in table.items():
        if (key := setting_name(name)) in folded:
            raise ConfigError(f"{file} sets {key!r} twice. Keep one.")
        folded[key] = _folded(value, file) if key == "run" and isinstance(value, dict) else value
        if key == "server" and isinstance(tables := _tables(value), list):
            folded[key] = [_folded(each, file) if isinstance(each, dict) else each for each in tables]
    return folded


def _explain(error: ValidationError, model: type[BaseModel], own_config: Path) -> str:
    first = error.errors()[0]
    name, *inner = first["loc"]
    is_our_rule = first["type"] == "value_error"  # pydantic puts words of its own before ours
    why = f": {first['ctx']['error']}" if is_our_rule else f". {first['msg']}"
    if model is _PROJECT and name == "run":
        if not inner:
            return "`run` is a table. Put its settings under a line that says [run]."
        if first["type"] == "extra_forbidden" and inner[0] in _PROJECT.model_fields:
            return f"{inner[0]!r} is no setting of [run]. Move it above that line."
        name, model = f"run.{inner[0]}", _RUN
    if model is _PROJECT and name == "server":
        if len(inner) < 2:
            return f"[[server]] is wrong{why}."
        if first["type"] == "extra_forbidden" and inner[1] in _PROJECT.model_fields:
            return f"{inner[1]!r} is no setting of [[server]]. Move it above that line."
        name, model = f"server.{inner[1]}", _SERVER
    if name == "tracker":  # its values may be secrets
        if model is _PROJECT:
            return f"[[tracker]] says where your token goes, so it belongs in your own config, {own_config}."
        return f"{' '.join(['[[tracker]]', *map(str, inner[1:2])])} is wrong{why}."
    if model is _PROJECT and name in _OWN.model_fields:
        risks = {"lessons": "names a file to write to", "serve_url": "says where the token is sent"}
        risks |= dict.fromkeys(("notify_url", "webhook_secret"), "holds a secret")
        risk = risks.get(str(name), "runs a command unreviewed")
        return f"{name!r} {risk}, so it belongs in your own config, {own_config}."
    if first["type"] == "extra_forbidden":
        return f"there is no setting {name!r}. The settings are {', '.join(model.model_fields)}."
    if name == "env":  # its values may be secrets
        return f"env is wrong{why}."
    return f"{name} = {reprlib.repr(first['input'])} is wrong{why}."
