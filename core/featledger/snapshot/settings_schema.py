"""What `.featledger.toml` may hold."""

import re
import reprlib
import tomllib
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import ConfigError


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


def validate(data: bytes) -> Config:
    try:
        table = tomllib.loads(_text(data))
        settings = Settings.model_validate(_folded(table))
    except UnicodeDecodeError as error:
        raise ConfigError(f"{CONFIG_NAME} is not UTF-8 text. Save it as UTF-8.") from error
    except ValidationError as error:
        raise ConfigError(f"{CONFIG_NAME}: {_explain(error)}") from error
    except ValueError as error:
        raise ConfigError(f"{CONFIG_NAME} is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise ConfigError(f"{CONFIG_NAME} is nested too deeply.") from error
    return Config(settings.check or None, settings.timeout, settings.gate, settings.ignore)


def _text(data: bytes) -> str:
    lines = re.split(r"\r\n?|\n", data.decode("utf-8-sig"))
    for number, line in enumerate(lines, 1):
        # It looks like a space, but would join two words of a command or spoil a pattern.
        if "\xa0" in line.partition("#")[0]:
            raise ConfigError(
                f"{CONFIG_NAME} has a no-break space on line {number}. Type a plain space there."
            )
    return "\n".join(lines)


def _folded(table: dict[str, object]) -> dict[str, object]:
    folded: dict[str, object] = {}
    for name, value in table.items():
        if (key := name.strip().lower()) in folded:
            raise ConfigError(f"{CONFIG_NAME} sets {key!r} twice. Keep one.")
        folded[key] = value
    return folded


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    name = first["loc"][0]
    if first["type"] == "extra_forbidden":
        return f"there is no setting {name!r}. The settings are {', '.join(Settings.model_fields)}."
    return f"{name} = {reprlib.repr(first['input'])} is wrong. {first['msg']}."
