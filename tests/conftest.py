import os

import pytest
from hypothesis import HealthCheck, settings

from featledger.model.agents import AGENT_VARIABLES
from support import Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def clean_environment(tmp_path_factory):
    """No agent marks, no git settings of the machine, and a throw-away home for our state."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [*AGENT_VARIABLES, "NO_COLOR", "FORCE_COLOR", *filter(_is_git_variable, os.environ)]:
            patch.delenv(name, raising=False)
        for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


def _is_git_variable(name):
    return name.startswith("GIT_")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "shop")
