"""What `.featledger.toml` and a person's own config may hold."""

import re
import reprlib
import tomllib
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from featledger.model.config import CONFIG_NAME, Config, Preferences
from featledger.model.errors import ConfigError
from featledger.model.jobs import Setup
from featledger.snapshot.settings import optional_phases, preferences_path, setting_name


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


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


Limit = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class RunSettings(BaseModel):
    # A mistyped `check` must not pass for "no check", nor a mistyped limit for none.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    agent: str = ""
    planner: str = ""
    reviewer: str = ""
    evaluator: str = ""
    phases: Annotated[Names, AfterValidator(optional_phases)] = ()
    worktree: bool = False
    tries: Annotated[int, Field(gt=0, strict=True)] = Setup().tries
    turn_minutes: Annotated[Limit, Field(gt=0)] = Setup().turn_minutes
    max_iterations: Annotated[int, Field(ge=0, strict=True)] = 0
    max_minutes: Limit = 0
    max_cost: Limit = 0
    reviewers: Names = ()


class Settings(BaseModel):
    model_config = RunSettings.model_config

    check: str = ""
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_no_boolean)] = (
        Config().timeout
    )
    gate: Annotated[Literal["flow", "strict"], BeforeValidator(_lower)] = Config().gate
    ignore: Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_patterns)] = ()
    stall: Annotated[float, Field(ge=0, le=10**7), BeforeValidator(_no_boolean)] = Config().stall
    lint: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    protect: Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_patterns)] = ()
    run: RunSettings = RunSettings()


class OwnSettings(BaseModel):
    model_config = Settings.model_config

    notify: str = ""
    assistant: str = ""
    lessons: str = ""


Model = TypeVar("Model", bound=BaseModel)


def validate(data: bytes) -> Config:
    settings = _load(data, CONFIG_NAME, Settings)
    rest = settings.model_dump(exclude={"check", "run"})
    return Config(settings.check or None, run=Setup(**dict(settings.run)), **rest)


def validate_preferences(data: bytes, file: str) -> Preferences:
    return Preferences(**_load(data, file, OwnSettings).model_dump())


def _load(data: bytes, file: str, model: type[Model]) -> Model:
    try:
        return model.model_validate(_folded(tomllib.loads(_text(data, file)), file))
    except UnicodeDecodeError as error:
        raise ConfigError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except ValidationError as error:
        raise ConfigError(f"{file}: {_explain(error, model)}") from error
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
    return folded


def _explain(error: ValidationError, model: type[BaseModel]) -> str:
    first = error.errors()[0]
    name, *inner = first["loc"]
    if model is Settings and name == "run":
        if not inner:
            return "`run` is a table. Put its settings under a line that says [run]."
        if first["type"] == "extra_forbidden" and inner[0] in Settings.model_fields:
            return f"{inner[0]!r} is no setting of [run]. Move it above that line."
        name, model = f"run.{inner[0]}", RunSettings
    if model is Settings and name in OwnSettings.model_fields:
        risk = "names a file to write to" if name == "lessons" else "runs a command unreviewed"
        return f"{name!r} {risk}, so it belongs in your own config, {preferences_path()}."
    if first["type"] == "extra_forbidden":
        return f"there is no setting {name!r}. The settings are {', '.join(model.model_fields)}."
    return f"{name} = {reprlib.repr(first['input'])} is wrong. {first['msg']}."
