"""The settings of a project, and those of a person.

A `setting` here or in `Setup` is its only definition: `config/schema.py` derives the checks and the JSON
Schema from it. They are plain dataclasses so that a cached config loads without pydantic.
"""

import re
from collections.abc import Iterable
from typing import Literal

from featledger.model.items import digest
from featledger.model.jobs import OPTIONAL_PHASES, Phase, Setup
from featledger.model.records import field, record, setting

CONFIG_NAME = ".featledger.toml"
LESSONS_NAME = "LESSONS.md"
REVIEWED = (
    "check",
    "ignore",
    "lint",
    "protect",
    "env",
    "setup",
    "test_command",
    "server",
)  # the settings whose edits wait for a person
APPROVALS_NAME = ".featledger/approvals.txt"
APPROVALS_ATTRIBUTES = ".featledger/.gitattributes"  # has git merge two branches' approvals
APPROVAL_FILES = (APPROVALS_NAME, APPROVALS_ATTRIBUTES)
RUN_COMMANDS = ("agent", "planner", "reviewer", "evaluator")  # and these, under [run]
URL_VARIABLE = "FEATLEDGER_URL"


@record
class Server:
    name: str = setting("", "Checks and servers get its address in FEATLEDGER_URL_<NAME>.")
    start: str = setting("", "The command that starts it on the port in PORT.")
    ready: str = setting("", "A URL, or a URL's path, that answers once it is ready.")
    reset: str = setting("", "A command that puts its data back before each check.")
    timeout: float = setting(0.0, "Seconds that its start or reset may take; 0 for the default.", ge=0)

    @property
    def variable(self) -> str:
        return f"{URL_VARIABLE}_{re.sub(r'[^A-Z0-9]', '_', self.name.upper())}"

    @property
    def settings(self) -> dict[str, str | float]:
        """Those that are set."""
        return {name: value for name in self.__match_args__ if (value := getattr(self, name))}


@record
class Config:
    check: str | None = setting(None, "Runs before any item's command. While it is red, nothing passes.")
    timeout: float = setting(600.0, "Seconds that one command may take.", gt=0)
    gate: Literal["flow", "strict"] = setting(
        "flow", "strict refuses new work until all started items are proven."
    )
    ignore: tuple[str, ...] = setting((), "Files that are not the code, as .gitignore patterns.")
    stall: float = setting(
        900.0, "Seconds with no activity before a notification; 0 for none.", ge=0, le=10**7
    )
    lint: tuple[str, ...] = setting((), "Commands that the hooks run on each file that an agent writes.")
    protect: tuple[str, ...] = setting((), "Files that an agent may not edit, as .gitignore patterns.")
    run: Setup = Setup()
    setup: str = setting("", "Runs once in each fresh checkout that featledger makes, before any check.")
    env: dict[str, str] = field(
        default_factory=dict, hash=False, metadata={"description": "Environment variables for every check."}
    )

    test_command: str = setting("", "Runs the test file {file}, and writes JUnit XML to {junit}.")
    server: tuple[Server, ...] = setting((), "The servers that checks need, in the order of their start.")

    @property
    def run_commands(self) -> dict[str, str]:
        return {name: getattr(self.run, name) for name in RUN_COMMANDS}

    @property
    def reviewed_texts(self) -> dict[str, str]:
        """Each setting whose edit waits for a person, as the text that review compares."""
        values = {name: getattr(self, name) for name in REVIEWED}
        values["env"] = tuple(f"{name}={value}" for name, value in sorted(self.env.items()))
        values["server"] = tuple(
            f"{name} = {value}" for server in self.server for name, value in server.settings.items()
        )
        texts = {name: "\n".join(v) if isinstance(v, tuple) else v or "" for name, v in values.items()}
        return texts | {f"run.{name}": command for name, command in self.run_commands.items()}

    @property
    def spec_hash(self) -> str:
        """Names the settings that decide what a pass is worth, and what holds an agent to the rules."""
        guards = [f"\n{name} {each}" for name in ("lint", "protect") for each in getattr(self, name)]
        guards += [f"\nrun.{name} {command}" for name, command in self.run_commands.items() if command]
        guards += [f"\nenv.{name} {value}" for name, value in sorted(self.env.items())]
        guards += [f"\nsetup {self.setup}"] if self.setup else []
        guards += [f"\ntest_command {self.test_command}"] if self.test_command else []
        guards += [f"\nserver {server.settings!r}" for server in self.server]
        return digest("config", self.check or "", *self.ignore, *guards)


@record
class TrackerSettings:
    project: str = setting("", "The project's folder.")
    github: str = setting("", "The repository, as OWNER/REPO or HOST/OWNER/REPO.")
    jira: str = setting("", "The address of the Jira Cloud site.")
    email: str = setting("", "The Jira account.")
    token: str = setting("", "Its API token, if JIRA_API_TOKEN does not hold it.")
    writers: tuple[str, ...] = setting((), "The ids of further Jira accounts that may answer questions.")
    label: str = setting("", "Take the issues with this label, or with all of several, between commas.")
    assignee: str = setting("", "Take the issues of this user, or of @me.")
    query: str = setting("", "Take the issues that match this GitHub search, or this JQL.")
    every: float = setting(0.0, "Seconds between a job's syncs; 0 for none.", ge=0, le=10**6)


@record
class Preferences:
    """A person's own settings. They are kept outside every project, since they are not reviewed."""

    notify: str = setting("", "The command that gets each notification.")
    notify_url: str = setting("", "The Apprise URL of a service that gets each notification.")
    serve_url: str = setting("", "The address at which other devices reach the live page.")
    webhook_secret: str = setting("", "The secret with which GitHub signs its calls to `serve`.")
    assistant: str = setting("", "The command or agent that suggests wording.")
    lessons: str = setting("", "A lessons file that projects share.")
    tracker: tuple[TrackerSettings, ...] = setting((), "The tracker of each project that syncs.")


def setting_name(spelling: str) -> str:
    return spelling.strip().lower().replace("-", "_").replace(" ", "_")


def optional_phases(names: Iterable[str]) -> tuple[Phase, ...]:
    """The optional phases among these names, in order. Naming one that is always on does no harm."""
    named = {setting_name(name) for name in names if name.strip()}
    if unknown := sorted(named - {phase.value for phase in Phase}):
        raise ValueError(f"there is no phase {unknown[0]!r}; choose from {', '.join(OPTIONAL_PHASES)}")
    return tuple(phase for phase in OPTIONAL_PHASES if phase in named)
