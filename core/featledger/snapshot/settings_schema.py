"""What `.featledger.toml` may hold."""

import tomllib
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import ConfigError


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    from pathspec import GitIgnoreSpec

    GitIgnoreSpec.from_lines(patterns)
    return patterns


class Settings(BaseModel):
    # A mistyped `check` must not pass for "no check".
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    check: str = ""
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] = Config().timeout
    gate: Annotated[Literal["flow", "strict"], BeforeValidator(_lower)] = Config().gate
    ignore: Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_patterns)] = ()


def validate(data: bytes) -> Config:
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
        settings = Settings.model_validate({name.lower(): value for name, value in table.items()})
    except UnicodeDecodeError as error:
        raise ConfigError(f"{CONFIG_NAME} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{CONFIG_NAME} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise ConfigError(f"{CONFIG_NAME}: {_explain(error)}") from error
    return Config(settings.check or None, settings.timeout, settings.gate, settings.ignore)


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    name = first["loc"][0]
    if first["type"] == "extra_forbidden":
        return f"there is no setting {name!r}. The settings are {', '.join(Settings.model_fields)}."
    return f"{name} = {first['input']!r} is wrong. {first['msg']}."
