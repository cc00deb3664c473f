"""What `.featledger.toml` and a person's own config may hold."""

import re
import reprlib
import tomllib
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from featledger.model.config import CONFIG_NAME, Config, Preferences
from featledger.model.errors import ConfigError
from featledger.snapshot.settings import preferences_path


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


class Settings(BaseModel):
    # A mistyped `check` must not pass for "no check".
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    check: str = ""
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_no_boolean)] = (
        Config().timeout
    )
    gate: Annotated[Literal["flow", "strict"], BeforeValidator(_lower)] = Config().gate
    ignore: Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_patterns)] = ()
    stall: Annotated[float, Field(ge=0, le=10**7), BeforeValidator(_no_boolean)] = Config().stall
    lint: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    protect: Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_patterns)] = ()


class OwnSettings(BaseModel):
    model_config = Settings.model_config

    notify: str = ""
    assistant: str = ""


Model = TypeVar("Model", bound=BaseModel)


def validate(data: bytes) -> Config:
    settings = _load(data, CONFIG_NAME, Settings)
    return Config(settings.check or None, **settings.model_dump(exclude={"check"}))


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
        if (key := name.strip().lower()) in folded:
            raise ConfigError(f"{file} sets {key!r} twice. Keep one.")
        folded[key] = value
    return folded


def _explain(error: ValidationError, model: type[BaseModel]) -> str:
    first = error.errors()[0]
    name = first["loc"][0]
    if model is Settings and name in OwnSettings.model_fields:
        return f"{name!r} runs a command unreviewed, so it belongs in your own config, {preferences_path()}."
    if first["type"] == "extra_forbidden":
        return f"there is no setting {name!r}. The settings are {', '.join(model.model_fields)}."
    return f"{name} = {reprlib.repr(first['input'])} is wrong. {first['msg']}."
