"""What `.featledger.toml` and a person's own config may hold."""

import re
import reprlib
import tomllib
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from featledger.config.loader import optional_phases, preferences_path, setting_name
from featledger.model.config import CONFIG_NAME, Config, Preferences
from featledger.model.errors import ConfigError
from featledger.model.jobs import Setup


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
Patterns = Annotated[Names, AfterValidator(_patterns)]


class RunSettings(BaseModel):
    """The defaults of a job."""

    # A mistyped `check` must not pass for "no check", nor a mistyped limit for none.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    agent: str = Field("", description="claude, codex or pi, perhaps with arguments; or any other command.")
    planner: str = Field("", description="The command that plans, if not `agent`.")
    reviewer: str = Field("", description="The command that reviews, if not `agent`.")
    evaluator: str = Field("", description="The command that evaluates, if not `agent`.")
    phases: Annotated[Names, AfterValidator(optional_phases)] = Field(
        (), description="The optional phases that are on."
    )
    worktree: bool = Field(False, description="Work in a new worktree and branch.")
    tries: int = Field(
        Setup().tries, gt=0, strict=True, description="Coding turns for each item before it is blocked."
    )
    turn_minutes: Limit = Field(Setup().turn_minutes, gt=0, description="The limit for one turn of an agent.")
    max_iterations: int = Field(0, ge=0, strict=True, description="Coding turns in all; 0 for no limit.")
    max_minutes: Limit = Field(0, description="Time at work; 0 for no limit.")
    max_cost: Limit = Field(0, description="Dollars, as the agents report them; 0 for no limit.")
    reviewers: Names = Field((), description="The logins asked to review the pull request.")


class Settings(BaseModel):
    model_config = RunSettings.model_config

    check: str = Field("", description="Runs before any item's command. While it is red, nothing passes.")
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_no_boolean)] = Field(
        Config().timeout, description="Seconds that one command may take."
    )
    gate: Annotated[Literal["flow", "strict"], BeforeValidator(_lower)] = Field(
        Config().gate, description="strict refuses new work until VCR is 1."
    )
    ignore: Patterns = Field((), description="Files that are not the code, as .gitignore patterns.")
    stall: Annotated[float, Field(ge=0, le=10**7), BeforeValidator(_no_boolean)] = Field(
        Config().stall, description="Seconds with no activity before an alarm; 0 for none."
    )
    lint: Names = Field((), description="Commands that the hooks run on each file that an agent writes.")
    protect: Patterns = Field((), description="Files that an agent may not edit, as .gitignore patterns.")
    run: RunSettings = RunSettings.model_validate({})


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
