"""The environment for the programs that we start."""

import os
from collections.abc import Mapping

# Git sets these for its hooks. They would point us, or a test suite, at another index or tree.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NAMESPACE",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
# With these, an agent or a test that it wrote could act in the person's tracker as the person.
_TRACKER_TOKENS = frozenset(
    {"JIRA_API_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
)


def own_environment() -> dict[str, str]:
    """Ours, without the variables that tie git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def command_environment(env: Mapping[str, str]) -> dict[str, str]:
    """For an agent or a project's command: ours without the trackers' tokens, and `env` on top.

    `env` asks for such a token by giving it the value `$NAME`.
    """
    own = own_environment()
    asked = {name for name in _TRACKER_TOKENS if env.get(name) == f"${name}"}
    inherited = {name: value for name, value in own.items() if name in asked or name not in _TRACKER_TOKENS}
    return inherited | {name: value for name, value in env.items() if name not in asked}
